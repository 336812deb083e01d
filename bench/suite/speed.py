"""Runs a CPU second and lines reached by this checkout's fuzzers, beside those of another checkout.

The two run at the same time, so that they share whatever else the machine is doing.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from bench.measure import ROOT, report_in


def start(checkout: Path, name: str, folder: Path, seed: int) -> subprocess.Popen[bytes]:
    """From the checkout's seeds and committed corpus, as a campaign does."""
    settings = os.environ | {
        "PYTHONPATH": f"{checkout}{os.pathsep}{checkout / 'src'}",
        "PYTHONHASHSEED": "0",
        "FUZZLOOM_DIR": str(folder / ".fuzz_atheris_corpus"),
    }
    harness = checkout / "fuzz_atheris" / f"fuzz_{name}.py"
    with (folder / "log").open("wb") as log:
        command = [sys.executable, str(harness), "--keep-going", f"-seed={seed}"]
        return subprocess.Popen(command, cwd=folder, env=settings, stdout=log, stderr=log)


def fuzzing_seconds(pid: int) -> float:
    """Of the busiest process. The supervisor watches by the clock, so its share grows with the load."""
    times = [0.0]
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            times.append(sum(child.cpu_times()[:2]))
    return max(times)


def measure(checkouts: list[Path], name: str, seconds: float, seed: int) -> list[tuple[float, int]]:
    """For each checkout, the runs a CPU second and the lines reached."""
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in checkouts]
        running = {
            folder: start(each, name, folder, seed) for each, folder in zip(checkouts, folders, strict=True)
        }
        for process in running.values():
            stack.callback(process.terminate)
        spent: dict[Path, float] = {}
        while running:
            time.sleep(1)
            for folder, process in list(running.items()):
                if process.poll() is not None:
                    sys.exit((folder / "log").read_text(errors="replace")[-2000:])
                spent[folder] = fuzzing_seconds(process.pid)
                if spent[folder] >= seconds:
                    process.terminate()
                    running.pop(folder).wait()
        reports = {folder: report_in(folder, name) for folder in folders}
        return [(each["iterations"] / spent[at], each["lines_reached"]) for at, each in reports.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m bench.suite.speed", description=__doc__)
    parser.add_argument("other", type=Path, metavar="CHECKOUT")
    parser.add_argument("names", nargs="+", metavar="FUZZER")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    checkouts = [options.other.resolve(), ROOT]
    print("| Fuzzer | Runs, there | Runs, here | Ratio | Lines, there | Lines, here |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in options.names:
        (old, old_lines), (new, new_lines) = measure(checkouts, name, options.seconds, options.seed)
        print(
            f"| {name} | {old:,.0f} | {new:,.0f} | {new / old:.2f}x | {old_lines} | {new_lines} |", flush=True
        )
