"""A campaign's result for CI: JUnit XML and Markdown. Fuzzed text stays text in both."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fuzzloom.files import ensure_writable, refuse_foreign, write_atomically
from fuzzloom.reports.account import Account, OpenFinding
from fuzzloom.reports.page import render_page
from fuzzloom.terminal import one_line, printable

# GitHub drops a job summary of over 1 MiB.
_FINDINGS_IN_MARKDOWN = 30


def write_reports(accounts: list[Account], page: Path, junit: Path, markdown: Path) -> None:
    texts = {page: render_page(accounts), junit: render_junit(accounts), markdown: render_markdown(accounts)}
    for file, mark in (page, b"<title>fuzzloom:"), (junit, b'name="fuzzloom"'), (markdown, b"# fuzzloom:"):
        refuse_foreign(file, mark)
    for file, text in texts.items():
        ensure_writable(file.parent)
        write_atomically(file, text.encode())


def _details(finding: OpenFinding) -> str:
    return printable("\n".join([*finding.evidence, "", *finding.commands]))


def render_junit(accounts: list[Account]) -> str:
    """One suite a fuzzer: a test for its run, a failure for each new finding, a skip for each known one.

    A finding that is fixed is a test that passes.
    """
    suites = Element("testsuites", name="fuzzloom")
    for account in accounts:
        name, seconds = one_line(account.name), f"{account.total('seconds'):.3f}"
        suite = SubElement(suites, "testsuite", name=name, time=seconds)
        run = SubElement(suite, "testcase", classname=name, name="run", time=seconds)
        if account.errors:
            SubElement(run, "error", message=one_line(account.errors[0])).text = printable(
                "\n".join(account.errors)
            )
        if warnings := account.listed("warnings"):
            SubElement(run, "system-err").text = printable("\n".join(warnings))
        for signature in account.listed("fixed"):
            SubElement(suite, "testcase", classname=name, name=one_line(signature))
        for signature, finding in account.ranked:
            case = SubElement(suite, "testcase", classname=name, name=signature)
            message = one_line(finding.message, 1000)
            SubElement(case, "failure", message=message, type=finding.kind).text = _details(finding)
        for known in account.known:
            case = SubElement(suite, "testcase", classname=name, name=one_line(known.signature))
            SubElement(case, "skipped", message="a known finding")
    for element in (suites, *suites):
        tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        element.attrib |= {count: str(len(element.findall(f".//{tag}"))) for count, tag in tags.items()}
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, "unicode")}\n'


def render_markdown(accounts: list[Account]) -> str:
    return "\n".join(_markdown_lines(accounts)) + "\n"


def _markdown_lines(accounts: list[Account]) -> Iterator[str]:
    new = [(account, *item) for account in accounts for item in account.ranked]
    broken = sum(bool(account.errors) for account in accounts)
    yield f"# fuzzloom: {len(new)} new findings" + (f", {broken} fuzzers with errors" if broken else "")
    yield "\n| fuzzer | status | seconds | runs | new | known | fixed |\n|---|---|--:|--:|--:|--:|--:|"
    for account in accounts:
        numbers = account.total("seconds"), account.total("iterations"), len(account.new), len(account.known)
        cells = [_cell(account.name), account.status]
        yield f"| {' | '.join([*cells, *(f'{n:,.0f}' for n in numbers)])} | {len(account.listed('fixed'))} |"
    for account, signature, finding in islice(new, _FINDINGS_IN_MARKDOWN):
        flaky = " (flaky)" if finding.flaky else ""
        yield f"\n## {_cell(account.name)}: {_cell(signature)}{flaky}\n"
        yield _block(f"{one_line(finding.message, 1000)}\n\n{_details(finding)}")
    if len(new) > _FINDINGS_IN_MARKDOWN:
        yield f"\n{len(new) - _FINDINGS_IN_MARKDOWN} more findings are on the HTML page."
    for account in accounts:
        notes = [f"error: {text}" for text in account.errors]
        notes += [
            f"{word}: {text}"
            for word, key in (("warning", "warnings"), ("fixed", "fixed"))
            for text in account.listed(key)
        ]
        if notes:
            yield f"\n## {_cell(account.name)}\n\n" + _block("\n".join(one_line(note, 500) for note in notes))


def _cell(text: str) -> str:
    return re.sub(r"[^\w -]", lambda found: f"&#{ord(found[0])};", one_line(text))


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}diff\n{text}\n{fence}"
