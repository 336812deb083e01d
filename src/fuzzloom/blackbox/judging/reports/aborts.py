"""The last words of C and C++ programs: failed assertions, uncaught exceptions and internal errors."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from fuzzloom.blackbox.judging.causes import message_cause
from fuzzloom.findings.identity.naming import described
from fuzzloom.findings.identity.report import ABORT, Report
from fuzzloom.findings.identity.wording import without_values

MARKS = (b"Assertion ", b"terminate called", b"terminating ", b"internal compiler error", b"UNREACHABLE")

_ASSERTIONS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"(?:^| )(?P<file>\S+):\d+: (?:(?P<function>.*): )?Assertion [`'](?P<claim>.*)' failed",  # glibc
        r"Assertion failed: (?P<claim>.*) \((?P<file>\S+): (?P<function>.*): \d+\)$",  # musl
        r"Assertion failed: \((?P<claim>.*)\), function (?P<function>.*), file (?P<file>.*), line",  # BSD
    )
]
_TERMINATE = re.compile(
    r"terminate called (?:after throwing an instance of '(.*)'(?:\n +what\(\): *(.*))?|without an active.*)"
    r"|terminating (?:with|due to) uncaught exception of type (\S+?)(?:: (.*))?$",
    re.MULTILINE,
)
_STANDARD = re.compile(r"\w+::\w|sto[a-z]+$")  # the library's messages start with the function's name
_INTERNAL = re.compile(r"(internal compiler error: |UNREACHABLE executed)(.*)")


def read(text: str, data: bytes) -> Iterator[Report]:
    for line in text.split("\n"):
        if "Assertion " in line and (
            found := next(filter(None, (p.search(line) for p in _ASSERTIONS)), None)
        ):
            function = (found["function"] or "").partition(" [with ")[0]
            where = f"{PurePath(found['file']).name}:{function}"
            quotes = ("Assertion", "failed", found["claim"], function)
            yield Report(described("assertion failed", where, found["claim"]), quotes, ABORT)
    for found in _TERMINATE.finditer(text):
        kind = found[1] or found[3] or "terminate called"
        what = found[2] or found[4] or ""
        message = without_values(what) if _STANDARD.match(what) else message_cause(what, data)
        yield Report(kind, (found[0].partition("\n")[0][:60],), ABORT, message=message)
    for found in _INTERNAL.finditer(text):
        yield Report(without_values(found[0]), (found[0][:40],), ABORT, needs_ending=True)
