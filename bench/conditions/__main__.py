"""CPU seconds to pass each condition with no seed, start-up included, beside Atheris with its hooks."""

import argparse
import sys
from pathlib import Path

from bench.bugs.watch import running, watch
from bench.conditions.cases import Condition, all_conditions
from bench.contest import chosen, option_parser, print_table, project, run_all, write_peer
from bench.measure import write_harness
from fuzzloom.findings.folder import read_finding
from fuzzloom.harness.layout import OUTPUT_FOLDER

SLOW_FACTOR = 4  # the timeout itself takes much of a trial
BODY = """
    try: passed = target.check({draws})
    except Exception: passed = False
    assert not passed, "the condition was passed"
"""
PEER_PRELUDE = """
from bench.conditions.provider import Provider
atheris.enabled_hooks.add("RegEx")
atheris.enabled_hooks.add("str")
"""


def trial(condition: Condition, contender: str, options: argparse.Namespace) -> float | None:
    def is_wanted(found: Path) -> bool:
        if contender == "atheris":
            return found.name.startswith("timeout-" if condition.slow else "crash-")
        finding = read_finding(found)
        return finding.kind == "timeout" if condition.slow else "was passed" in finding.meta["message"]

    body = BODY.format(draws=condition.draws)
    flags = [f"-seed={options.seed}", *["-timeout=1"] * condition.slow]
    with project() as (folder, settings):
        if contender == "atheris":
            harness = write_peer(
                folder, "\n    case = Provider(data)" + body, condition.module, prelude=PEER_PRELUDE
            )
            (findings := folder / "findings").mkdir()
            flags += [f"-artifact_prefix={findings}/", *options.atheris_flags.split()]
        else:
            harness = write_harness(folder, body, condition.module)
            findings = folder / OUTPUT_FOLDER / "bench" / "findings"
        with running(f"{contender} on {condition.name}", [str(harness), *flags], folder, settings) as process:
            limit = options.seconds * (SLOW_FACTOR if condition.slow else 1)
            seconds, found = watch(process, findings, is_wanted, limit)
    print(f"{condition.name}, {contender}: {cell(seconds if found else None)}", file=sys.stderr)
    return seconds if found else None


def cell(seconds: float | None) -> str:
    return "missed" if seconds is None else f"{seconds:.1f} s"


def main() -> None:
    parser = option_parser("conditions", __doc__, seconds=5)
    parser.add_argument(
        "--atheris-flags", default="-use_value_profile=1", metavar="FLAGS", help="default: %(default)r"
    )
    options = parser.parse_args()
    results = run_all(
        lambda condition: [trial(condition, contender, options) for contender in options.contenders],
        chosen(all_conditions(), options),
        options.jobs,
    )
    for title, kind in ("Condition", (0, 0)), ("Held-out condition", (1, 0)), ("Slow input", (0, 1)):
        if group := {each.name: times for each, times in results if (each.held_out, each.slow) == kind}:
            totals = [str(len(group) - column.count(None)) for column in zip(*group.values(), strict=True)]
            rows = [[name, *map(cell, times)] for name, times in group.items()]
            print_table([title, *options.contenders], [*rows, [f"Passed, of {len(group)}", *totals]])


if __name__ == "__main__":
    main()
