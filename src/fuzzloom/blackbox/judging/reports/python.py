"""Python tracebacks: the type, the innermost functions and the raising line of each root cause."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from fuzzloom.blackbox.judging.causes import message_cause
from fuzzloom.findings.identity.naming import described, innermost, is_python_library, recursion
from fuzzloom.findings.identity.report import ANY_ERROR_EXIT, Report

MARKS = (b'  File "',)

_HEADER = "Traceback (most recent call last):"
_FROM, _DURING = "The above exception was the direct cause", "During handling of the above exception"
_BLOCK = re.compile(
    r'(?P<frames>^  File ".*\n(?:  .*\n|\n(?=    ))*)(?:(?P<type>[^\W\d][\w.<>]*)(?::(?P<message>.*))?$)?',
    re.MULTILINE,
)
_FRAME = re.compile(r'^  File "(.*)", line \S+, in (.*)\n((?:    .*\n)*)(  \[Previous line)?', re.MULTILINE)
_GROUP_MARGIN = re.compile(r"^ +[|+](?: |$)", re.MULTILINE)
_MEMBER = re.compile(r"^ +(?:\+-)?\+-+ \d+ -+\n(?:(?P<type>\w[\w.]*)(?::(?P<message>.*))?$)?", re.MULTILINE)
_IN_BACKGROUND = re.compile(
    r"^(?:Exception in thread |Exception ignored |Process \S+:$|future: <Task )", re.MULTILINE
)
_TOP_LEVEL = ("<module>", "_run_module_as_main")
_CARETS = re.compile(r"[~^]+|\.\.\.<\d+ lines>\.\.\.")


class _Frame(NamedTuple):
    file: str
    name: str
    source: str


class _Raised(NamedTuple):
    type: str
    message: str
    frames: list[_Frame]  # innermost first
    before: str  # the text since the previous one


def read(text: str, data: bytes) -> Iterator[Report]:
    grouped = f"Exception Group {_HEADER}" in text
    text = _GROUP_MARGIN.sub("", text) if grouped else text
    chains, after = _chains(text)
    group: list[_Raised] = []
    for index, chain in enumerate(chains):
        member = bool(group and _MEMBER.search(chain[0].before))
        outer = group if member else chain
        causes = [_chain_cause(chain, data)]
        following = chains[index + 1][0].before if index + 1 < len(chains) else after
        if grouped and _MEMBER.search(following):
            group = outer
            if f"Group {_HEADER}" in chain[-1].before:
                causes = []
            # A member that was never raised has no traceback of its own.
            for bare in _MEMBER.finditer(following):
                if bare["type"] and not bare["type"].endswith("ExceptionGroup"):
                    causes.append(_cause(_Raised(bare["type"], "", group[-1].frames, ""), data))
        background = bool(_IN_BACKGROUND.search("\n".join(outer[0].before.split("\n")[-4:])))
        last = outer[-1]
        # A traceback starts where the exception was caught. A long one has lost its start.
        top_level = last.frames[-1].name in _TOP_LEVEL or last.type == "RecursionError"
        alone = len(chains) == 1 and not (chain[0].before.replace(_HEADER, "") + after).strip()
        frame = chain[-1].frames[0]
        for cause in causes:
            yield Report(
                cause,
                (frame.file, frame.name, chain[-1].type),
                "" if background else ANY_ERROR_EXIT,
                needs_ending=not background,
                caught=not (background or top_level or alone),
            )


def _chains(text: str) -> tuple[list[list[_Raised]], str]:
    """Each chain of exceptions, its root first; and the text after the last."""
    chains: list[list[_Raised]] = []
    end = 0
    for block in _BLOCK.finditer(text):
        if not block["type"] or not (frames := list(_frames(block["frames"]))[::-1]):
            continue
        raised = _Raised(block["type"], block["message"] or "", frames, text[end : block.start()])
        end = block.end()
        if chains and (_FROM in raised.before or _DURING in raised.before):
            chains[-1].append(raised)
        else:
            chains.append([raised])
    return chains, text[end:]


def _frames(text: str) -> Iterator[_Frame]:
    for file, name, lines, repeated in _FRAME.findall(text):
        source = " ".join(line for line in map(str.strip, lines.split("\n")) if not _CARETS.fullmatch(line))
        yield from [_Frame(file, name, source.strip())] * (100 if repeated else 1)


def _chain_cause(chain: list[_Raised], data: bytes) -> str:
    """The root cause. An exception in a handler may be a bug of its own, so it counts as well."""
    roots = [chain[0], *(raised for raised in chain[1:] if _DURING in raised.before)]
    if chain[-1].type == "RecursionError":
        roots = chain[-1:]
    return ", after ".join(dict.fromkeys(_cause(raised, data) for raised in (roots[-1], roots[0])))


def _cause(raised: _Raised, data: bytes) -> str:
    functions = [f"{PurePath(frame.file).name}:{frame.name}" for frame in raised.frames]
    if raised.type == "RecursionError":
        return described(raised.type, recursion(functions))
    where, source = innermost(functions), raised.frames[0].source
    # Deep in the standard library, the bug is that of the call that led there.
    own = (
        name
        for name, frame in zip(functions, raised.frames, strict=True)
        if not is_python_library(frame.file)
    )
    if (caller := next(own, "")) not in where:
        where += f" < {caller}"
    if not source or source.endswith("("):  # before 3.13, only a statement's first line is shown
        source += message_cause(raised.message, data)
    return described(raised.type, where, source)
