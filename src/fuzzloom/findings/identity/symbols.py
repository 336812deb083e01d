"""Putting functions and lines into a sanitizer's report, which holds only addresses."""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from fuzzloom.isolation.sanitizer import is_fuzzers_own

_FRAME = re.compile(r" +#\d+ (0x\w+) +\((.+)\+(0x\w+)\)(?: \(BuildId: \w+\))? *\n")
_STACK = re.compile(rf"(?:{_FRAME.pattern})+")
_SYSTEM = re.compile(
    r"(?:ld-linux|_greenlet|lib(?:c|m|dl|pthread|gcc_s|stdc\+\+|c\+\+\w*|ffi|python3[\d.t]*))[-.]"
)
_FRAMES_ABOVE, _FRAMES_WITHOUT_TARGET = 3, 12

_places: dict[tuple[str, str], list[str]] = {}  # by library and offset; inlined calls come first


def symbolizer() -> str | None:
    """LLVM's takes the arguments of binutils' addr2line, if it is started under that name."""
    return (
        os.environ.get("ASAN_SYMBOLIZER_PATH") or shutil.which("llvm-symbolizer") or shutil.which("addr2line")
    )


@cache
def _is_targets(library: str) -> bool:
    """Neither the fuzzer's, Python's nor the system's. All bugs pass through those."""
    path = Path(library)
    is_python = path.parent.name == "lib-dynload" or path.resolve() == Path(sys.executable).resolve()
    return not (is_python or is_fuzzers_own(path) or _SYSTEM.match(path.name))


def symbolized(report: str, targets_only: bool = False) -> str:
    """As the sanitizer would have written it, but without the calls that led into the target."""

    def shown(stack: re.Match[str]) -> list[tuple[str, str, str]]:
        frames = _FRAME.findall(stack[0])
        own = [number for number, (_, library, _) in enumerate(frames) if _is_targets(library)]
        if targets_only:
            return [frames[number] for number in own]
        return (
            frames[max(0, own[0] - _FRAMES_ABOVE) : own[-1] + 1] if own else frames[:_FRAMES_WITHOUT_TARGET]
        )

    def with_symbols(stack: re.Match[str]) -> str:
        calls = [
            f"{address} {at}" for address, library, offset in shown(stack) for at in _places[library, offset]
        ]
        return "".join(f"    #{number} {call}\n" for number, call in enumerate(calls))

    unknown = defaultdict(set)
    for _, library, offset in chain.from_iterable(map(shown, _STACK.finditer(report))):
        if (library, offset) not in _places:
            unknown[library].add(offset)
    for library, offsets in unknown.items():
        _places.update(_look_up(library, sorted(offsets)))
    return _STACK.sub(with_symbols, report)


def _look_up(library: str, offsets: list[str]) -> Iterator[tuple[tuple[str, str], list[str]]]:
    answers = []
    if program := symbolizer():
        done = subprocess.run(
            ["addr2line", "-a", "-f", "-i", "-C", "-e", library, *offsets],
            executable=program,
            env={},  # with no sanitizer, and no server to ask for symbols
            capture_output=True,
            text=True,
            errors="replace",
        )
        answers = re.split(r"^0x\w+\n", done.stdout, flags=re.MULTILINE)[1:]
    for number, offset in enumerate(offsets):
        rows = answers[number].splitlines() if number < len(answers) else []
        address = f"({library}+{offset})"
        places = [
            f"in {function} {line[0] if (line := re.match(r'[^?].*:[1-9][0-9]*', position)) else address}"
            for function, position in zip(rows[::2], rows[1::2], strict=False)
            if function != "??"
        ]
        yield (library, offset), places or [address]
