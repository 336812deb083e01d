"""Write a finding as a pytest file, for a regression test or a report upstream.

Where it can, the file holds the pattern and its values, and needs only the library under test.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.cli.arguments import add_limits, limits_in
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable, refuse_foreign, write_atomically
from fuzzloom.findings.display import shell_path
from fuzzloom.findings.export.writer import MARK, exported
from fuzzloom.findings.folder import only_findings
from fuzzloom.findings.trust import harness_for
from fuzzloom.project.discovery import one_harness
from fuzzloom.terminal import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("finding", type=Path, metavar="FINDING", help="the folder of one finding")
    add("-o", "--output", type=Path, metavar="FILE", help="such as test_bug.py (default: standard output)")
    add("--harness", metavar="NAME|PATH", help="the harness to run, in place of the one that meta.json names")
    add_limits(parser)


def execute(args: Namespace) -> int:
    finding, *others = only_findings([args.finding])
    if others:
        raise FuzzloomError(
            f"{args.finding} holds {len(others) + 1} findings: name one, such as {shell_path(finding.folder)}"
        )
    if "command" in finding.meta:
        raise FuzzloomError("a finding of `fuzzloom blackbox` has no pattern to export: use its file `input`")
    harness = one_harness(args.harness) or harness_for(finding)
    if (file := args.output) is None:
        sys.stdout.buffer.write(exported(finding, harness, Path("test.py"), limits_in(args)).encode())
        return 0
    if file.is_dir():
        raise FuzzloomError(f"{file} is a folder: name a file, such as {file / 'test_bug.py'}")
    refuse_foreign(file, MARK.encode())
    ensure_writable(file.parent)  # first, since the test finds its library by way of this folder
    write_atomically(file, exported(finding, harness, file, limits_in(args)).encode())
    print(printable(f"pytest {shell_path(file)}"))
    return 0
