"""A tool writes its data once, from the process that ran the inputs."""

import pstats
import signal

import coverage

COUNTING = """
import atexit
runs = []
atexit.register(lambda: print(len(runs), file=open("at exit", "a"), flush=True))

@fuzzer.pattern(raw=True)
def counted(case):
    runs.append(1)
    toylib.work(case.data[:5] if case.data.endswith(b"-planted-by-the-test") else b"")
"""


def lines_measured(project):
    data = coverage.CoverageData(project.root / ".coverage")
    data.read()
    source = (project.root / "toylib.py").read_text().splitlines()
    return {source[number - 1].strip() for number in data.lines(str(project.root / "toylib.py"))}


def test_exit_handlers_run_once_and_see_every_run(project):
    project.harness(COUNTING)
    assert project.fuzz("-runs=50").returncode == 0
    assert (project.root / "at exit").read_text() == "50\n"


def test_coverage_keeps_what_ran_before_ctrl_c(project):
    project.harness(COUNTING)
    process = project.start("-m", "coverage", "run", "fuzz_toy.py")
    project.wait_for_runs()
    process.send_signal(signal.SIGINT)
    assert process.wait(120) == 130
    assert "return garble(data)" in lines_measured(project)
    assert int((project.root / "at exit").read_text()) > 0


def test_coverage_keeps_what_ran_around_a_crash_and_a_finding(project):
    project.harness(COUNTING)
    project.seeds(b"segv-planted-by-the-test", b"raise-planted-by-the-test")
    done = project.run("-m", "coverage", "run", "fuzz_toy.py", "-atheris_runs=3", "--keep-going")
    assert done.returncode == 77
    assert {"return garble(data)", "return [][0]"} <= lines_measured(project)


def test_a_profile_holds_the_input_that_failed(project):
    project.seeds(b"raise")
    done = project.run("-m", "cProfile", "-o", "profile", "fuzz_toy.py", "seeds/toy/0")
    assert "new finding" in done.stderr
    assert "work" in pstats.Stats(str(project.root / "profile")).get_stats_profile().func_profiles
