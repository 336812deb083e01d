"""Runs per CPU second under each kind of tracing, beside plain Atheris calling the same patterns."""

import argparse
import tempfile
from pathlib import Path

from bench.measure import SUITE, cpu_seconds, report_in

PLAIN = "-m", "bench.suite.plain"
COPIES = 10
AUTO_FACTOR = 5  # so that most of its runs come after the lean opening, and it pays for instrumenting


def rate(folder: Path, command: list[object], runs: int, corpus: str) -> float:
    """Start-up is left out. With no `runs`, the corpus is run as it is."""
    start = cpu_seconds(folder, *command, "-runs=0", tempfile.mkdtemp(dir=folder))
    total = cpu_seconds(folder, *command, f"-runs={runs}", "-seed=1", tempfile.mkdtemp(dir=folder), corpus)
    return (runs or len(list((folder / corpus).iterdir()))) / (total - start)


def compare(folder: Path, name: str, runs: int) -> None:
    harness, stored = SUITE / f"fuzz_{name}.py", SUITE.parent / "corpus" / name
    (folder / name).mkdir()
    for number, file in enumerate(list(stored.iterdir()) * COPIES):
        (folder / name / str(number)).symlink_to(file)
    plain = rate(folder, [*PLAIN, harness], runs, str(stored))
    print(f"{name}: plain Atheris {plain:,.0f} runs a CPU second")
    for trace in "full", "auto", "lean":
        length = runs * (AUTO_FACTOR if trace == "auto" else 1)
        ours = rate(folder, [harness, "--keep-going", f"--trace={trace}"], length, str(stored))
        lines = report_in(folder, name)["lines_reached"]
        print(f"  {trace}: {ours:,.0f}, {ours / plain:.1f}x; {lines} lines reached")
    lean = rate(folder, [harness, "--keep-going", "--trace=lean"], 0, name)
    print(f"  lean on identical inputs: {lean / rate(folder, [*PLAIN, harness], 0, name):.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5000)
    with tempfile.TemporaryDirectory() as scratch:
        for fuzzer in "parser", "serializer":
            compare(Path(scratch), fuzzer, parser.parse_args().runs)
