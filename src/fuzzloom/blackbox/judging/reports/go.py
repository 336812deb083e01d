"""Go panics and fatal errors."""

import re
from collections.abc import Iterator

from fuzzloom.blackbox.judging.causes import message_cause
from fuzzloom.findings.identity.naming import described, innermost, recursion, source_line
from fuzzloom.findings.identity.report import ABORT, Report, sections
from fuzzloom.findings.identity.wording import without_values

MARKS = (b"panic: ", b"fatal error: ")

_START = re.compile(r"^(panic|fatal error): (.*)", re.MULTILINE)
_GOROUTINE = re.compile(r"^goroutine \d+ .*:\n((?:.+\n)*)", re.MULTILINE)
_FRAME = re.compile(r"^(\S+)\(.*\)\n(?:\s+(.*?):(\d{1,9}))?", re.MULTILINE)
_RUNTIME = re.compile(r"panic$|(?:runtime|internal|sync|syscall|time|log|reflect)[./]")


def _frames(stack: str) -> list[tuple[str, str, str]]:
    return [frame for frame in _FRAME.findall(stack) if not _RUNTIME.match(frame[0])]


def functions(stack: str) -> list[str]:
    return [function for function, _, _ in _frames(stack)]


def read(text: str, data: bytes) -> Iterator[Report]:
    for start, body in sections(_START, text):
        kind, message = start[1], start[2].partition(" [recovered")[0]
        # Compilers say "fatal error:" too, and any program may say "panic:".
        if not (stacks := _GOROUTINE.findall(body)) and not message.startswith("runtime error: "):
            continue
        # A panic that a deferred function passed on started below the last call of panic().
        stack = next((stack.rpartition("\npanic(")[2] for stack in stacks if _frames(stack)), "")
        frames, names = _frames(stack), functions(stack)
        source = source_line(frames[0][1], int(frames[0][2] or 0)) if frames else ""
        if kind != "panic" or message.startswith(("runtime error: ", "interface conversion")):
            what = without_values(re.split(r" \[|(?<=conversion):", message)[0])
        else:
            what = "" if source else message_cause(message, data)
        if message == "stack overflow":
            cause = described(message, recursion(names))
        else:
            cause = described(kind, innermost(names), ": ".join(filter(None, (what, source))))
        yield Report(cause, (start[0][:30], *names[:1]), ABORT, needs_ending=not stacks)
