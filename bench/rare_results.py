"""Whether treating rare results as coverage reaches more distinct results in the same number of runs."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

TARGET = Path(__file__).with_name("rare_results_target.py")
FLAGS = ("--rare-results", "--no-rare-results")


def distinct_results(flag: str, runs: int, seed: int) -> Counter[str]:
    """For each pattern, from an empty corpus."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, str(TARGET), flag, f"-runs={runs}", f"-seed={seed}"]
        subprocess.run(command, env=os.environ | {"FUZZLOOM_DIR": folder}, capture_output=True, check=True)
        report = json.loads(Path(folder, "rare_results", "report.json").read_bytes())
    return Counter(name.split()[0] for name in report["counters"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    for flag in FLAGS:
        rounds = [distinct_results(flag, args.runs, seed + 1) for seed in range(args.seeds)]
        for pattern in sorted(rounds[0]):
            print(f"{flag:<18} {pattern:<6}", *(f"{found[pattern]:>4}" for found in rounds), flush=True)


if __name__ == "__main__":
    main()
