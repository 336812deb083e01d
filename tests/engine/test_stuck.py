"""Where a fuzzer is stuck, and how much of the target it has reached."""

import argparse
import inspect
import json
import textwrap
import time

from fuzzloom.engine.coverage.stuck import add_coverage
from fuzzloom.reports.counting.merging import merge
from fuzzloom.reports.report import Report
from fuzzloom.tracing.compiling import compiled
from fuzzloom.tracing.outline import outline_of

# A comment gives the sampled runs that got to its line.
BRANCHES = """\
def read(data):
    if data.locked:             # 9
        return None             # 9
    a = 1
    b = 2
    return a + b

def dispatch(kind, items):
    if kind == "text":          # 9
        pass                    # 9
    elif kind == "rare":        # 2
        pass
    for item in items:          # 9
        print(item)
    match kind:                 # 9
        case "table":
            return Table(items)
    size = int(kind)            # 9
    size += 1
    return size

class Table:
    def __init__(self, items):
        self.rows = [self.row(item) for item in items]
        self.size = len(items)

    def row(self, item):
        cells = item.split()
        return read(cells)
"""


def profile_of(file, source):
    file.write_text(source)
    lines = enumerate(source.splitlines(), 1)
    counts = {str(number): int(line.partition("#")[2]) for number, line in lines if "#" in line}
    return {
        "began": time.time(),
        "runs": 9,
        "labels": {str(file): file.name},
        "counts": {str(file): counts},
        "operands": {},
    }


def stuck_in(profile):
    add_coverage(report := Report(fuzzer="toy", status="completed"), {"profile": profile})
    return [(each.line, each.never, each.lines_behind) for each in report.stuck], report


def test_conditions_are_ordered_by_the_lines_behind_them_calls_included(tmp_path):
    stuck, report = stuck_in(profile_of(tmp_path / "lib.py", BRANCHES))
    assert stuck == [(16, "matched", 5), (2, "false", 3), (18, "passed", 2), (13, "entered", 1)]
    assert (report.lines_reached, report.lines_total) == (8, 20)
    assert (report.stuck[0].source, report.stuck[0].function) == ('case "table":', "dispatch")


def test_what_another_process_has_reached_is_not_stuck(tmp_path):
    one = profile_of(tmp_path / "lib.py", BRANCHES)
    other = one | {"counts": {str(tmp_path / "lib.py"): {"17": 0, "11": 2}}}
    stuck, _ = stuck_in(merge({"profile": one}, {"profile": other})["profile"])
    assert {line for line, _, _ in stuck} == {2, 11, 13, 18}


def test_a_file_that_was_edited_during_the_run_is_not_blamed(tmp_path):
    stuck, report = stuck_in(profile_of(tmp_path / "lib.py", BRANCHES) | {"began": time.time() - 3600})
    assert (stuck, report.lines_reached) == ([], 8)


def test_the_whole_is_the_lines_that_counters_can_tell_of():
    for module in argparse, inspect, textwrap:
        source = inspect.getsource(module)
        counted = {line for lines in compiled(source, probes=False).lines for line in lines}
        assert set(outline_of(source).statements) == counted


GUARDED = """
import hashlib, os
calls = []

def work(data):
    calls.append(data)
    if len(calls) > 9 and not os.path.exists("once"):
        os.mkdir("once")  # only the first worker gets here
    if len(calls) == 700:
        os.abort()
    if hashlib.sha1(data).hexdigest()[:12] == "0123456789ab":
        return secret(data)

def secret(data):
    a = 1
    b = 2
    return a + b
"""


def test_a_real_run_names_its_obstacle_though_its_workers_die(project):
    project.library(GUARDED)
    project.harness("@fuzzer.pattern(raw=True)\ndef only(case): toylib.work(case.data)")
    project.fuzz("-runs=1200", "--keep-going", "--trace=full")
    report = project.report()
    first = report["stuck"][0]
    assert report["restarts"] > 0
    assert (first["file"], first["line"], first["never"], first["lines_behind"]) == (
        "toylib.py",
        11,
        "true",
        4,
    )
    assert {each["against"] for each in first["operands"]} == {"'0123456789ab'"}
    assert 7 not in [each["line"] for each in report["stuck"]]
    (run,) = json.loads((project.output() / "history.json").read_bytes())["runs"]
    assert (run["lines_reached"], run["lines_total"], run["new"]) == (5, 10, 1)
