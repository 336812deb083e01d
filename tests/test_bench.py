import math
import shutil
import subprocess
import sys
from contextlib import closing
from importlib.metadata import distribution
from xml.etree import ElementTree

import pytest

from bench.bugs import summary
from bench.bugs.judge import Judge
from bench.bugs.manifest import Copies, all_bugs, edited
from bench.bugs.trial import Result
from bench.masked.faults import all_faults
from bench.measure import environment, seeds_only_project

BUGS = all_bugs()
PLANTED = [bug for bug in BUGS if bug.group == "planted"]


@pytest.mark.parametrize("bug", PLANTED, ids=lambda bug: bug.name)
def test_a_fault_still_fits_the_pinned_library(bug):
    source = distribution(bug.package).locate_file(bug.file).read_text("utf-8")
    assert edited(bug, source) != source
    compile(edited(bug, source), bug.file, "exec")


@pytest.mark.parametrize("fault", all_faults(), ids=lambda fault: fault.name)
def test_a_masked_fault_fits_the_pinned_library_in_one_place(fault):
    source = distribution(fault.package).locate_file(fault.file).read_text("utf-8")
    assert source.count(fault.old) == 1
    compile(edited(fault, source), fault.file, "exec")


def test_a_bug_counts_as_found_only_within_the_limit_and_with_most_seeds():
    bugs = [BUGS[0], PLANTED[0]]
    times = {bugs[0].name: (1, 3, None), bugs[1].name: (2, 25, None)}
    results = [
        Result(name, "fuzzloom", seed, seconds or 60, "it" if seconds else "")
        for name, each in times.items()
        for seed, seconds in enumerate(each)
    ]
    table = summary.Table({result[:3]: result for result in results}, bugs, ["fuzzloom"], [0, 1, 2], 20)
    assert [table.time(bug, "fuzzloom") for bug in bugs] == [3, math.inf]
    assert "| Found, of 2 all | 1 |" in summary.markdown(table)
    assert "4 of 6 trials, the last after 25.0 s" in summary.markdown(table)
    assert ElementTree.fromstring(summary.plot(table)).tag.endswith("svg")


def test_a_finding_is_the_bug_only_if_the_fix_ends_it(tmp_path):
    [bug] = [bug for bug in PLANTED if bug.name == "east-of-the-map"]
    broken, fixed = tmp_path / "broken", tmp_path / "fixed"
    for copy in broken, fixed:
        shutil.copytree(distribution(bug.package).locate_file(bug.package), copy / bug.package)
    (broken / bug.file).write_text(edited(bug, (broken / bug.file).read_text("utf-8")), "utf-8")
    command = [sys.executable, seeds_only_project(tmp_path, bug.fuzzer), "-seed=1", "-runs=20000"]
    assert (
        subprocess.run(command, cwd=tmp_path, env=environment(broken), capture_output=True).returncode == 77
    )
    [finding] = tmp_path.glob(".fuzz_atheris_corpus/geocode/findings/[!.]*")

    def is_the_bug(with_it, *without):
        with closing(Judge(bug.fuzzer, False, Copies(with_it, list(without)))) as judge:
            return judge.is_the_bug(finding)

    assert is_the_bug(broken, fixed)
    assert not is_the_bug(broken, fixed, broken)
    assert not is_the_bug(fixed, fixed)
