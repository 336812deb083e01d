"""Java stack traces: the root cause and the program's top frames."""

import re
from collections.abc import Iterator

from fuzzloom.blackbox.judging.causes import message_cause
from fuzzloom.findings.identity.naming import described, innermost, recursion
from fuzzloom.findings.identity.report import ANY_ERROR_EXIT, Report, sections

MARKS = (b"\tat ", b'Exception in thread "')

_TYPE = r"(?P<type>[\w$]+(?:\.[\w$]+)*)(?:: (?P<message>.*))?$"
_START = re.compile(
    rf'(?:Exception in thread "(?P<thread>.*?)" |^(?=[\w$.]+(?:Exception|Error)\b)){_TYPE}', re.MULTILINE
)
_CAUSE = re.compile(rf"^Caused by: {_TYPE}", re.MULTILINE)
_FRAME = re.compile(r"^(?:\t| {2,8})at (?:\S*/)?([\w$.<>]+)\(", re.MULTILINE)
_RUNTIME = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "scala.")
# The virtual machine words their messages, and leaves them out once the code is hot.
_IMPLICIT = re.compile(
    r"java\.lang\.(?:NullPointer|\w*IndexOutOfBounds|ClassCast|Arithmetic|NegativeArraySize)"
)


def functions(stack: str) -> list[str]:
    # Lambdas and anonymous classes are numbered in the order of the source.
    return [re.sub(r"\$\d+", "", name) for name in _FRAME.findall(stack) if not name.startswith(_RUNTIME)]


def read(text: str, data: bytes) -> Iterator[Report]:
    for start, body in sections(_START, text):
        if not start["thread"] and not _FRAME.search(body):
            continue
        root, stack = [(start, body), *sections(_CAUSE, body)][-1]
        # A cause leaves out the frames that it shares with what wraps it.
        kind, names = root["type"], functions(stack) or functions(body)
        top = _FRAME.search(stack)
        own_message = not _IMPLICIT.match(kind) and not (top and top[1].startswith(_RUNTIME))
        message = message_cause(root["message"] or "", data) if own_message else ""
        where = recursion(names) if kind.endswith("StackOverflowError") else innermost(names)
        quotes = (start[0].partition(": ")[0], *names[:1])
        endings = ANY_ERROR_EXIT if start["thread"] == "main" else ""
        yield Report(described(kind, where, message), quotes, endings, caught=not start["thread"])
