"""Build targets for OSS-Fuzz and ClusterFuzzLite.

$SANITIZER is followed as OSS-Fuzz sets it: address, undefined or coverage.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.cli.arguments import add_fuzzers
from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.harness.layout import short_name
from fuzzloom.project.discovery import harness_paths, usable
from fuzzloom.project.ossfuzz.target import build, kind_of_build
from fuzzloom.terminal import printable, say


def configure(parser: ArgumentParser) -> None:
    add_fuzzers(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="OSS-Fuzz's $OUT")


def execute(args: Namespace) -> int:
    code, kind, built = 0, kind_of_build(), list[Path]()
    for path in harness_paths(args.fuzzers):
        try:
            built.append(build(usable(path), args.output, kind, built))
            print(printable(f"built {built[-1]}"), flush=True)
        except FuzzloomError as error:
            say(f"fuzzloom: {short_name(path)}: {error}")
            code = EXIT_ERROR
    return code
