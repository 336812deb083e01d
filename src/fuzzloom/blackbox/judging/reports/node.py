"""Exceptions that end a Node.js program: the root cause and the program's top frames."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from fuzzloom.blackbox.judging.causes import message_cause
from fuzzloom.findings.identity.naming import described, innermost, recursion, source_line
from fuzzloom.findings.identity.report import ANY_ERROR_EXIT, Report

MARKS = (b"    at ", b"\nNode.js v")

# Node.js shows the throwing line, with a caret under it, only if nothing caught the exception.
_UNCAUGHT = re.compile(r"^(\S.*):\d+\n(.*)\n[ \t]*\^*\n", re.MULTILINE)
_FOOTER = re.compile(r"^Node\.js v\d|^\(Use `node --trace-uncaught", re.MULTILINE)
_ERROR = re.compile(
    r"^(?: +\[cause\]: )?([A-Z]\w*(?: \[\w+\])?)(?:: (.*))?\n(?:(?!\s+at ).*\n){0,20}?((?: +at .*\n)+)",
    re.MULTILINE,
)
_FRAME = re.compile(
    r"at (?:async )?(?:(.*?) \()?(?:file://)?([^()\n]+):(\d{1,9}):(\d{1,9})\)?(?: \{)?$", re.MULTILINE
)
_MINIFIED = 200  # the length of a line


def read(text: str, data: bytes) -> Iterator[Report]:
    thrown = _UNCAUGHT.search(text)
    footer = _FOOTER.search(text)
    errors = [
        error for error in _ERROR.finditer(text, thrown.end() if thrown else 0) if _FRAME.search(error[3])
    ]
    if not errors:
        if thrown and footer:  # a value that is no Error has no stack
            cause = described("throw", PurePath(thrown[1]).name, thrown[2])
            yield Report(cause, (thrown[1], footer[0]), ANY_ERROR_EXIT)
        return
    kind, message, stack = errors[-1].groups("")
    frames = [frame for frame in _FRAME.findall(stack) if not frame[1].startswith(("node:", "internal/"))]
    names = [f"{PurePath(file).name}:{function or '<anonymous>'}" for function, file, _, _ in frames]
    if message.startswith("Maximum call stack"):
        cause = described(kind, recursion(names))
    else:
        source = source_line(frames[0][1], int(frames[0][2])) if frames else ""
        cause = described(
            kind, innermost(names), source if 0 < len(source) < _MINIFIED else message_cause(message, data)
        )
    quotes = (kind, *(f"{file}:{line}" for _, file, line, _ in _FRAME.findall(stack)[:1]))
    alone = errors[0].start() == 0 and text.rstrip("\n} ").endswith(stack.rstrip())
    yield Report(
        cause, quotes, ANY_ERROR_EXIT, needs_ending=not footer, caught=not (thrown or footer or alone)
    )
