"""CPU time to each bug from one @given test: beside HypoFuzz, and `fuzz_one_input` under plain Atheris."""

import argparse
import json
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.contest import Subject, chosen, load, print_table, project, run_all
from bench.measure import ROOT, installed
from bench.typed.probe import NOTES

CONTENDERS = ("fuzzloom", "hypofuzz", "atheris")
# What `hypothesis fuzz --no-dashboard` imports, and the checkout's environment lacks.
HYPOFUZZ = (
    *("hypofuzz==25.11.1", "click==8.5.1", "watchdog==7.1.1", "attrs==26.1.0", "trio==0.35.0"),
    *("idna==3.22", "outcome==1.3.0.post0", "sniffio==1.3.1", "sortedcontainers==2.4.0"),
)
TEST = """
from hypothesis import assume, errors, given, strategies as st
import target
{test}
Probe = __import__("bench.typed.probe").typed.probe.Probe  # or fuzzloom would trace it as a library
probe = Probe(check, {seconds}, errors.UnsatisfiedAssumption)

@given(**STRATEGIES)
def test_it(**arguments):
    probe(*map(arguments.get, STRATEGIES))
"""
ATHERIS = """
import sys, atheris
with atheris.instrument_imports(include=["target", "test_it"]):
    import test_it
atheris.Setup(sys.argv, test_it.test_it.hypothesis.fuzz_one_input)
atheris.Fuzz()
"""
# Hypothesis's tables of Unicode take seconds to make, once for a project. No contender pays for them.
STORAGE = ROOT / ".tools" / "hypothesis"
WARM_UP = "from hypothesis import strategies as st; st.text().validate()"


@dataclass(frozen=True, kw_only=True)
class Problem(Subject):
    test: str


class Trial(NamedTuple):
    search: float  # CPU seconds from the first run to the first failure; infinite if there was none
    whole: float  # and from the start of the command
    runs_a_second: float


Results = dict[str, list[Trial]]  # by contender


def command_of(contender: str, seed: int) -> list[str]:
    if contender == "hypofuzz":  # it takes no seed
        return [
            "-c",
            "import hypothesis.extra.cli as c; c.main()",
            "fuzz",
            "-n1",
            "--no-dashboard",
            "test_it.py",
        ]
    if contender == "atheris":  # `fuzz_one_input` rejects the short inputs that libFuzzer would start with
        return ["peer.py", f"-seed={seed}", "-len_control=0"]
    return ["-m", "fuzzloom", "fuzz", "test_it.py", f"-seed={seed}"]


def trial(problem: Problem, contender: str, seed: int, seconds: float) -> Trial:
    with project() as (folder, settings):
        (folder / "pyproject.toml").touch()
        (folder / "target.py").write_text(problem.source, "utf-8")
        (folder / "test_it.py").write_text(TEST.format(test=problem.test, seconds=seconds), "utf-8")
        (folder / "peer.py").write_text(ATHERIS)
        (folder / ".hypothesis").mkdir()
        (folder / ".hypothesis" / "unicode_data").symlink_to(STORAGE / "unicode_data")
        settings["BENCH_PID"] = str(os.getpid())
        settings.pop("CI", None)  # HypoFuzz skips a test that has the settings for CI
        if contender == "hypofuzz":
            settings["PYTHONPATH"] += f"{os.pathsep}{installed(HYPOFUZZ)}"
        with (folder / "log").open("wb") as log:
            command = [sys.executable, *command_of(contender, seed)]
            process = subprocess.Popen(
                command, cwd=folder, env=settings, stdout=log, stderr=log, process_group=0
            )
        try:
            notes = wait_for_notes(process, folder)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    search, whole = (notes["search"], notes["whole"]) if notes["found"] else (math.inf, math.inf)
    return Trial(search, whole, notes["runs"] / max(notes["search"], 1e-9))


def wait_for_notes(process: subprocess.Popen[bytes], folder: Path) -> dict[str, float]:
    while True:
        has_ended = process.poll() is not None
        with suppress(FileNotFoundError, ValueError):
            return dict(json.loads((folder / NOTES).read_bytes()))
        if has_ended:
            sys.exit((folder / "log").read_text(errors="replace")[-2000:])
        time.sleep(0.05)


def middle(trials: Sequence[Trial]) -> Trial:
    return Trial(*map(median, zip(*trials, strict=True)))


def side_by_side(trials: Sequence[Trial]) -> list[str]:
    return [
        " / ".join(format(figure, form) for figure in figures).replace("inf", "missed")
        for figures, form in zip(zip(*trials, strict=True), (".3f", ".2f", ",.0f"), strict=True)
    ]


def cells(results: Results) -> list[str]:
    found = " / ".join(str(sum(one.search < math.inf for one in trials)) for trials in results.values())
    return [found, *side_by_side([middle(trials) for trials in results.values()])]


def beside_each_peer(group: Sequence[Results]) -> Iterator[list[str]]:
    """Medians over just the bugs that the peer finds in most trials, so that its misses cost it nothing."""
    for peer in CONTENDERS[1:]:
        pairs = [(middle(each["fuzzloom"]), middle(each[peer])) for each in group if peer in each]
        if found := [pair for pair in pairs if pair[1].search < math.inf]:
            counts = f"{sum(ours.search < math.inf for ours, _ in found)} / {len(found)}"
            medians = [middle(side) for side in zip(*found, strict=True)]
            yield [f"On the bugs that {peer} finds: fuzzloom / {peer}", counts, *side_by_side(medians)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.given", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", default=(), metavar="NAME", help="the problems to run (default: all)")
    add("--seconds", type=float, default=4, help="of CPU time for each search (default: %(default)s)")
    add("--trials", type=int, default=3, help="for each problem and tool (default: %(default)s)")
    add("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    add("--held-out", action="store_true", help="also run the held-out problems")
    add("--seed", type=int, default=1, help="the first trial's random seed (default: 1)")
    options = parser.parse_args()
    subprocess.run([sys.executable, "-c", WARM_UP], env={"HYPOTHESIS_STORAGE_DIRECTORY": STORAGE}, check=True)
    seeds = range(options.seed, options.seed + options.trials)

    def contest(problem: Problem) -> Results:
        results = {
            who: [trial(problem, who, seed, options.seconds) for seed in seeds] for who in options.contenders
        }
        print(problem.name, *cells(results), sep="; ", file=sys.stderr)
        return results

    done = run_all(contest, chosen(load(Problem, Path(__file__).parent), options), jobs=1)
    for title, held_out in ("Held out", True), ("Tuned on", False):
        if group := {problem.name: results for problem, results in done if problem.held_out == held_out}:
            rows = [[name, *cells(results)] for name, results in group.items()]
            if "fuzzloom" in options.contenders:
                rows += beside_each_peer(list(group.values()))
            heading = f"{title}: {' / '.join(options.contenders)}"
            print_table([heading, "Found", "Search, s", "With start-up, s", "Runs a second"], rows)


if __name__ == "__main__":
    main()
