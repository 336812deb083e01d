import signal
from xml.etree import ElementTree

import psutil
import pytest
from junitparser import JUnitXml

from fuzzloom.campaign.schedule import MOST_WEIGHT, weight
from fuzzloom.campaign.selection import shard
from fuzzloom.campaign.settings import seconds_in
from fuzzloom.reports.history import read_history
from tests.project import FIXED_LIBRARY, is_gone, meta_of, wait_until

QUIET = "@fuzzer.pattern()\ndef fine(case): toylib.work(b'')"
# A campaign is bounded by time, so a faster machine must find no second bug.
ONE_BUG = """
class Refusal(Exception): pass
def work(data):
    if data.startswith(b"raise"):
        return [][0]
    if data.startswith(b"refuse"):
        raise Refusal
    return data
"""


def test_a_night_in_small(project):
    """Found, shrunk and reported; accepted; fixed."""
    project.library(ONE_BUG)
    project.seeds(b"raise, with a tail")
    project.harness(QUIET, "quiet")
    project.harness("import absent_library", "broken")
    done = project.cli("run", "--time", "2s", "--jobs", "1")
    assert done.returncode == 77
    assert "broken: error: fuzz_broken.py needs the library absent_library" in done.stdout
    assert project.report("quiet")["status"] == "completed"
    (folder,) = project.findings()
    assert (folder / "input").read_bytes().endswith(b"raise")
    assert meta_of(folder)["verified"]
    junit = JUnitXml.fromfile(str(project.output().parent / "junit.xml"))
    assert (junit.failures, junit.errors) == (1, 1)

    project.cli("accept", folder, "--reason", "as the manual says")
    assert project.cli("run", "--exclude", "quiet", "--time", "1s").returncode == 2
    assert len(read_history(project.output("quiet")).runs) == 1
    project.library(FIXED_LIBRARY)
    project.write(
        "pyproject.toml", b'\xef\xbb\xbf[tool.fuzzloom]\r\ntime = "3s"\r\njobs = 1\r\nfuzzers = ["toy"]\r\n'
    )
    done = project.cli("run")
    assert (done.returncode, f"{folder.name} is fixed" in done.stdout) == (0, True)
    history = read_history(project.output())
    assert ([run.new for run in history.runs], list(history.fixes)) == ([1, 0, 0], [folder.name])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGKILL])
def test_it_leaves_a_report_and_no_process(project, number):
    project.harness(QUIET)
    project.harness(QUIET, "other")
    process = project.start("-m", "fuzzloom", "run", "--time", "1h", "--jobs", "2")
    project.wait_for_runs()
    project.wait_for_runs("other")
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(number)
    process.wait(60)
    wait_until(lambda: all(map(is_gone, family)))
    stopped = number != signal.SIGKILL
    assert project.report()["status"] == ("stopped" if stopped else "running")
    junit = JUnitXml.fromfile(str(project.output().parent / "junit.xml"))
    assert junit.errors == (0 if stopped else 2)
    assert [run.status for run in read_history(project.output()).runs] == [project.report()["status"]]


def test_shards_merge_into_one_corpus_and_one_report(project):
    project.library(ONE_BUG)
    project.seeds(b"raise")
    project.harness(QUIET, "other")
    for index in "12":
        project.cli(
            "run", "--time", "1s", "--jobs", "1", f"--shard={index}/2", env={"FUZZLOOM_DIR": f"shard {index}"}
        )
    assert [(project.root / "shard 1" / name).exists() for name in ("other", "toy")] == [True, False]
    assert project.cli("report", "shard 1", "shard 2", "-o", "merged").returncode == 0
    suites = ElementTree.parse(project.root / "merged" / "junit.xml").getroot()
    assert [(suite.get("name"), suite.get("failures")) for suite in suites] == [("other", "0"), ("toy", "1")]
    project.write("shard 2/toy/corpus/one", b"refuse")
    project.cli("corpus", "toy", "--from", "shard 1", "shard 2")
    assert b"refuse" in [file.read_bytes() for file in project.output().glob("corpus/*")]
    assert [run.new for run in read_history(project.output()).runs] == [1]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("tiem = '1m'", "no setting 'tiem'"),
        ("jobs = 0", "1 or more"),
        ("time = 'soon'", "length of time"),
        ("=", "line 2"),
    ],
)
def test_a_bad_setting_is_named(project, table, cause):
    project.write("pyproject.toml", f"[tool.fuzzloom]\n{table}")
    done = project.cli("run")
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_time_goes_to_those_that_find_coverage_and_each_has_a_floor():
    assert 1 == weight(0, 5) < weight(1, 5) < weight(5, 5) == MOST_WEIGHT
    assert sorted(item for index in (1, 2, 3) for item in shard(list("abcdefg"), index, 3)) == list("abcdefg")
    assert [seconds_in(text) for text in ("90", "1.5m", "1h30m")] == [90, 90, 5400]
