import os
import re
import shlex
import shutil
import signal
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest

from fuzz_atheris import blackbox as functions
from fuzzloom.blackbox.inputs.seeds import locate
from fuzzloom.blackbox.outcome import run_one
from fuzzloom.blackbox.running.worker import WorkerRunner
from fuzzloom.isolation.limits import Limits


def test_every_command_line_of_fuzz3s_readme(fuzzloom, shared):
    readme = (shared / "sources/fuzz3.txt").read_text().replace("\\\n", " ")
    lines = re.findall(r"python3 blackbox\.py\s(.*)", readme)
    assert len(lines) == 15
    for line in lines:
        run = fuzzloom("blackbox", *shlex.split(line), "-n", 2, "-sn", 4, "--seed", 1)
        if re.search(r"-r(eplay)? 1", line):
            assert (run.code in (0, 1), run.out.endswith(" 0 undecided\n")) == (True, True), line
        else:
            assert (run.code in (0, 77), run.report["iterations"]) == (True, 2), line
            assert run.report["endings"]["exit 0"] >= 2, line


@pytest.mark.parametrize(
    ("executor", "seeds"),
    [
        ("triangle", "tri/seeds_encoder"),
        ("olc_encode", "OLC/seeds_encoder"),
        ("olc_decode", "OLC/seeds_decoder"),
        ("h3_encode", "h3/seeds_encoder"),
        ("h3_decode", "h3/seeds_decoder"),
        ("httpcore", "httpcore/seeds"),
        ("clang_format", "clang-format-seeds"),
        ("c_compiler", "clang-format-seeds"),
    ],
)
def test_the_shipped_seeds_pass(fuzzloom, executor, seeds):
    run = fuzzloom("blackbox", "-i", seeds, "--executor", f"{executor}_executor", "-n", 0)
    assert (run.code, list(run.report["endings"])) == (0, ["exit 0"])
    assert len(list(Path(".fuzz_atheris_corpus").glob("blackbox-*/corpus/*"))) >= 2


def test_the_pytest_example_passes_and_can_fail(fuzzloom, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copytree(locate(Path("pytest")), ".", dirs_exist_ok=True)
    words = ["blackbox", "-i", "seeds", "--executor", "script_executor", "--replay", 1]
    words += ["--executor-args", "pytest check_ini.py --input=@@"]
    assert "1 passed" in fuzzloom(*words).out
    check = Path("check_ini.py")
    check.write_text(check.read_text().replace("first.write(written)", "pass"))
    # pytest words the line differently when CI is set.
    assert re.search(r"pytest: exit 1 \((AssertionError: )?assert", fuzzloom(*words).out)


def test_c_is_compiled_and_never_linked(blackbox):
    source = 'int puts(const char *); int main(void) { puts("hi"); }'
    run = blackbox("--executor", "c_compiler", "--executor-args", "-O2", seeds=[source])
    assert ".file" in run.steps[0]["result"]
    assert sorted(path.name for path in Path().iterdir()) == ["crashes", "out", "seeds"]


@pytest.mark.parametrize(
    ("sides", "kind"), [("3 4 5", 0), ("5 4 3", 1), ("6,4,3", 2), ("9 8 7", 3), ("5 5 3", 4), ("2 2 2", 5)]
)
def test_triangle(sides, kind):
    for saved in (sides, f"\ufeff{sides}\r\n"):
        assert functions.triangle(saved.encode()).startswith(f"{kind} in ")


def test_httpcore_opens_no_socket(monkeypatch):
    for name in ("socket", "create_connection", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the network was used"))
    answer = b"HTTP/1.1 418 Teapot\r\nContent-Length: 3\r\n\r\ntea"
    assert functions.httpcore_request(b"https://example.invalid/\n" + answer).endswith("b'tea'")


def test_a_missing_library_names_its_extra(blackbox, monkeypatch):
    monkeypatch.setitem(sys.modules, "h3", None)
    assert "fuzzloom[suite]" in blackbox("--executor", "h3_decode_executor").err


def moody(data):
    if data == b"die":
        os.kill(os.getpid(), signal.SIGSEGV)
    if data == b"spin":
        shlex.split("x" * 10**7)
    return str(os.getpid() if data != b"raise" else {}[1])


def test_the_worker_is_reused_until_it_hangs_or_dies():
    with closing(WorkerRunner(functions.Function(moody, "shlex"), Limits(seconds=1))) as runner:
        inputs = b"", b"raise", bytes(1 << 20), b"die", b"", b"spin", b""
        first, raised, second, died, third, hung, fourth = (run_one(runner, data) for data in inputs)
    assert first == second
    assert len({first, third, fourth}) == 3
    assert (raised.code, raised.stderr.endswith(b"KeyError: 1")) == (2, True)
    assert (died.code, hung.limit, hung.place.startswith("shlex.py:")) == (-signal.SIGSEGV, "timeout", True)
