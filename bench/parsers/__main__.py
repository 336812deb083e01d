"""Lines of real parsers reached in equal CPU time, start-up included, beside plain Atheris."""

import argparse
import subprocess
import sys
from statistics import geometric_mean

from bench.bugs.watch import running, watch
from bench.contest import CONTENDERS, chosen, option_parser, print_table, project, run_all, write_peer
from bench.measure import installed, write_harness
from bench.parsers.cases import Parser, all_parsers

HANG_SECONDS = 2
STARTS = ("unseeded", "seeded")
# What --keep-going does for fuzzloom: the peer goes on past a hang, and past a request for too much memory.
PEER_PRELUDE = f"""
import contextlib, resource
from bench.hangs import Hang, HangGuard
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
guard = HangGuard({HANG_SECONDS}, ())
"""
PEER_BODY = "\n    with contextlib.suppress(Hang), guard: target.work(data)"


def trial(parser: Parser, start: str, contender: str, options: argparse.Namespace) -> int:
    with project(installed(parser.requirements)) as (folder, settings):
        corpus = parser.write_seeds(folder / "inputs", copies=int(start == "seeded"))
        if contender == "atheris":
            harness = write_peer(folder, PEER_BODY, parser.module, parser.package, PEER_PRELUDE)
            flags = ["-rss_limit_mb=0"]
        else:
            harness = write_harness(folder, "target.work(case.data)", parser.module, parser.package)
            flags = ["--keep-going", f"-timeout={HANG_SECONDS}"]
        command = [str(harness), *flags, f"-seed={options.seed}", str(corpus)]
        with running(f"{contender} on {parser.name}", command, folder, settings) as process:
            watch(process, folder / "nothing", bool, options.seconds)
        replay = [sys.executable, "-m", "bench.parsers.replay", parser.package, str(corpus)]
        lines = int(subprocess.check_output(replay, cwd=folder, env=settings).split()[-1])
    print(f"{parser.name}, {start}, {contender}: {lines} lines", file=sys.stderr)
    return lines


def report(title: str, lines: dict[str, dict[str, int]], contenders: list[str]) -> None:
    heading = [title, *contenders]
    rows = [[name, *(f"{each[contender]:,}" for contender in contenders)] for name, each in lines.items()]
    if set(contenders) == set(CONTENDERS):
        ratios = [max(each["fuzzloom"], 1) / max(each["atheris"], 1) for each in lines.values()]
        heading.append("Ratio")
        rows.append(["Geometric mean", "", ""])
        for row, ratio in zip(rows, [*ratios, geometric_mean(ratios)], strict=True):
            row.append(f"{ratio:.2f}x")
    print_table(heading, rows)


def main() -> None:
    arguments = option_parser("parsers", __doc__, seconds=20)
    arguments.add_argument("--starts", nargs="+", choices=STARTS, default=STARTS)
    options = arguments.parse_args()
    parsers = chosen(all_parsers(), options)
    for start in options.starts:

        def compare(parser: Parser, start: str = start) -> dict[str, int]:
            return {contender: trial(parser, start, contender, options) for contender in options.contenders}

        results = run_all(compare, parsers, options.jobs)
        for held_out, title in (False, "Parser"), (True, "Held-out parser"):
            if group := {parser.name: lines for parser, lines in results if parser.held_out == held_out}:
                report(f"{title}, {start}", group, options.contenders)


if __name__ == "__main__":
    main()
