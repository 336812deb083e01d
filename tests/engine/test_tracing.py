import os
import py_compile
import re

import pytest

BRANCHY = "def classify(data):\n" + "".join(f"    if {n} in data:\n        data += b'x'\n" for n in range(40))
GUARDED = "@fuzzer.pattern(raw=True)\ndef guarded(case): toylib.work(case.data)"
MAGIC = """
import hashlib
KEY = hashlib.md5(b"key").digest()

def work(data):
    if data[:16] == KEY[2:] + KEY[:2]:
        raise KeyError
"""


def edges(done):
    return int(re.findall(r"DONE +cov: (\d+)", done.stderr)[0])


@pytest.mark.parametrize("trace", ["auto", "full"])
def test_a_magic_value_is_solved(project, trace):
    project.library(MAGIC)
    project.harness(GUARDED)
    assert project.fuzz("-runs=2000", f"--trace={trace}").returncode == 77
    assert project.report()["lean_runs"] < project.report()["iterations"]


def test_lean_tracing_has_no_probes_and_what_it_finds_survives_a_merge(project):
    project.library(BRANCHY)
    project.harness("@fuzzer.pattern(raw=True)\ndef any_bytes(case): toylib.classify(case.data)")
    project.seeds(b"x")
    project.fuzz("-runs=20000", "--trace=lean")
    found = project.report()
    assert (found["lines_reached"], found["lean_runs"]) == (80, 20000)
    (project.root / "pruned").mkdir()
    project.fuzz("-merge=1", "pruned", project.output() / "corpus")
    project.fuzz("-runs=0", "pruned")
    assert project.report()["lines_reached"] == 80


def test_libfuzzer_sees_every_branch_of_a_large_target(project):
    branches = 9000  # with both ways out of each, more than 16,384 edges
    tests = "".join(f"def f{n}(data):\n    if data == b'yes': return\n" for n in range(branches))
    project.library(tests + f"def work(data):\n    for n in range({branches}): globals()[f'f{{n}}'](data)\n")
    project.harness(GUARDED)
    project.seeds(b"yes", b"no")
    # The entries of `guarded` and `work`, the loop, and the entry and both arms of each function.
    assert edges(project.fuzz("-runs=0")) == 3 + 3 * branches


def test_lines_that_only_the_first_run_reaches_are_counted(project):
    project.library("table = []\ndef work(data):\n    if not table:\n        table.append(1)\n")
    project.harness(GUARDED)
    project.fuzz("-runs=10")
    assert project.report()["lines_reached"] == 2


def test_a_module_that_a_run_imports_is_traced(project):
    project.write("toylib/__init__.py", "def work(data):\n    from toylib import late\n    late.work(data)\n")
    project.write("toylib/late.py", MAGIC)
    project.harness(GUARDED)
    assert project.fuzz("-runs=3000").returncode == 77


@pytest.mark.parametrize("made_by", ["pyc", "exec"])
def test_code_without_source_gives_feedback(project, made_by):
    steps = "".join(f"    if data[{n}:{n + 1}] != b'{c}': return\n" for n, c in enumerate("far"))
    source = f"def work(data):\n{steps}    raise KeyError\n"
    project.library(source if made_by == "pyc" else f"exec({source!r})")
    if made_by == "pyc":
        py_compile.compile(project.root / "toylib.py", project.root / "toylib.pyc", "elsewhere.py")
        (project.root / "toylib.py").unlink()
    project.harness(GUARDED)
    assert project.fuzz("-runs=300000").returncode == 77
    assert project.report()["warnings"] == []


def test_native_code_that_gives_no_feedback_is_named(project):
    project.write(
        "fuzz_toy.py",
        """
        from fuzz_common import Fuzzer, instrument
        with instrument("toylib", "msgspec"):
            import msgspec, toylib
        fuzzer = Fuzzer("toy")
        fuzzer.pattern(name="any")(lambda case: toylib.work(case.data[:1]))
        fuzzer.main()
        """,
    )
    assert re.search(r"untraced +msgspec\._core", project.fuzz("-runs=10").stderr)
    assert project.report()["untraced"] == ["msgspec._core"]


def test_a_cache_that_is_damaged_or_cannot_be_written_changes_nothing(project):
    project.library(BRANCHY)
    project.harness("@fuzzer.pattern(raw=True)\ndef any_bytes(case): toylib.classify(case.data)")
    cache = {"XDG_CACHE_HOME": str(project.root / "cache")}
    first = edges(project.fuzz("-runs=0", env=cache))
    files = list((project.root / "cache/fuzzloom/code").iterdir())
    assert len(files) == 3  # the code of the harness and of the library, and the outline of the library
    for file in files:
        file.write_bytes(file.read_bytes()[:40])
    assert edges(project.fuzz("-runs=0", env=cache)) == first
    assert edges(project.fuzz("-runs=0", env={"XDG_CACHE_HOME": os.devnull})) == first


def test_probes_never_turn_a_slow_run_into_a_hang(project):
    project.library("""
        import sys, time

        def work(data):
            probed = any(type(getattr(c, "__self__", 0)).__name__ == "Site" for c in work.__code__.co_consts)
            if probed and not work.__dict__.setdefault("slept", []):
                work.slept.append(1)
                time.sleep(30)
            return data == b"x"
    """)
    project.harness(GUARDED)
    assert project.fuzz("-runs=100", "-timeout=1").returncode == 0
    assert project.report()["lean_runs"] < 100
