"""Check Python, Atheris, the targets, their C extensions and the output folder, and say how to fix each."""

from argparse import ArgumentParser, Namespace

from fuzzloom.cli.arguments import add_fuzzers, add_sanitizer
from fuzzloom.errors import EXIT_ERROR
from fuzzloom.project.doctor import examine
from fuzzloom.terminal import one_line


def configure(parser: ArgumentParser) -> None:
    add_fuzzers(parser)
    add_sanitizer(parser, "check that the targets' native code can be fuzzed with ASan or UBSan")


def execute(args: Namespace) -> int:
    code = 0
    for check in examine(args.fuzzers):
        print(
            f"{'PROBLEM' if check.remedy else 'ok':8}{one_line(check.subject)}: {one_line(check.found, 500)}",
            flush=True,
        )
        if check.remedy:
            print(f"{'':8}to fix it: {check.remedy}")
            code = EXIT_ERROR
    return code
