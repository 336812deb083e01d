"""Real bugs found by the harness that `fuzzloom init` writes, and its findings on the latest releases.

Results are added to a file as they come, and a trial that is there is not run again.
"""

import json
import os
import statistics
import sys
import tomllib
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.libraries.manifest import GROUPS, HOME, OFFLINE, Bug, all_bugs, installed
from bench.libraries.trials import Result, hunt, peer_hunt, survey

CONTENDERS = ("fuzzloom", "ghostwriter", "crash-only")
_IS_OFFLINE = "FUZZLOOM_BENCH_OFFLINE"


def _options() -> Namespace:
    parser = ArgumentParser(prog="python -m bench.libraries", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help=f"parts of the names of bugs or libraries, or of {GROUPS} (default: all)")
    add("--contenders", nargs="+", choices=[*CONTENDERS, "survey"], default=[*CONTENDERS, "survey"])
    add("--seconds", type=float, default=60, help="CPU seconds for each trial (60)")
    add("--results", type=Path, default=HOME / "results.jsonl")
    return parser.parse_args()


def _stored(file: Path) -> dict[tuple[str, str], Result]:
    results = [Result(*json.loads(line)) for line in file.read_text().splitlines()] if file.exists() else []
    return {(result.name, result.contender): result for result in results}


def _confirm(bug: Bug) -> None:
    if not bug.symptom(bug.broken) or any(bug.symptom(each) for each in (bug.fixed, bug.good) if each):
        sys.exit(f"{bug.name}: its check must fail on {bug.broken} alone")


def _summarise(
    bugs: list[Bug], latest: dict[str, dict[str, str]], results: dict[tuple[str, str], Result]
) -> None:
    for contender in CONTENDERS:
        for group in GROUPS:
            run = [r for bug in bugs if bug.group == group and (r := results.get((bug.name, contender)))]
            if run:
                times = sorted(result.seconds for result in run if result.findings)
                limit = max(result.limit for result in run)
                print(f"{contender:12} {group:9} {len(times):2} of {len(run):2} in {limit:g} s: {times}")
    for group, names in latest.items():
        if counts := sorted(len(r.findings) for name in names if (r := results.get((name, "survey")))):
            print(f"survey       {group:9} a median of {statistics.median(counts):g} findings: {counts}")


def main() -> None:
    options = _options()

    def is_chosen(*names: str) -> bool:
        return not options.names or any(part in name for part in options.names for name in names)

    bugs = [bug for bug in all_bugs() if is_chosen(bug.name, bug.group)]
    latest = tomllib.loads(Path(__file__).with_name("latest.toml").read_text("utf-8"))
    trials: dict[tuple[str, str], Callable[[float], Result]] = {}
    for contender in options.contenders:
        if contender == "survey":
            chosen = {
                n: target for group in GROUPS for n, target in latest[group].items() if is_chosen(n, group)
            }
            trials |= {(name, contender): partial(survey, name, target) for name, target in chosen.items()}
        else:
            trial = (
                hunt
                if contender == "fuzzloom"
                else lambda b, limit, peer=contender: peer_hunt(b, peer, limit)
            )
            trials |= {(bug.name, contender): partial(trial, bug) for bug in bugs}
    if _IS_OFFLINE not in os.environ:
        for name, contender in trials.keys() - _stored(options.results).keys():
            if contender == "survey":
                installed(name)
        for bug in bugs:
            for version in filter(None, (bug.broken, bug.fixed, bug.good)):
                bug.release(version)
        os.execvpe(OFFLINE[0], [*OFFLINE, *sys.orig_argv], os.environ | {_IS_OFFLINE: "1"})
    for (name, contender), run in trials.items():
        if (name, contender) not in _stored(options.results):
            for bug in bugs:
                if bug.name == name and contender == "fuzzloom":
                    _confirm(bug)
            result = run(options.seconds)
            print(
                f"{name} {contender} {result.seconds} s: {len(result.findings)} {result.findings[:1]}",
                flush=True,
            )
            with options.results.open("a") as file:
                print(json.dumps(result), file=file)
    _summarise(bugs, latest, _stored(options.results))


if __name__ == "__main__":
    main()
