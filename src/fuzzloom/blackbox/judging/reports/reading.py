"""All the reports in a run's output, but for those that only repeat its input."""

import re
from itertools import islice

from fuzzloom.blackbox.judging.causes import readable
from fuzzloom.blackbox.judging.noise import without_ignored
from fuzzloom.blackbox.judging.reports import aborts, go, java, node, python, rust
from fuzzloom.blackbox.outcome import Outcome
from fuzzloom.findings.identity import sanitizers
from fuzzloom.findings.identity.report import Report

_FORMATS = (sanitizers, aborts, rust, go, python, java, node)
_MAX_REPORTS = 1000  # of one format on one stream
_ESCAPES_AND_PUNCTUATION = re.compile(r"\\[nrt]|[^0-9A-Za-z]")


def reports_of(outcome: Outcome, data: bytes, ignore: tuple[str, ...]) -> list[Report]:
    first = _read((outcome.stdout, outcome.stderr), data, ignore)
    second = _read(outcome.with_stacks or (), data, ignore)
    return second if first and len(second) >= len(first) else first


def _read(streams: tuple[bytes, ...], data: bytes, ignore: tuple[str, ...]) -> list[Report]:
    reports: list[Report] = []
    for stream in streams:
        # Nearly every run prints no report, and should not pay for the search.
        if formats := [form for form in _FORMATS if any(mark in stream for mark in form.MARKS)]:
            text = readable(without_ignored(stream, ignore)) + "\n"
            reports += (report for form in formats for report in islice(form.read(text, data), _MAX_REPORTS))
    given = _letters(data.decode(errors="replace")) if reports else ""
    return [report for report in reports if not all(_letters(quote) in given for quote in report.quotes)]


def _letters(text: str) -> str:
    """An echo may be quoted, unescaped or spaced anew."""
    return _ESCAPES_AND_PUNCTUATION.sub("", text).lower()
