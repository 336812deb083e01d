"""List the fuzzers, with their patterns and weights."""

import json
from argparse import ArgumentParser, Namespace

from fuzzloom.cli.arguments import add_fuzzers
from fuzzloom.errors import EXIT_ERROR
from fuzzloom.project.discovery import describe, harness_paths
from fuzzloom.terminal import one_line, say


def configure(parser: ArgumentParser) -> None:
    add_fuzzers(parser)
    parser.add_argument("--json", action="store_true", help="print {fuzzer: {pattern: weight}}")


def execute(args: Namespace) -> int:
    entries = describe(harness_paths(args.fuzzers))
    listed = {entry.name: entry.weights for entry in entries if not entry.error}
    if args.json:
        print(json.dumps(listed, indent=2))
    else:
        for name, weights in listed.items():
            print(name, *(f"{weight:>8g}  {pattern}" for pattern, weight in weights.items()), sep="\n")
    for entry in entries:
        if entry.error:
            say(f"fuzzloom: {entry.name}: {entry.error}")
        for caution in entry.cautions:
            say(f"fuzzloom: {entry.name}: {one_line(caution, 500)}")
    return EXIT_ERROR if any(entry.error for entry in entries) else 0
