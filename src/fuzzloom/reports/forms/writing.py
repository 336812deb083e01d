"""Writing the three files together, so that they agree."""

from pathlib import Path

from fuzzloom.files import ensure_writable, refuse_foreign, write_atomically
from fuzzloom.reports.forms.junit import render_junit
from fuzzloom.reports.forms.markdown import render_markdown
from fuzzloom.reports.forms.page import render_page
from fuzzloom.reports.forms.results import FuzzerResult


def write_reports(results: list[FuzzerResult], page: Path, junit: Path, markdown: Path) -> None:
    texts = {
        page: render_page(results, page.parent),
        junit: render_junit(results),
        markdown: render_markdown(results),
    }
    for file, mark in (page, b"<title>fuzzloom:"), (junit, b'name="fuzzloom"'), (markdown, b"# fuzzloom:"):
        refuse_foreign(file, mark)
    for file, text in texts.items():
        ensure_writable(file.parent)
        write_atomically(file, text.encode())
