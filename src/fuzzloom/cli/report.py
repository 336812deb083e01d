"""Write the HTML page, JUnit XML and a Markdown summary, from one output folder or from several shards."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.findings.display import shell_path
from fuzzloom.harness.layout import output_root
from fuzzloom.project.outputs import read_results
from fuzzloom.reports.forms.results import counted, headline
from fuzzloom.reports.forms.writing import write_reports
from fuzzloom.terminal import printable, say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="*", type=Path, metavar="DIR", help="output folders (default: the current one)")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="PATH",
        help="an .html file, or a folder (default: the output folder)",
    )
    add("--junit", type=Path, metavar="FILE", help="default: junit.xml beside the page")
    add("--markdown", type=Path, metavar="FILE", help="default: summary.md beside the page")


def execute(args: Namespace) -> int:
    results = read_results(args.folders or [output_root()])
    output = args.output or output_root()
    page = output if output.suffix in (".html", ".htm") else output / "report.html"
    # Beside a page that the user has named, the plain names might be files of theirs.
    prefix = f"{page.stem}." if page == output else ""
    files = (
        page,
        args.junit or page.with_name(f"{prefix}junit.xml"),
        args.markdown or page.with_name(f"{prefix}summary.md"),
    )
    write_reports(results, *files)
    for problem in (text for result in results for text in result.read_errors + result.read_warnings):
        say(f"fuzzloom: warning: {problem}")
    print(f"{headline(results)}, in {counted(len(results), 'fuzzer')}")
    print(*(printable(shell_path(file)) for file in files), sep="\n")
    return 0
