"""The cost of tracing, beside plain Atheris and untraced Python: runs on identical inputs, and start-up."""

import argparse
import compileall
import math
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean

from bench.contest import chosen, option_parser, print_table, project, run_all, write_peer
from bench.measure import ROOT, cpu_seconds, installed, uv, write_harness
from bench.parsers.cases import Parser, all_parsers

UNTRACED = "untraced"
FEW_COPIES, TRIAL_COPIES = 10, 200
MODULES, FUNCTIONS = 200, 50  # of ten lines each

# The file grows by a byte for each run, which shows that a contender has left no input out.
TALLY = """
tally, uncounted = open("tally", "ab", buffering=0), work

def work(data):
    uncounted(data)
    tally.write(b".")
"""
PLAIN_PYTHON = """
import os, sys, target
for file in os.scandir(sys.argv[-1]):
    with open(file, "rb") as stream: target.work(stream.read())
"""
FUNCTION = """
def read_{n}(text, limit={n}):
    total = 0
    for piece in text.split(","):
        if piece.startswith("{module}-{n}") and len(piece) > limit:
            total += sum(ord(each) for each in piece if each != " ")
        elif piece in ("a{n}", "b{module}"):
            total -= 1 if total else 2
    return total

"""
FLUENT = Parser(
    name="fluent",
    package="ftllexengine",
    source="from ftllexengine import parse_ftl, serialize_ftl\n"
    "def parse(text): parse_ftl(serialize_ftl(parse_ftl(text)))",
    seeds=[file.read_text("utf-8") for file in sorted((ROOT / "seeds" / "parser").glob("*.ftl"))],
)
LARGE = Parser(
    name="large",
    package="large",
    source="import large\ndef parse(text): large.part_0.read_0(text), large.part_1.read_1(text)",
    seeds=["a0,b1"],
)


def run_inputs(parser: Parser, contender: str, inputs: Path, settings: dict[str, str]) -> float:
    """CPU seconds to start and run a corpus. As a folder, since a fuzzer need not trace a list of files."""
    folder, module = inputs.parent, parser.module + TALLY
    if contender == "fuzzloom":
        harness = write_harness(folder, "target.work(case.data)", module, parser.package)
    else:
        harness = write_peer(folder, "target.work(data)", module, parser.package)
    if contender == UNTRACED:
        harness.write_text(PLAIN_PYTHON)
    (tally := folder / "tally").write_bytes(b"")
    count = len(list(inputs.iterdir()))
    seconds = cpu_seconds(folder, harness, "-runs=0", "-seed=1", inputs, settings=settings)
    if tally.stat().st_size < count:
        ending = (folder / "log").read_text(errors="replace")[-2000:]
        sys.exit(f"{contender} ran {tally.stat().st_size} of {count} inputs of {parser.name}:\n{ending}")
    return seconds


def first_start(parser: Parser, contender: str, copies: int, repeats: int) -> float:
    """The least of several times, since other work on the machine can only add to one."""
    times = []
    for _ in range(repeats):
        with project(installed(parser.requirements) if parser.requirements else ROOT) as (folder, settings):
            times.append(
                run_inputs(parser, contender, parser.write_seeds(folder / "inputs", copies), settings)
            )
    return min(times)


def seconds_for(parser: Parser, contender: str, copies: int, repeats: int = 1) -> float:
    """Start-up is taken out, with all that is done once for each new input."""
    few = first_start(parser, contender, FEW_COPIES, repeats)
    seconds = first_start(parser, contender, FEW_COPIES + copies, repeats) - few
    return seconds if seconds > 0 else math.nan  # lost in the noise of start-up: raise --seconds


def copies_for(parser: Parser, seconds: float) -> int:
    """How many copies of the seeds keep untraced Python busy for so long."""
    copies = TRIAL_COPIES
    while not (taken := seconds_for(parser, UNTRACED, copies)) > 0.1:
        copies *= 2
    return math.ceil(copies * seconds / taken)


def print_rates(title: str, rates: dict[str, dict[str, float]], columns: Sequence[str]) -> None:
    if len(rates) > 1:
        rates["Geometric mean"] = {c: geometric_mean(each[c] for each in rates.values()) for c in columns}
    peers = [each for each in columns if each != "fuzzloom" and "fuzzloom" in columns]
    rows = [
        [name, *(f"{rate[c]:,.0f}" for c in columns), *(f"{rate['fuzzloom'] / rate[p]:.2f}x" for p in peers)]
        for name, rate in rates.items()
    ]
    if rows:
        print_table([title, *columns, *(f"fuzzloom / {peer}" for peer in peers)], rows)


def compare_runs(parsers: Sequence[Parser], options: argparse.Namespace) -> None:
    columns = [*options.contenders, UNTRACED]

    def rates(parser: Parser) -> dict[str, float]:
        copies = copies_for(parser, options.seconds)
        measure = first_start if parser is FLUENT else seconds_for
        return {
            each: copies * len(parser.seeds) / measure(parser, each, copies, options.repeats)
            for each in columns
        }

    results = run_all(rates, parsers, options.jobs)
    for title, group in {
        "Runs a CPU second": {p.name: rate for p, rate in results if not p.held_out and p is not FLUENT},
        "Held out": {p.name: rate for p, rate in results if p.held_out},
        "Round trips a CPU second, start-up included": {p.name: rate for p, rate in results if p is FLUENT},
    }.items():
        print_rates(title, group, columns)


def write_large(package: Path) -> None:
    package.mkdir()
    (package / "__init__.py").write_text("".join(f"from . import part_{m}\n" for m in range(MODULES)))
    for module in range(MODULES):
        functions = (FUNCTION.format(module=module, n=n) for n in range(FUNCTIONS))
        (package / f"part_{module}.py").write_text("".join(functions))
    compileall.compile_dir(package, quiet=2)


def compare_starts(contenders: Sequence[str]) -> None:
    rows = []
    for contender in *contenders, UNTRACED:
        with project() as (folder, settings):
            write_large(folder / LARGE.package)
            corpora = [LARGE.write_seeds(folder / name, FEW_COPIES) for name in ("first", "second")]
            rows.append([contender, *(f"{run_inputs(LARGE, contender, c, settings):.2f} s" for c in corpora)])
    lines = MODULES * FUNCTIONS * FUNCTION.count("\n")
    print_table([f"A package of {lines:,} lines", "First start", "Second start"], rows)


def restart_under(python: str) -> None:
    """In an environment like that of `make test-3.11`."""
    folder = ROOT / ".tools" / f"py{python.replace('.', '')}"
    subprocess.run([uv(), "venv", "--quiet", "--allow-existing", "--python", python, folder], check=True)
    wanted = ["--editable", str(ROOT), *["atheris==3.0.0"] * (python == "3.11")]
    subprocess.run(
        [uv(), "pip", "install", "--quiet", "--python", folder, "--compile-bytecode", *wanted], check=True
    )
    executable = str(folder / "bin" / "python")
    os.execv(executable, [executable, "-m", "bench.tracing", *sys.argv[1:]])


def main() -> None:
    running = "{}.{}".format(*sys.version_info)
    arguments = option_parser("tracing", __doc__, seconds=2)
    arguments.epilog = "There are as many inputs as untraced Python runs in --seconds."
    arguments.add_argument("--python", choices=("3.11", "3.12", "3.13", "3.14"), default=running)
    arguments.add_argument("--repeats", type=int, default=2, help="the least time counts (default: 2)")
    options = arguments.parse_args()
    if options.python != running:
        restart_under(options.python)
    fluent = [FLUENT] if find_spec(FLUENT.package) else []  # it needs Python 3.13
    subjects = chosen([*all_parsers(), *fluent, LARGE], options)
    print(f"Python {running}\n", flush=True)
    compare_runs([each for each in subjects if each is not LARGE], options)
    if LARGE in subjects:
        compare_starts(options.contenders)


if __name__ == "__main__":
    main()
