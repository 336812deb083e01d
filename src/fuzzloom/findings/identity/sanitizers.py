"""Reports of AddressSanitizer and its kin: the kind of error and the program's top frames."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from fuzzloom.findings.identity.naming import described, innermost, is_runtime, recursion, source_line
from fuzzloom.findings.identity.report import Report, sections
from fuzzloom.findings.identity.wording import without_values

MARKS = (b"Sanitizer", b"runtime error: ")

_START = re.compile(
    r"(?:ERROR|WARNING): (?P<tool>\w+Sanitizer): (?P<kind>.*)"
    r"|^(?P<file>.*?)(?P<quote>(?::(?P<line>\d{1,9})(?::\d+)?|\+0x\w+\)|<unknown>): runtime error: )"
    r"(?P<what>.*)"
    r"|SUMMARY: (?P<summing>\w+Sanitizer): (?P<summary>.*)",
    re.MULTILINE,
)
_STACK = re.compile(r"(?:^ *#\d+ .*\n)+", re.MULTILINE)
_FRAME = re.compile(r"#\d+ (?:0x\w+ )?(?:in )? *(.*)")
_POSITION = re.compile(r"(?:^| )(/.+?|\S+?):(\d{1,9})(?::\d+)?(?= |$)")
_MODULE = re.compile(r" ?\((/.+|\S+)\+(0x\w+)\)(?: \(BuildId: \w+\))?$")
_RUNTIME_FILE = re.compile(r"libsanitizer/|compiler-rt/|/sysdeps/|\blib(?:c|stdc\+\+|[almt]san|ubsan)\.so")
_LEAK = re.compile(r"^(Direct|Indirect) leak of .*", re.MULTILINE)
_KIND_ENDS = re.compile(r" on | \(|:| at | of size| 0x")
_OWN_ENDINGS = {
    "ThreadSanitizer": "exit 66",
    "LeakSanitizer": "exit (?:1|23)",
    "MemorySanitizer": "exit (?:1|77)",
}
# Undefined behaviour that the processor goes on to refuse.
_TRAPPED = {"null pointer": "SEGV", "division by zero": "FPE"}


class _Frame(NamedTuple):
    function: str
    file: str
    line: int


def read(text: str, data: bytes) -> Iterator[Report]:
    opened, trapped, undefined = False, "", None
    for start, body in sections(_START, text):
        if start["what"] is not None:
            trapped = next((name for words, name in _TRAPPED.items() if words in start["what"]), "")
            undefined = _undefined(start, body, trapped)
            yield undefined
        elif undefined and trapped and (start["kind"] or "").startswith(trapped):
            yield undefined._replace(endings="exit 1|SIGABRT")  # one bug, seen by two sanitizers
        elif start["tool"]:
            yield from _errors(start, body)
        elif not opened:
            yield _summary(start)
        opened = not start["summing"]


def _stacks(body: str) -> list[list[_Frame]]:
    return [
        [frame for line in _FRAME.findall(stack) if (frame := _frame(line))] for stack in _STACK.findall(body)
    ]


def _frame(line: str) -> _Frame | None:
    if _RUNTIME_FILE.search(line):
        return None
    module = _MODULE.search(line)
    line = _MODULE.sub("", line)
    position = _POSITION.search(line)
    function = (line[: position.start()] if position else line).replace("(anonymous namespace)::", "")
    function = re.sub(r"<null>|::h[0-9a-f]{16}|\(.*| \S*/\S*$", "", function).strip()
    if is_runtime(function) or " std::" in function.partition("<")[0]:
        return None
    if not function:  # without symbols, the offset in the file is all that tells two places apart
        return _Frame(f"{PurePath(module[1]).name}+{module[2]}", "", 0) if module else None
    return _Frame(function, *((position[1], int(position[2])) if position else ("", 0)))


def _at(kind: str, frames: list[_Frame]) -> str:
    functions = [frame.function for frame in frames]
    if kind.endswith("stack-overflow"):
        return described(kind, recursion(functions))
    return described(kind, innermost(functions), source_line(*frames[0][1:]) if frames else "")


def _errors(start: re.Match[str], body: str) -> Iterator[Report]:
    tool = start["tool"]
    endings = "SIGABRT|" + _OWN_ENDINGS.get(tool, "exit 1")
    kind = f"{tool}: {without_values(_KIND_ENDS.split(start['kind'])[0])}"
    leaks = list(sections(_LEAK, body))
    # What is leaked indirectly hangs from what is leaked directly, unless it is a cycle.
    for part in (
        [part for leak, part in leaks if leak[1] == "Direct"] or [part for _, part in leaks] or [body]
    ):
        stacks = _stacks(part) or [[]]
        cause = _at(kind, stacks[0])
        if "data race" in kind:  # either access may come first
            cause = described(kind, " and ".join(sorted({s[0].function for s in stacks[:2] if s})))
        elif not stacks[0] and (
            summary := re.match(r"SUMMARY: .* in (.*)", start.string[start.end() + len(body) :])
        ):
            cause = described(kind, summary[1].partition("(")[0])
        quotes = (f"{tool}: {start['kind'][:4]}", *(frame.function for frame in stacks[0][:1]))
        yield Report(cause, quotes, endings, sanitizer=True, kind=kind)


def _undefined(start: re.Match[str], body: str, trapped: str) -> Report:
    # Operands and their types differ from one input to the next.
    what = re.sub(r"\S+ is outside", "value is outside", start["what"]).partition(":")[0]
    kind = f"UndefinedBehaviorSanitizer: {without_values(what)}"
    file = start["file"].rpartition(" ")[2]
    frames = _STACK.match(body.lstrip("\n")) or ("note: " in body[:400] and _STACK.search(body))
    # Each place is reported once in a run, for whichever caller comes first.
    top = _stacks(frames[0])[0][:1] if frames else []
    functions = [frame.function for frame in top]
    # The message has the path as the compiler was given it, and the frame has the whole.
    file = next((frame.file for frame in top if PurePath(frame.file).name == PurePath(file).name), file)
    after = start.string[start.end() + len(body) :]
    if not functions and (summary := re.match(r"SUMMARY: Undefined.* in (.+)", after)):
        functions = [summary[1].partition("(")[0]]
    where = ":".join([PurePath(file).name, *functions])
    cause = described(kind, where, source_line(file, int(start["line"] or 0)))
    # It ended the run, as with -fno-sanitize-recover, only if the program said nothing after it.
    last = not re.search(r"^(?!SUMMARY|.*: note: |==\d+==)[^\s<]", start.string[start.end() :], re.MULTILINE)
    endings = f"exit 1|SIGABRT|SIG{trapped}" if last else ""
    return Report(
        cause, (start["quote"] + start["what"][:4],), endings, sanitizer=True, recoverable=True, kind=kind
    )


def _summary(start: re.Match[str]) -> Report:
    """For a report of which only the last line is left."""
    tool, summary = start["summing"], start["summary"]
    kind = without_values(re.split(r" (?:\S*[/.:]|\(|in )", summary)[0])
    function = summary.partition(" in ")[2].partition("(")[0] if "leaked" not in summary else ""
    endings = "SIGABRT|" + _OWN_ENDINGS.get(tool, "exit 1")
    quote = f"SUMMARY: {tool}: {summary[:4]}"
    return Report(described(f"{tool}: {kind}", function), (quote,), endings, sanitizer=True)
