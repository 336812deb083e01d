"""No failure passes in silence, and our own design raises no false alarm."""

import subprocess

import pytest

from tests.project import meta_of

ONE_CALL = "@fuzzer.pattern(raw=True)\ndef only(case): toylib.work(case.data)"


def on_bug(project, statement, top=""):
    project.library(
        f"import ctypes, os, signal, threading, time\n{top}\ndef work(d):\n if d == b'bug': {statement}"
    )
    project.harness(ONE_CALL)
    project.seeds(b"a", b"bug", b"something longer")


CYCLE = "class Cycle:\n def __init__(self): self.me = self\n def __del__(self): 1 / 0"
TASK = """
async def fails(): 1 / 0
async def main():
    import asyncio
    asyncio.create_task(fails())
    await asyncio.sleep(0)
"""


@pytest.mark.parametrize(
    ("statement", "top"),
    [
        ("threading.Thread(target=lambda: (time.sleep(0.2), 1 / 0)).start()", ""),
        ("Cycle()", CYCLE),
        ("import asyncio, logging; logging.disable(); asyncio.run(main())", TASK),
        ("asyncio.run(main())", "import asyncio" + TASK),
    ],
    ids=["a thread that outlives its run", "a finaliser in a cycle", "a task", "a task, imported early"],
)
def test_a_stray_exception_is_a_finding_of_its_own_input(project, statement, top):
    on_bug(project, statement, top)
    assert project.fuzz("-runs=0").returncode == 77
    (folder,) = project.findings()
    assert meta_of(folder)["message"].startswith("ZeroDivisionError")
    assert ((folder / "input").read_bytes(), (folder / "history").exists()) == (b"bug", False)
    project.cli("accept", folder, "--reason", "as documented")
    assert project.fuzz("-runs=0").returncode == 0


@pytest.mark.parametrize(
    "statement",
    [
        "raise KeyboardInterrupt",
        "raise SystemExit(0)",
        "os._exit(0)",
        "ctypes.CDLL(None).exit(0)",
        "ctypes.CDLL(None)._exit(70)",
        "ctypes.CDLL(None)._exit(72)",
        "os.execv('/bin/true', ['true'])",
        *(f"signal.raise_signal(signal.SIG{name})" for name in ("KILL", "TERM", "HUP", "USR1")),
    ],
)
def test_any_way_of_ending_the_process_is_a_finding(project, statement):
    on_bug(project, statement)
    assert project.fuzz("-runs=0").returncode == 77
    (folder,) = project.findings()
    assert ((folder / "input").read_bytes(), meta_of(folder)["verified"]) == (b"bug", True)


@pytest.mark.parametrize(
    ("wrapper", "pattern", "cause"),
    [
        ("return body(case)", "async def lazy(case): case.data", "never ran"),
        ("return body(case)", "def lazy(case): yield case.data", "never ran"),
        ("body(case)", "def lazy(case): yield case.data", "never ran"),
        ("pass", "def lazy(case): case.data", "never ran"),
    ],
)
def test_a_pattern_whose_body_never_runs_is_an_error(project, wrapper, pattern, cause):
    decorator = f"def wrap(body):\n def wrapper(case): body; {wrapper}\n return wrapper\n"
    project.harness(f"{decorator}@fuzzer.pattern()\n@wrap\n{pattern}")
    done = project.fuzz("-runs=50")
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_so_is_one_below_the_call_of_main(project):
    file = project.harness(ONE_CALL)
    file.write_text(file.read_text() + "@fuzzer.pattern()\ndef late(case): pass\n")
    assert "below `fuzzer.main()`" in project.fuzz("-runs=5").stderr


@pytest.mark.parametrize("settings", [{}, {"PYTHONHASHSEED": "1"}])
def test_a_sanitizers_report_in_a_native_library_is_a_finding(project, settings):
    source = project.write("add.c", "int add(int a, int b) { return a + b; }")
    if subprocess.run(
        ["cc", "-shared", "-fPIC", "-fsanitize=undefined", source, "-o", f"{source}.so"]
    ).returncode:
        pytest.skip("needs a C compiler with UBSan")
    on_bug(project, "NATIVE.add(2**31 - 1, 1)", f"NATIVE = ctypes.CDLL({f'{source}.so'!r})")
    assert project.fuzz("-runs=0", env=settings).returncode == 77
    assert project.cli("replay", project.output()).returncode == 1


def test_work_that_is_never_awaited_is_a_finding(project):
    project.library("async def work(data): pass")
    project.harness(ONE_CALL)
    assert "never awaited" in project.fuzz("-runs=5").stderr
    assert len(project.findings()) == 1


@pytest.mark.parametrize("name", ["notes.md", ".env", "deep/words.dict", ".hidden/x", "link/x", "big"])
@pytest.mark.parametrize("folder", ["seeds/toy", "corpus/toy", "given"])
def test_every_starting_input_runs_whole(project, folder, name):
    project.library("def work(d): assert not d.endswith(b'the very end')")
    project.harness(ONE_CALL)
    (project.root / folder).mkdir(parents=True)
    (project.root / "elsewhere").mkdir()
    (project.root / folder / "link").symlink_to(project.root / "elsewhere")
    (project.root / "elsewhere" / "circle").symlink_to(project.root / folder)
    content = b"x" * (2_000_000 if name == "big" else 1) + b"the very end"
    project.write(f"{folder}/{name}", content)
    assert project.fuzz("-runs=0", *[folder] * (folder == "given")).returncode == 77
    assert (project.findings()[0] / "input").read_bytes() == content


def test_a_crash_leaves_no_seed_unrun_whatever_the_budget(project):
    project.seeds(b"segv", b"raise, in a longer seed")
    project.fuzz("-runs=1", "--keep-going")
    assert len(project.findings()) == 2


def test_a_link_to_nothing_is_an_error(project):
    project.seeds(b"a")
    (project.root / "seeds/toy/gone").symlink_to("nowhere")
    done = project.fuzz("-runs=0")
    assert (done.returncode, "gone is a link to nowhere" in done.stderr) == (2, True)


@pytest.mark.parametrize(("error", "words"), [("Refusal", "was refused"), ("OSError", "failed")])
def test_a_harness_that_never_gets_anywhere_says_so(project, error, words):
    project.library(f"class Refusal(Exception): pass\ndef work(d): raise {error}")
    project.harness("@fuzzer.pattern()\ndef only(case):\n with case.allow(toylib.Refusal): toylib.work(1)")
    project.fuzz("-runs=10", "--keep-going")
    assert project.report()["warnings"][0].startswith(f"every input {words}")


def test_output_goes_where_the_run_was_started(project):
    (project.root / "away").mkdir()
    project.library("import os\ndef work(d):\n os.chdir('/')\n assert d != b'bug'")
    file = project.harness(ONE_CALL)
    file.write_text(f"import os; os.chdir({str(project.root / 'away')!r})\n" + file.read_text())
    project.write("given/bug", b"bug")
    assert project.run("fuzz_toy.py", "given", "-runs=0", "-artifact_prefix=./").returncode == 77
    assert meta_of(project.findings()[0])["verified"]
    assert (len(list(project.root.glob("crash-*"))), list(project.root.glob("away/*"))) == (1, [])


POOLED = """
import threading
from operator import methodcaller
from concurrent.futures import ThreadPoolExecutor
POOL = ThreadPoolExecutor(1)
POOL.submit(int).result()
threading.Thread(target=threading.Event().wait).start()
is_bug = methodcaller("startswith", b"bug")
def work(d): return POOL.submit(lambda: is_bug(d) and 1 / 0).result()
"""


def test_a_library_that_starts_threads_at_import_fuzzes_and_replays(project):
    project.library(POOLED)
    project.harness(ONE_CALL)
    assert project.fuzz("-runs=200", "-timeout=2").returncode == 0
    assert project.report()["iterations"] == 200
    project.seeds(b"bug!")
    assert project.fuzz("-runs=0", "-timeout=2").returncode == 77
    (folder,) = project.findings()
    assert project.cli("minimize", folder).stdout.endswith("4 -> 3 bytes\n")
    assert "ZeroDivisionError" in project.cli("replay", folder).stdout
    project.cli("accept", folder, "--reason", "as documented")
    assert project.fuzz("-runs=0", "-timeout=2").returncode == 0
    assert project.cli("coverage").returncode == 0


def test_a_hang_in_such_a_thread_stays_accepted(project):
    project.library(POOLED.replace("1 / 0", "spin()") + "def spin():\n while True: pass")
    project.harness(ONE_CALL)
    project.seeds(b"bug")
    assert project.fuzz("-runs=0", "-timeout=1").returncode == 70
    project.cli("accept", project.output(), "--reason", "as documented")
    assert project.fuzz("-runs=0", "-timeout=1").returncode == 0
