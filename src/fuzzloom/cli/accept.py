"""Mark findings as known: they are copied to known/NAME/, and from then on are counted and stop nothing."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.known import accept, update_baseline
from fuzzloom.findings.display import shell_path
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import Finding, only_findings, read_finding
from fuzzloom.findings.trust import layout_for
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.project.discovery import one_harness
from fuzzloom.terminal import printable, say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a finding, or a folder of them")
    add("--reason", required=True, help="why it is the target's bug: the spec or the doc that it breaks")
    add("--harness", metavar="NAME|PATH", help="the harness whose project should hold it")


def execute(args: Namespace) -> int:
    harness = one_harness(args.harness)
    accepted: dict[Path, list[Finding]] = {}
    for finding in only_findings(args.paths):
        layout = layout_for(finding, harness)
        folder = accept(finding, layout, args.reason)
        print(printable(f"accepted: {shell_path(folder)}"))
        if "command" not in finding.meta:
            accepted.setdefault(layout.harness, []).append(read_finding(folder))
    for path, findings in accepted.items():
        try:
            list(InterpreterTask(path, Interpreter.strict(), update_baseline, findings))
        except FuzzloomError as error:
            say(f"fuzzloom: warning: the next run, and not this command, will note which seeds pass: {error}")
    return 0
