"""Check Python, Atheris, the targets and the output folder, and say how to fix each."""

from argparse import Namespace

from fuzzloom.cli.arguments import add_fuzzers
from fuzzloom.errors import EXIT_ERROR
from fuzzloom.project.doctor import examine
from fuzzloom.terminal import one_line

configure = add_fuzzers


def execute(args: Namespace) -> int:
    code = 0
    for check in examine(args.fuzzers):
        print(
            f"{'PROBLEM' if check.remedy else 'ok':8}{one_line(check.subject)}: {one_line(check.found, 500)}",
            flush=True,
        )
        if check.remedy:
            print(f"{'':8}to mend it: {check.remedy}")
            code = EXIT_ERROR
    return code
