"""Mark findings as known: they are copied to known/NAME/, and from then on are counted and stop nothing."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.campaign.discovery import one_harness
from fuzzloom.findings.display import shell_path
from fuzzloom.findings.known import accept
from fuzzloom.findings.replay import only_findings
from fuzzloom.findings.trust import layout_for
from fuzzloom.terminal import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a finding, or a folder of them")
    add("--reason", required=True, help="why it is the target's bug: the spec or the doc that it breaks")
    add("--harness", metavar="NAME|PATH", help="the harness whose project should hold it")


def execute(args: Namespace) -> int:
    harness = one_harness(args.harness)
    for finding in only_findings(args.paths):
        layout = layout_for(finding, harness)
        print(printable(f"accepted: {shell_path(accept(finding, layout.known[-1], args.reason))}"))
    return 0
