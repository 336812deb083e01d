"""Plant faults beside the accepted findings, and count those that still show as new."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench.bugs.manifest import COPIES, Copies, copies_of
from bench.bugs.watch import running, watch
from bench.masked.faults import Fault, all_faults
from bench.measure import SUITE, environment

REQUIRED_PERCENT = 90


class Result(NamedTuple):
    fault: Fault
    seconds: float  # of CPU, when it showed or the run was ended
    finding: str  # the folder's name; empty for a miss


def is_due_to_fault(folder: Path, harness: Path, unbroken: Path, project: Path) -> bool:
    """Without the fault, its input must give nothing new."""
    command = [sys.executable, str(harness), str(folder / "input")]
    return not subprocess.run(command, cwd=project, env=environment(unbroken), capture_output=True).returncode


def run_trial(fault: Fault, copies: Copies, seed: int, limit: float) -> Result:
    harness = SUITE / f"fuzz_{fault.fuzzer}.py"
    with tempfile.TemporaryDirectory(prefix="fuzzloom-bench-", ignore_cleanup_errors=True) as scratch:
        project, output = Path(scratch), Path(scratch, "output")
        settings = environment(copies.broken) | {"TMPDIR": scratch, "FUZZLOOM_DIR": str(output)}
        counts = partial(is_due_to_fault, harness=harness, unbroken=copies.fixed[0], project=project)
        command = [str(harness), "--keep-going", f"-seed={seed}"]
        with running(f"The fuzzer for {fault.name}", command, project, settings) as process:
            seconds, folder = watch(process, output / fault.fuzzer / "findings", counts, limit)
    print(f"{fault.name}: {f'{seconds:.1f} s' if folder else 'missed'}", file=sys.stderr)
    return Result(fault, seconds, folder.name if folder else "")


def shown(results: Sequence[Result]) -> int:
    return sum(bool(result.finding) for result in results)


def markdown(results: Sequence[Result]) -> str:
    lines = ["| Fault | CPU seconds | Finding |", "|---|--:|---|"]
    for fault, seconds, finding in results:
        lines.append(f"| {fault.name} | {seconds:.1f} | {f'`{finding}`' if finding else 'missed'} |")
    groups = {
        "All": results,
        "Those that spare the stored input": [result for result in results if result.fault.spares_input],
        "Held out": [result for result in results if result.fault.held_out],
    }
    lines += ["", "| Faults | Shown as new | Share |", "|---|--:|--:|"]
    for title, group in groups.items():
        if group:
            lines.append(f"| {title} | {shown(group)} of {len(group)} | {shown(group) / len(group):.0%} |")
    return "\n".join(lines)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.masked", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a fault or a fuzzer (default: all)")
    add("--seconds", type=float, default=20, help="CPU time for each fault (default: 20)")
    add("--jobs", type=int, default=os.process_cpu_count(), metavar="N")
    add("--seed", type=int, default=1, metavar="S", help="libFuzzer's seed (default: 1)")
    options = parser.parse_args()
    if options.seconds <= 0 or options.jobs <= 0:
        parser.error("--seconds and --jobs must be above 0")
    faults, names = all_faults(), set(options.names)
    if unknown := names.difference(*({fault.name, fault.fuzzer} for fault in faults)):
        parser.error(f"there is no fault {min(unknown)}: see bench/masked/faults.toml")
    options.faults = [fault for fault in faults if not names or names & {fault.name, fault.fuzzer}]
    return options


def main() -> None:
    options = parse_options()
    COPIES.mkdir(parents=True, exist_ok=True)
    copies = [copies_of(fault, COPIES) for fault in options.faults]
    trial = partial(run_trial, seed=options.seed, limit=options.seconds)
    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            results = list(pool.map(trial, options.faults, copies))
        except (KeyboardInterrupt, ChildProcessError) as error:
            sys.exit(f"{error}\nStopping after the trials that are running.")
    print(markdown(results))
    if 100 * shown(results) < REQUIRED_PERCENT * len(results):
        sys.exit(f"Fewer than {REQUIRED_PERCENT}% of the faults showed as new.")


if __name__ == "__main__":
    main()
