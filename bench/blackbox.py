"""`fuzzloom blackbox`: the reused worker beside a process for each input, and steering beside none."""

import io
import json
import resource
import subprocess
import sys
import tempfile
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any
from unittest.mock import patch

from fuzzloom.blackbox.inputs.schedule import WEIGHTS
from fuzzloom.cli import main as fuzzloom

STEPS, PROCESSES, STEERING_RUNS = 5000, 10, 5
# For each executor: its seeds, and the least that a process of its own would have to do.
EXECUTORS = {
    "triangle": ("tri/seeds_encoder", "print(sorted(map(int, '5 4 3'.split())))"),
    "olc_decode": (
        "OLC/seeds_decoder",
        "from openlocationcode import openlocationcode as o; o.decode('8FVC9GGR+QM')",
    ),
    "h3_encode": ("h3/seeds_encoder", "import h3; h3.latlng_to_cell(47.3, 8.5, 9)"),
    "httpcore": ("httpcore/seeds", "import httpcore; httpcore.URL('http://example.invalid/')"),
}


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def fuzz(executor: str, *flags: str) -> Any:
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        fuzzloom(["blackbox", "--executor", executor, "-i", EXECUTORS[executor][0], "-o", folder, *flags])
        return json.loads(Path(folder, "report.json").read_bytes())


def step_cost(executor: str) -> float:
    """A whole step: mutating, running, judging and writing."""
    fuzz(executor, "-n", "1")  # the imports
    start = cpu_seconds()
    steps: int = fuzz(executor, "-n", str(STEPS), "--seed", "1")["steps"]
    return (cpu_seconds() - start) / steps


def process_cost(executor: str) -> float:
    start = cpu_seconds()
    for _ in range(PROCESSES):
        subprocess.run([sys.executable, "-c", EXECUTORS[executor][1]], stdout=subprocess.DEVNULL, check=True)
    return (cpu_seconds() - start) / PROCESSES


def distinct_errors() -> list[int]:
    reports = (fuzz("httpcore", "-n", "1000", "--seed", str(seed)) for seed in range(STEERING_RUNS))
    return [len(report["findings"]) for report in reports]


def main() -> None:
    print(f"{'executor':>10} {'step µs':>8} {'process µs':>11} {'ratio':>6}")
    for executor in EXECUTORS:
        step, process = step_cost(executor), process_cost(executor)
        print(f"{executor:>10} {step * 1e6:>8.0f} {process * 1e6:>11,.0f} {process / step:>5.0f}x")
    print("distinct errors of httpcore, steered:      ", distinct_errors())
    with patch.dict(WEIGHTS, dict.fromkeys(WEIGHTS, 1)):
        print("distinct errors of httpcore, equal weights:", distinct_errors())


if __name__ == "__main__":
    main()
