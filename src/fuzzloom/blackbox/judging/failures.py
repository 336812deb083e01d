"""The failures that one outcome shows."""

import re
import signal
from collections.abc import Iterator

from fuzzloom.blackbox.judging.causes import error_cause, readable, shortened
from fuzzloom.blackbox.judging.noise import denoised
from fuzzloom.blackbox.judging.reports.reading import reports_of
from fuzzloom.blackbox.outcome import PASSED_ON, Outcome
from fuzzloom.blackbox.target import Target
from fuzzloom.findings.identity.naming import described
from fuzzloom.findings.identity.report import Report
from fuzzloom.harness.failure import Failure, Kind

COULD_NOT_START = ("exit 126", "exit 127")
_SIGNAL_NAMES = {number.value: number.name for number in signal.Signals}
_REPORT_LINE = re.compile(r"^(?:\s.*|.*(?:: runtime error: |: note: |Sanitizer).*)$", re.MULTILINE)


def ending_of(outcome: Outcome) -> str:
    if outcome.limit:
        return "hang" if outcome.limit == "timeout" else "out of memory"
    return _signal_name(-outcome.code) if outcome.code < 0 else f"exit {outcome.code}"


def _signal_name(number: int) -> str:
    return _SIGNAL_NAMES.get(number, f"signal {number}")


def failures_of(target: Target, data: bytes, outcome: Outcome) -> list[Failure]:
    """One for each distinct report that the run printed, and one for an ending that none of them explains."""
    found = dict.fromkeys(
        (kind, headline, shortened(cause)) for kind, headline, cause in _judge(target, data, outcome)
    )
    if not found:
        return []
    streams = {"stdout": outcome.stdout, "stderr": outcome.stderr}
    evidence = {name: as_text(content) for name, content in streams.items() if content}
    return [
        Failure(*identity, part=target.name, pattern=target.name, evidence=evidence) for identity in found
    ]


def _judge(target: Target, data: bytes, outcome: Outcome) -> Iterator[tuple[Kind, str, str]]:
    kind: Kind = outcome.limit or ("crash" if outcome.code < 0 else "exception")
    ending = ending_of(outcome)
    if kind == "exception" and outcome.code in PASSED_ON:
        kind, ending = "crash", _signal_name(PASSED_ON[outcome.code])
    reports = reports_of(outcome, data, target.ignore)
    explained = False
    for report in reports:
        ends_it = bool(re.fullmatch(report.endings, ending))
        if report.caught or (report.needs_ending and not ends_it):
            continue
        explained |= ends_it
        # How a run goes on after a report depends on the input, so that is no part of its identity.
        if report.sanitizer:
            named = ends_it and not report.recoverable
            yield "crash", ending_of(outcome) if named else "sanitizer report", report.cause
        elif ends_it:
            yield kind, ending, _with_place(report, outcome)
        else:
            yield "exception", "uncaught error", report.cause
    refused = outcome.code == 0 or outcome.code in target.ok_exit
    if explained or (refused and not outcome.limit):
        return
    if kind != "exception":
        yield kind, ending, as_text(denoised(outcome.place.encode(errors="replace"), target.ignore))
    elif caught := [report for report in reports if report.caught]:
        yield kind, ending, caught[-1].cause
    else:
        yield kind, ending, error_cause(_own_words(outcome, reports, target), data)


def _with_place(report: Report, outcome: Outcome) -> str:
    if report.message is None:
        return report.cause
    has_source = ": " in outcome.place
    return described(report.cause, outcome.place.partition(" in ")[2], "" if has_source else report.message)


def _own_words(outcome: Outcome, reports: list[Report], target: Target) -> str:
    """What the program said, without the reports that are findings of their own."""
    texts = (readable(denoised(stream, target.ignore)) for stream in (outcome.stderr, outcome.stdout))
    if reports:
        texts = (_REPORT_LINE.sub("", text).strip("\n") for text in texts)
    return next(filter(None, texts), "")


def as_text(output: bytes) -> str:
    return output.decode(errors="backslashreplace")
