"""Values per CPU second, time to each bug and size of the shrunk example, beside Hypothesis."""

import argparse
import inspect
import json
import math
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from bench.contest import Subject, chosen, load, print_table, project, run_all
from bench.typed.probe import NOTES
from fuzzloom.findings.folder import read_finding
from fuzzloom.harness.layout import OUTPUT_FOLDER
from fuzzloom.harness.tags import split_tag
from fuzzloom.values.draws import Draws

PRELUDE = """
import re
from dataclasses import dataclass
from datetime import date
from enum import Enum
from fractions import Fraction
from typing import Annotated, Literal, TypedDict
from annotated_types import Interval, Len
"""
RECORDS = """
@dataclass
class Leg:
    start: str
    metres: int
    price: float
    day: date

def check(legs: list[Leg]):
    total = 0
    for leg in legs:
        if leg.metres > 0:
            total += leg.metres
"""
OURS = """
from fuzz_common import Case, Fuzzer, instrument
from bench.typed.probe import Probe
with instrument("target"):
    import target
fuzzer, probe, kinds = Fuzzer("bench"), Probe(target.check, {seconds}), target.check.__annotations__
@fuzzer.pattern()
def holds(case: Case, {parameters}):
    probe({names})
if __name__ == "__main__":
    fuzzer.main()
"""
THEIRS = """
import pathlib
from hypothesis import HealthCheck, Phase, given, seed, settings
from bench.typed.probe import Probe
import target
probe, kinds, last = Probe(target.check, {seconds}), target.check.__annotations__, None
@seed({seed})
@settings(max_examples=10**9, deadline=None, database=None, suppress_health_check=list(HealthCheck),
          phases=[Phase.generate, Phase.shrink], report_multiple_bugs=False)
@given(...)
def holds({parameters}):
    global last
    last = ({names},)
    probe(*last)
try:
    holds()
except Exception:
    pathlib.Path("example").write_text(repr(last), "utf-8")
"""


@dataclass(frozen=True)
class Trial:
    found: bool
    search: float  # CPU seconds from the first run
    whole: float  # and from the start of the command
    runs: int
    items: int
    example: str = ""


def trial(subject: Subject, ours: bool, seed: int, seconds: float) -> Trial:
    source, target = PRELUDE + subject.source, type(sys)("target")
    sys.modules["target"] = target
    exec(source, vars(target))
    names = list(inspect.signature(target.check).parameters)
    fields = {
        "names": ", ".join(names),
        "parameters": ", ".join(f"{name}: kinds[{name!r}]" for name in names),
    }
    with project() as (folder, settings):

        def run(*arguments: object) -> None:
            command, environment = [sys.executable, *map(str, arguments)], {"BENCH_PID": str(os.getpid())}
            done = subprocess.run(command, cwd=folder, env=settings | environment, capture_output=True)
            if not (folder / NOTES).exists():
                sys.exit(done.stderr.decode(errors="replace")[-2000:])

        (folder / "pyproject.toml").touch()
        (folder / "target.py").write_text(source, "utf-8")
        (folder / "fuzz_bench.py").write_text(
            (OURS if ours else THEIRS).format(seed=seed, seconds=seconds, **fields)
        )
        run("fuzz_bench.py", f"-seed={seed}")
        notes: dict[str, Any] = json.loads((folder / NOTES).read_bytes())
        if not notes["found"]:
            return Trial(**notes)
        if not ours:
            return Trial(**notes, example=(folder / "example").read_text("utf-8"))
        (found,) = (folder / OUTPUT_FOLDER / "bench" / "findings").glob("[!.]*")
        if not read_finding(found).meta.get("minimized"):
            run("-m", "fuzzloom", "minimize", found)
        draws = Draws(split_tag(read_finding(found).input)[1])
        values = tuple(draws.draw(target.check.__annotations__[name]) for name in names)
        return Trial(**notes, example=repr(values))


def seconds_cell(trials: list[Trial], measure: str) -> str:
    middle = median(getattr(each, measure) if each.found else math.inf for each in trials)
    return "missed" if middle == math.inf else f"{middle:.3f}" if measure == "search" else f"{middle:.1f}"


def size_cell(trials: list[Trial]) -> str:
    sizes = [len(each.example) for each in trials if each.found]
    return f"{median(sizes):g}" if sizes else ""


def row(subject: Subject, options: argparse.Namespace) -> list[str]:
    seeds = range(options.seed, options.seed + options.trials)
    both = [[trial(subject, ours, seed, options.seconds) for seed in seeds] for ours in (True, False)]
    if not subject.held_out:
        print(
            subject.name, *(each.example for trials in both for each in trials), sep="\n  ", file=sys.stderr
        )
    return [
        subject.name,
        " / ".join(str(sum(each.found for each in trials)) for trials in both),
        *(" / ".join(seconds_cell(trials, measure) for trials in both) for measure in ("search", "whole")),
        " / ".join(map(size_cell, both)),
    ]


def speed(options: argparse.Namespace) -> None:
    subject = Subject(name="records", source=RECORDS)
    both = [trial(subject, ours, options.seed, options.seconds) for ours in (True, False)]
    rows = []
    for title, measure in ("Lists", "runs"), ("Dataclasses in them", "items"):
        ours, theirs = (getattr(each, measure) / each.search for each in both)
        rows.append([title, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}x"])
    print_table(["Per CPU second", "fuzzloom", "Hypothesis", "Ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.typed", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", default=(), metavar="NAME", help="the problems to run (default: all)")
    add("--seconds", type=float, default=3, help="of CPU time for each search (default: %(default)s)")
    add("--trials", type=int, default=3, help="for each problem and tool (default: %(default)s)")
    add("--held-out", action="store_true", help="also run the held-out problems")
    add("--seed", type=int, default=1, help="the first trial's random seed (default: 1)")
    options = parser.parse_args()
    subjects = chosen(load(Subject, Path(__file__).parent), options)
    rows = [cells for _, cells in run_all(lambda subject: row(subject, options), subjects, jobs=1)]
    print_table(["fuzzloom / Hypothesis", "Found", "Search, s", "With start-up, s", "Example's length"], rows)
    if not options.only:
        speed(options)


if __name__ == "__main__":
    main()
