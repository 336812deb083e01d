"""Every form of a campaign's result agrees, and describes this run."""

import hashlib
import signal

import psutil
import pytest
from junitparser import JUnitXml

from tests.project import is_gone, wait_until

ONE_CALL = "@fuzzer.pattern(raw=True)\ndef only(case): toylib.work(case.data)"
# No fuzzer finds this input again by itself.
RARE = f"""
import hashlib
def work(d):
    if hashlib.sha1(d).hexdigest() == "{hashlib.sha1(b"rare input").hexdigest()}": raise OSError
"""
SHORT = "--time", "1s", "--jobs", "1", "--flag=-runs=100"


def verdict(project, *arguments):
    """The exit code, once the other forms are seen to agree with it."""
    done = project.cli("run", *SHORT, *arguments)
    root = project.output().parent
    junit = JUnitXml.fromfile(str(root / "junit.xml"))
    red = done.returncode == 77
    assert (junit.failures > 0, "FINDINGS" in done.stdout) == (red, red)
    assert ("No new findings" not in (root / "report.html").read_text()) == red
    assert (not (root / "summary.md").read_text().startswith("# fuzzloom: 0 new")) == red
    assert red or (junit.errors > 0) == (done.returncode == 2)
    return done.returncode


def test_an_earlier_finding_stays_red_until_it_is_fixed(project):
    project.library(RARE)
    project.harness(ONE_CALL)
    project.harness(ONE_CALL, "other")
    project.fuzz(project.write("rare", b"rare input"))
    (folder,) = project.findings()
    assert verdict(project, "other") == 0
    assert (verdict(project, "toy"), project.report()["status"]) == (77, "finding")
    assert project.cli("report").stdout.startswith("1 finding still open")
    project.library(RARE.replace("OSError", "KeyError"))
    assert verdict(project, "toy") == 77
    assert "fails in another way: KeyError" in project.report()["findings"][0]["replay"]
    project.library("def work(d): pass")
    assert (verdict(project, "toy"), project.report()["fixed"]) == (0, [folder.name])
    assert project.cli("report").stdout.startswith("0 new findings")
    project.library(RARE)
    assert verdict(project, "toy") == 77


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import atheris\natheris.Setup([], print)", "and then atheris.Fuzz()"),
        ("def broken(:", "makes no Fuzzer"),
        ("from fuzz_common import Fuzzer\nfuzzer = Fuzzer('other')", "exited with code 0"),
    ],
)
def test_a_file_that_cannot_be_used_is_an_error_and_not_the_suite(project, source, cause):
    (project.root / "fuzz_toy.py").unlink()
    project.write("fuzz_other.py", source)
    assert verdict(project) == 2
    assert cause in project.report("other")["errors"][0]


def test_a_harness_may_take_its_fuzzer_from_a_helper(project):
    project.write("fuzz_shared.py", "from fuzz_common import *\nfuzzer = Fuzzer('toy')")
    project.write(
        "fuzz_toy.py",
        f"from fuzz_shared import *\nwith instrument('toylib'): import toylib\n{ONE_CALL}\nfuzzer.main()",
    )
    project.seeds(b"raise")
    assert verdict(project) == 77
    assert project.cli("replay", project.output()).returncode == 1


def test_it_ends_whatever_its_fuzzers_do(project):
    project.library("import os\ndef work(d): os.abort()")
    project.harness(ONE_CALL)
    project.harness("import time; time.sleep(3600)", "stuck")
    done = project.cli("run", "--time", "1s", "--jobs", "1")
    assert (done.returncode, "stuck: error: it did not get through its imports" in done.stdout) == (77, True)
    assert "every input failed" in project.report()["warnings"][0]


DAEMON = """
import subprocess, time
def work(d):
    child = subprocess.Popen(["sleep", "3600"], start_new_session=True)
    with open("pids", "a") as file: print(child.pid, file=file)
    time.sleep(3600)
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    ("patterns", "command"),
    [
        (ONE_CALL, ["fuzz_toy.py"]),
        (ONE_CALL, ["-m", "fuzzloom", "run", "--jobs", "1"]),
        ("toylib.work(0)", ["-m", "fuzzloom", "run", "--jobs", "1"]),
        (ONE_CALL, ["-m", "fuzzloom", "replay", "toylib.py", "--harness", "toy"]),
        ("", ["-m", "fuzzloom", "blackbox", "-i", "toylib.py", "--", "sh", "tool.sh"]),
    ],
    ids=["a fuzzer", "a campaign", "stuck in its imports", "replay", "blackbox"],
)
def test_no_process_outlives_it(project, patterns, command, number):
    project.library(DAEMON)
    project.harness(patterns)
    project.write("tool.sh", "setsid sleep 3600 & echo $! >> pids; wait")
    pids = project.write("pids", "")
    process = project.start(*command)
    wait_until(lambda: pids.read_text().endswith("\n"))
    family = psutil.Process(process.pid).children(recursive=True)
    assert int(pids.read_text()) in [member.pid for member in family]
    process.send_signal(number)
    process.wait(60)
    wait_until(lambda: all(map(is_gone, family)))


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (["report", "-o", "docs"], "docs/summary.md"),
        (["report", "--junit", "mine.xml"], "mine.xml"),
        (["run", *SHORT], ".fuzz_atheris_corpus/report.html"),
        (["coverage", "-o", "site"], "site/toy/index.html"),
    ],
)
def test_a_users_file_is_not_replaced(project, command, file):
    project.fuzz("-runs=1")
    mine = project.write(file, "mine")
    done = project.cli(*command)
    assert (done.returncode, "not written by fuzzloom" in done.stderr, mine.read_text()) == (2, True, "mine")


def test_pruning_keeps_what_only_a_long_input_covers(project):
    project.library("def work(d):\n if d.endswith(b'end'):\n  return 1")
    project.harness(ONE_CALL)
    corpus = {hashlib.sha1(data).hexdigest(): data for data in (b"a", b"bb", b"x" * 2_000_000 + b"end")}
    for name, data in corpus.items():
        project.write(project.output() / "corpus" / name, data)
    assert project.cli("corpus").returncode == 0
    assert sorted(file.stat().st_size for file in project.output().glob("corpus/*")) == [1, 2_000_003]
    project.library("def work(d): assert d != b'a'")
    assert project.cli("corpus").returncode == 77
    assert len(list(project.output().glob("corpus/*"))) == 2


def test_pytest_uses_its_pythonpath_and_outlives_a_broken_harness(project):
    project.seeds(b"raise")
    project.fuzz("-runs=0")
    project.cli("accept", project.output(), "--reason", "as documented")
    project.write("src/toylib.py", (project.root / "toylib.py").read_bytes())
    (project.root / "toylib.py").unlink()
    project.write("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ["src"]')
    project.harness("import absent_library", "broken")
    assert "1 failed, 1 passed, 1 xfailed" in project.run("-m", "pytest").stdout
