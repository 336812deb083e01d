"""However a run ends, its report has the exact number of runs."""

import json
import signal

import psutil
import pytest

from tests.project import is_gone, wait_until

# Each run leaves a byte in a file, so the report can be checked against the truth.
TALLYING = """
import os, sys
tally = os.open("tally", os.O_WRONLY | os.O_CREAT | os.O_APPEND)

@fuzzer.pattern(raw=True)
def tallied(case):
    os.write(tally, b"." if "atheris" in sys.modules else b"")
    toylib.work(case.data[:6] if case.data.endswith(b"-planted-by-the-test") else b"")
"""


@pytest.fixture
def project(project):
    project.harness(TALLYING)
    return project


def runs_made(project):
    return (project.root / "tally").stat().st_size


@pytest.mark.parametrize(
    ("flag", "seed", "code", "status", "kind"),
    [
        ("-runs=700", b"", 0, "completed", None),
        ("-atheris_runs=700", b"", 0, "completed", None),
        ("-max_total_time=1", b"", 0, "completed", None),
        ("-runs=700", b"raise", 77, "finding", "exception"),
        ("-runs=700", b"segv", 77, "finding", "crash"),
        ("-timeout=1", b"hang", 70, "finding", "timeout"),
        ("-rss_limit_mb=120", b"grow", 71, "finding", "memory"),
    ],
)
def test_an_ending_from_inside(project, flag, seed, code, status, kind):
    project.seeds(b"a", seed + b"-planted-by-the-test")
    done = project.fuzz(flag)
    report = project.report()
    assert (done.returncode, report["status"]) == (code, status)
    assert report["iterations"] == runs_made(project)
    assert [finding["kind"] for finding in report["findings"]] == ([kind] if kind else [])
    printed = done.stderr.partition("[SUMMARY-JSON-BEGIN]")[2].partition("[SUMMARY-JSON-END]")[0]
    assert json.loads(printed) == report
    assert ("fuzzloom replay" in done.stderr) == bool(kind)
    if flag == "-runs=700" and not kind:
        assert report["iterations"] == 700


@pytest.mark.parametrize(
    ("whom", "number", "code", "status"),
    [
        ("supervisor", signal.SIGINT, 130, "stopped"),
        ("supervisor", signal.SIGTERM, 72, "stopped"),
        ("child", signal.SIGKILL, 137, "killed"),
    ],
)
def test_an_ending_by_signal(project, whom, number, code, status):
    process = project.start("fuzz_toy.py")
    project.wait_for_runs()
    (child,) = psutil.Process(process.pid).children()
    (child if whom == "child" else process).send_signal(number)
    assert process.wait(60) == code
    report = project.report()
    assert (report["status"], report["findings"]) == (status, [])
    assert report["iterations"] - runs_made(project) in (0, 1)  # the run in flight counts


@pytest.mark.parametrize("flags", [[], ["-jobs=2", "-workers=2"]])
def test_a_killed_supervisor_leaves_a_checkpoint_and_no_process(project, flags):
    process = project.start("fuzz_toy.py", *flags)
    project.wait_for_runs()
    family = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    wait_until(lambda: all(map(is_gone, family)))
    assert project.report()["status"] == "running"
