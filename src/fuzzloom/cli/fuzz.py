"""Run one fuzzer with libFuzzer's flags, as `python FILE` runs a harness of ours.

FILE may also be a plain Atheris harness, or a test file with @given tests.
Add --help after it for the options.
"""

from argparse import REMAINDER, ArgumentParser, Namespace

from fuzzloom.adapters.loading import load_harness
from fuzzloom.api import fuzz
from fuzzloom.harness.script import restart_with_fixed_settings
from fuzzloom.project.discovery import one_harness, usable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("fuzzer", metavar="NAME|FILE")
    parser.add_argument(
        "arguments", nargs=REMAINDER, help="options, libFuzzer's flags, and folders or inputs"
    )


def execute(args: Namespace) -> int:
    restart_with_fixed_settings()
    path = one_harness(args.fuzzer)
    assert path is not None
    fuzz(load_harness(usable(path)), args.arguments)
