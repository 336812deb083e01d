"""Fuzz any command, steered by the entropy of its inputs and outputs.

fuzzloom blackbox -i seeds -o out -c crashes -- CMD @@. The input file takes the place of @@; without @@, it
comes on standard input. Exits 77 if there is a new finding.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.blackbox.inputs.mutators import DEFAULT_MUTATORS, MUTATORS
from fuzzloom.blackbox.plugins import generators
from fuzzloom.blackbox.rerun import rerun
from fuzzloom.blackbox.session import fuzz
from fuzzloom.blackbox.settings import (
    COMMAND_SECONDS,
    FUNCTION_SECONDS,
    ITERATIONS,
    OBSERVERS,
    ORACLES,
    settings_of,
)
from fuzzloom.blackbox.target import executors
from fuzzloom.cli.arguments import count, duration, exit_codes, positive


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [-- CMD ... @@]"

    add = parser.add_argument_group("folders").add_argument
    add("-i", "--input", nargs="+", type=Path, default=[], metavar="PATH", help="seeds, which are only read")
    add("-o", "--output", type=Path, metavar="DIR", help="for the corpus, the report, the CSV and the plot")
    add("-c", "--crashes", type=Path, metavar="DIR", help="for the findings (default: findings/ in -o)")

    add = parser.add_argument_group("the target").add_argument
    add("--executor", metavar="NAME", help=", ".join(executors()))
    add("--executor-args", default="", metavar="WORDS", help="the executor's command or flags, as one string")
    add("--suffix", help="of the input file (default: that of most seeds)")
    seconds = f"{COMMAND_SECONDS}; {FUNCTION_SECONDS} for a Python executor"
    add("-t", "--timeout", type=duration, metavar="SECONDS", help=f"for one input (default: {seconds})")
    add("--rss-limit-mb", type=count, default=4096, metavar="MB", help="0 is none (default: %(default)s)")

    add = parser.add_argument_group("inputs").add_argument
    add("-m", "--mutators", nargs="+", default=DEFAULT_MUTATORS, metavar="NAME", help=", ".join(MUTATORS))
    add("-g", "--generators", nargs="+", default=[], metavar="NAME", help=", ".join(generators()))
    add("-sn", "--seedsno", type=count, default=200, metavar="N", help="seeds to generate (default: 200)")
    add("--seed", type=int, metavar="N", help="of the random choices (default: a new one)")

    add = parser.add_argument_group("findings").add_argument
    add("--observers", nargs="+", default=list(OBSERVERS)[-1:], metavar="NAME", help=", ".join(OBSERVERS))
    add("--oracles", nargs="+", default=list(ORACLES)[:1], metavar="NAME", help=", ".join(ORACLES))
    add("--ok-exit", nargs="+", action="extend", type=exit_codes, default=[], metavar="CODE", help="refusals")
    add("--ignore", action="append", default=[], metavar="REGEX", help="output that is noise")
    add("--lossless", action="store_true", help="two inputs with one output are a finding")

    add = parser.add_argument_group("the run").add_argument
    add("-n", "--iterations", type=count, metavar="N", help=f"mutated inputs (default: {ITERATIONS})")
    add("--time", type=duration, help="such as 10m; with it, -n has no default")
    add("-j", "--jobs", type=positive, default=1, metavar="N", help="commands to run at once")
    add("-r", "--replay", nargs="?", type=int, choices=(0, 1), const=1, help="1: run the saved inputs again")


def execute(args: Namespace) -> int:
    return (rerun if args.replay else fuzz)(settings_of(args))
