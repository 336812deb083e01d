"""What the kit costs beside bare Atheris: for each run, at start-up, and in memory."""

import tempfile
from pathlib import Path

from bench.measure import SUITE, cpu_seconds, report_in, write_harness

BARE = """
import sys, atheris

@atheris.instrument_func
def test_one(data):
    pass

atheris.Setup(sys.argv, test_one)
atheris.Fuzz()
"""
FEW, MANY = 100_000, 1_000_000
PARSER_RUNS = 20_000


def main(folder: Path) -> None:
    (folder / "bare.py").write_text(BARE)
    harness = write_harness(folder, "pass")
    bare_few, bare_many = (cpu_seconds(folder, "bare.py", f"-runs={runs}") for runs in (FEW, 5 * MANY))
    bare = (bare_many - bare_few) / (5 * MANY - FEW)
    seconds, rss = [], []
    for runs in FEW, MANY:
        seconds.append(cpu_seconds(folder, harness, f"-runs={runs}"))
        rss.append(report_in(folder, "bench")["memory"]["peak_mb"])
    added = (seconds[1] - seconds[0]) / (MANY - FEW) - bare
    print(
        f"empty harness: bare Atheris {bare * 1e6:.2f} us a run;"
        f" the kit adds {added * 1e6:.2f} us, {added / bare:.1f}x"
    )
    print(f"peak RSS: {rss[0]} MB after {FEW:,} runs, {rss[1]} MB after {MANY:,}")

    (folder / "empty").mkdir()
    starts = {
        path.stem: cpu_seconds(folder, path, "-runs=0", "--keep-going", "empty")
        for path in sorted(SUITE.glob("fuzz_*.py"))
        if "replay" not in path.stem
    }
    slowest = max(starts, key=starts.__getitem__)
    print(
        f"start-up, CPU s: fuzz_parser {starts['fuzz_parser']:.1f};"
        f" the slowest, {slowest}, {starts[slowest]:.1f}"
    )

    total = cpu_seconds(folder, SUITE / "fuzz_parser.py", f"-runs={PARSER_RUNS}", "-seed=1", "--keep-going")
    each = (total - starts["fuzz_parser"]) / PARSER_RUNS
    print(f"fuzz_parser: {each * 1e6:.0f} us a run, of which the kit's cost above is {added / each:.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
