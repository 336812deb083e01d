"""Lines reached from the seeds in equal CPU time, beside plain Atheris; and who takes the time."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.measure import ROOT, SUITE, family_cpu_seconds, report_in, seeds_only_project

KEPT = ROOT / ".bench" / "findings"


def run_for(seconds: float, folder: Path, *arguments: object) -> None:
    kept = {name: value for name, value in os.environ.items() if name != "FUZZLOOM_DIR"}
    with (folder / "log").open("wb") as log:
        command, environment = [sys.executable, *map(str, arguments)], kept | {"PYTHONHASHSEED": "0"}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    while process.poll() is None and family_cpu_seconds(process.pid) < seconds:
        time.sleep(0.2)
    if process.poll() is not None:
        sys.exit((folder / "log").read_text(errors="replace")[-2000:])
    process.terminate()
    process.wait()


def plain_lines(folder: Path, harness: Path, seconds: float) -> int:
    corpus = tempfile.mkdtemp(dir=folder)
    run_for(seconds, folder, "-m", "bench.suite.plain", harness, "-seed=1", corpus)
    return (folder / "lines").stat().st_size


def row(name: str, options: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory(prefix="fuzzloom-bench-") as scratch:
        folder = Path(scratch)
        harness = seeds_only_project(folder, name)
        run_for(options.seconds, folder, "-m", "bench.suite.sampled", harness, "--keep-going", "-seed=1")
        report, samples = report_in(folder, name), Counter((folder / "samples").read_text().splitlines())
        new = [each for each in report["findings"] if not each["known"]]
        kept = [shutil.copytree(each["path"], KEPT / each["signature"], dirs_exist_ok=True) for each in new]
        plain = "" if options.profile else plain_lines(folder, harness, options.seconds)
    shares = [
        sum(count for owner, count in samples.items() if owner.startswith(side)) / samples.total()
        for side in ("target", "harness", "kit")
    ]
    cells = [name, plain, report["lines_reached"], f"{report['iterations'] / options.seconds:,.0f}"]
    text = f"| {' | '.join(map(str, cells))} | {' | '.join(f'{share:.0%}' for share in shares)} |"
    text += "".join(f"\n  new finding: fuzzloom replay {path} --harness {name}" for path in kept)
    hottest = [(owner, count) for owner, count in samples.most_common(13) if owner != "target"]
    return text + "".join(
        f"\n  {n / samples.total():5.1%} {owner}" for owner, n in hottest if options.profile
    )


if __name__ == "__main__":
    every = [
        file.stem.removeprefix("fuzz_")
        for file in sorted(SUITE.glob("fuzz_*.py"))
        if "replay" not in file.stem
    ]
    parser = argparse.ArgumentParser("python -m bench.suite", description=__doc__)
    parser.add_argument("names", nargs="*", choices=every, metavar="FUZZER")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count())
    parser.add_argument("--profile", action="store_true", help="list our hottest functions, and run no peer")
    options = parser.parse_args()
    print("| Fuzzer | Lines, plain Atheris | Lines, fuzzloom | Runs a CPU second | Target | Harness | Kit |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with ThreadPoolExecutor(options.jobs) as pool:
        for line in pool.map(lambda name: row(name, options), options.names or every):
            print(line, flush=True)
