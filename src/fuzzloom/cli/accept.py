"""Mark findings as known: they are copied to known/NAME/, and from then on are counted and stop nothing.

Give a known finding again to change what is said of it. What you leave out stays as it is.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.bugs import Labels
from fuzzloom.findings.accepted.known import accept, labels_for, update_baseline
from fuzzloom.findings.display import shell_path
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import Finding, Verdict, only_findings, read_finding
from fuzzloom.findings.trust import layout_for
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.project.discovery import one_harness
from fuzzloom.terminal import printable, say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a finding, or a folder of them")
    add("--reason", metavar="TEXT", help="the spec or the doc that the target breaks; a new bug needs one")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--verdict", choices=get_args(Verdict), help="a serious bug, a minor one, or intended behaviour")
    either(
        "--symptom-of", metavar="BUG", help="the known finding with the same cause, whose verdict it shares"
    )
    add("--upstream", metavar="URL", help="the report or the fix in the target's own project")
    add("--upstream-state", metavar="TEXT", help="how it stands there, such as 'fixed in 2.1'")
    add("--harness", metavar="NAME|PATH", help="the harness whose project should hold it")


def execute(args: Namespace) -> int:
    harness = one_harness(args.harness)
    accepted: dict[Path, list[Finding]] = {}
    given = Labels(args.reason, args.verdict, args.upstream, args.upstream_state, args.symptom_of)
    placed = [(finding, layout_for(finding, harness)) for finding in only_findings(args.paths)]
    for finding, layout, labels in [(*each, labels_for(*each, given)) for each in placed]:
        was_known = any(finding.folder.resolve().parent == root.resolve() for root in layout.known)
        folder = accept(finding, layout, labels)
        print(printable(f"accepted: {shell_path(folder)}"))
        # New words on a known finding must not excuse a seed that has begun to fail since.
        if "command" not in finding.meta and not was_known:
            accepted.setdefault(layout.harness, []).append(read_finding(folder))
    for path, findings in accepted.items():
        try:
            list(InterpreterTask(path, Interpreter.strict(), update_baseline, findings))
        except FuzzloomError as error:
            say(f"fuzzloom: warning: the next run, and not this command, will note which seeds pass: {error}")
    return 0
