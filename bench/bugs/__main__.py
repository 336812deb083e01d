"""Bugs found per CPU second. Results are kept as they come, so a run that was stopped resumes."""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

from bench.bugs import summary
from bench.bugs.judge import Judge
from bench.bugs.manifest import COPIES, GROUPS, Bug, Copies, all_bugs, copies_of
from bench.bugs.trial import OURS, PEERS, Result, run_trial, warm_hypothesis
from bench.measure import ROOT

BUDGET_SECONDS = 2 * 3600
# Only fuzzloom's misses go on for so long: the peers miss too often for the budget.
LONG_LIMIT = 60
_QUICK_EVERY = 5


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._file = options, options.out / "results.jsonl"
        lines = self._file.read_text().splitlines() if self._file.exists() else []
        self.results = {result[:3]: result for result in (Result(*json.loads(line)) for line in lines)}
        self.stopping = Event()
        self._unreported = 0.0  # a killed supervisor does not pass on its child's time

    def limit(self, contender: str) -> float:
        long = contender in OURS and not self._options.quick
        return float(max(LONG_LIMIT * long, self._options.limit))

    def is_done(self, bug: Bug, contender: str, seed: int) -> bool:
        earlier = self.results.get((bug.name, contender, seed))
        return earlier is not None and (bool(earlier.finding) or earlier.seconds >= self.limit(contender))

    def hunt(self, bug: Bug, copies: Copies) -> None:
        for side in OURS, PEERS:
            with closing(Judge(bug.fuzzer, side is PEERS, copies)) as judge:
                for contender in (name for name in self._options.contenders if name in side):
                    for seed in self._options.seeds:
                        if not (self.stopping.is_set() or self.is_done(bug, contender, seed)):
                            self._keep(
                                run_trial(bug, copies.broken, judge, contender, seed, self.limit(contender))
                            )

    def _keep(self, result: Result) -> None:
        self.results[result[:3]] = result
        with self._file.open("a") as file:
            file.write(json.dumps(result) + "\n")
        outcome = f"{result.seconds} s" if result.finding else "missed"
        print(f"{result.bug}, {result.contender}, seed {result.seed}: {outcome}", file=sys.stderr)
        self._unreported += result.seconds * (result.contender in OURS)
        if self.cpu_seconds > BUDGET_SECONDS:
            self.stopping.set()

    @property
    def cpu_seconds(self) -> float:
        return sum(os.times()[:4]) + self._unreported


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.bugs", description=__doc__)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="BUG",
        help=f"a bug, a fuzzer, or one of {', '.join(GROUPS)} (default: all)",
    )
    add("--quick", action="store_true", help="every fifth bug, one seed and 8 s: about three CPU minutes")
    add("--contenders", nargs="+", choices=(*OURS, *PEERS), default=("fuzzloom", *PEERS))
    add("--seeds", nargs="+", type=int, metavar="N", help="default: 1 2 3")
    add("--limit", type=float, metavar="SECONDS", help="CPU time at which all are compared (default: 20)")
    add("--jobs", type=int, default=os.process_cpu_count())
    add("--out", type=Path, default=ROOT / ".bench" / "bugs", help="delete it to start afresh")
    options = parser.parse_args()
    options.seeds = options.seeds or ([1] if options.quick else [1, 2, 3])
    options.limit = options.limit or (8 if options.quick else 20)
    bugs = all_bugs()
    if unknown := set(options.names).difference(*({bug.name, bug.fuzzer, bug.group} for bug in bugs)):
        parser.error(f"there is no bug {min(unknown)}: see bench/bugs/real.toml and planted.toml")
    chosen = [bug for bug in bugs if {bug.name, bug.fuzzer, bug.group} & set(options.names)]
    options.bugs = chosen or (bugs[::_QUICK_EVERY] if options.quick else bugs)
    return options


def main() -> None:
    options = parse_options()
    for folder in options.out, COPIES:
        folder.mkdir(parents=True, exist_ok=True)
    warm_hypothesis()
    benchmark, copies = Benchmark(options), [copies_of(bug, COPIES) for bug in options.bugs]
    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            list(pool.map(benchmark.hunt, options.bugs, copies))
        except (KeyboardInterrupt, ChildProcessError) as error:
            benchmark.stopping.set()
            sys.exit(f"{error}\nStopping after the trials that are running. Run it again to resume.")
    if benchmark.stopping.is_set():
        sys.exit("Two CPU hours are used up. Run it again to resume.")
    table = summary.Table(benchmark.results, options.bugs, options.contenders, options.seeds, options.limit)
    (options.out / "bugs.svg").write_text(summary.plot(table))
    (options.out / "bugs.md").write_text(text := summary.markdown(table))
    print(text)
    print(f"This run took {benchmark.cpu_seconds / 60:.0f} CPU minutes. The plot is {options.out}/bugs.svg")


if __name__ == "__main__":
    main()
