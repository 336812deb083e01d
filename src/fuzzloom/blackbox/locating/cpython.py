"""The Python stacks of another process, read from its memory. The program needs no flag or hook for it."""

import ast
import re
import struct
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from fuzzloom.blackbox.locating.process import Process
from fuzzloom.findings.identity.naming import is_python_library, source_of

_MAX_FRAMES, _MAX_THREADS, _MAX_BYTES = 2000, 256, 1 << 20


class _Layout(NamedTuple):
    """Offsets in CPython's structures on x86-64, which are fixed within a minor version."""

    thread_id: int
    current_frame: tuple[int, ...]  # pointers to follow from the thread state
    code: int
    previous: int
    locals: int
    first_line: int
    instructions: int
    ascii_text: int


_LAYOUTS = {
    (3, 11): _Layout(160, (56, 8), 32, 48, 24, 72, 184, 48),
    (3, 12): _Layout(144, (56, 0), 0, 8, 40, 68, 192, 40),
    (3, 13): _Layout(160, (72,), 0, 8, 40, 68, 200, 40),
    (3, 14): _Layout(160, (72,), 0, 8, 40, 68, 208, 40),
}
_NEXT_THREAD, _INSTRUCTION, _FLAGS, _FILE, _QUALIFIED_NAME, _LINE_TABLE = 8, 56, 48, 112, 128, 136
_OPTIMIZED = 0x1


class Frame(NamedTuple):
    address: int
    file: str
    name: str
    line: int
    flags: int

    @property
    def function(self) -> str:
        return f"{PurePath(self.file).name}:{self.name}"


class Interpreter:
    def __init__(self, process: Process, variables: dict[str, int]) -> None:
        self._process = process
        minor, major = process.read(variables["Py_Version"] + 2, 2)
        self._layout = _LAYOUTS[major, minor]
        self._none, self._code_type = variables["_Py_NoneStruct"], variables["PyCode_Type"]
        runtime = variables["_PyRuntime"]
        # From 3.13, the runtime starts with a table of its own offsets.
        head, threads = {11: (40, 16), 12: (40, 72)}.get(minor) or (
            process.word(runtime + 40),
            process.word(runtime + 72),
        )
        self._threads = process.word(runtime + head) + threads

    def stack(self, tid: int) -> list[Frame]:
        """Innermost first. The thread should be stopped."""
        word, layout = self._process.word, self._layout
        at = word(self._threads)
        for _ in range(_MAX_THREADS):
            if not at or word(at + layout.thread_id) == tid:
                break
            at = word(at + _NEXT_THREAD)
        for offset in layout.current_frame:
            at = at and word(at + offset)
        frames = []
        for _ in range(_MAX_FRAMES):
            if not at:
                break
            code = word(at + layout.code) & ~3  # the low bits are tags
            if code and word(code + 8) == self._code_type:
                frames.append(self._frame(at, code))
            at = word(at + layout.previous)
        return [frame for frame in frames if frame.file != "<shim>"]

    def _frame(self, at: int, code: int) -> Frame:
        word, read, layout = self._process.word, self._process.read, self._layout
        table = word(code + _LINE_TABLE)
        first, flags = (struct.unpack("<i", read(code + n, 4))[0] for n in (layout.first_line, _FLAGS))
        offset = word(at + _INSTRUCTION) - code - layout.instructions
        line = _line_at(read(table + 32, min(word(table + 16), _MAX_BYTES)), first, offset)
        file, name = (self._text(word(code + field)) for field in (_FILE, _QUALIFIED_NAME))
        return Frame(at, file, name, line, flags)

    def _text(self, at: int) -> str:
        length, state = min(self._process.word(at + 16), 4096), self._process.read(at + 32, 1)[0]
        width, is_ascii = state >> 2 & 7, state & 0x40
        raw = self._process.read(at + self._layout.ascii_text + (0 if is_ascii else 16), length * width)
        return raw.decode({1: "latin-1", 2: "utf-16-le", 4: "utf-32-le"}[width], "replace")

    def mark(self, frames: Sequence[Frame]) -> None:
        """Each call starts with an empty slot for its dict of locals, so a mark there ends with the call."""
        for frame in frames:
            slot = frame.address + self._layout.locals
            if frame.flags & _OPTIMIZED and not self._process.word(slot):
                self._process.set_word(slot, self._none)

    def lasting(self, frames: Sequence[Frame]) -> list[Frame]:
        """Those that have not returned since `mark`."""
        kept: list[Frame] = []
        for frame in reversed(frames):
            if not self._process.word(frame.address + self._layout.locals):
                break
            kept.insert(0, frame)
        return kept


def interpreter_in(process: Process) -> Interpreter | None:
    for module in process.modules:
        if re.match(r"(?:lib)?python", module.path.name) and "_PyRuntime" in module.elf.variables:
            process.interprets = True
            with suppress(KeyError):  # a version that is not known
                return Interpreter(process, {n: at + module.shift for n, at in module.elf.variables.items()})
    return None


def own(frames: Sequence[Frame]) -> list[Frame]:
    """Without the standard library's, which all waits for a lock or a queue share."""
    return [frame for frame in frames if not is_python_library(frame.file)] or list(frames)


def _line_at(table: bytes, line: int, offset: int) -> int:
    """Reads `co_linetable`, in which only the first byte of an entry has its top bit set."""
    for entry in re.findall(rb"[\x80-\xff][\x00-\x7f]*", table):
        form = entry[0] >> 3 & 15
        if form in (13, 14):
            size = next(n for n, byte in enumerate([*entry[1:], 0], 1) if not byte & 0x40)
            value = sum((byte & 0x3F) << 6 * n for n, byte in enumerate(entry[1 : 1 + size]))
            line += -(value >> 1) if value & 1 else value >> 1
        elif 10 <= form <= 12:
            line += form - 10
        offset -= 2 * ((entry[0] & 7) + 1)
        if offset < 0:
            break
    return line


def loop_around(file: str, lines: Collection[int]) -> str:
    """The text of the loop that holds all these lines: the innermost `while`, else the outermost `for`."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        whiles: list[ast.AST] = []
        fors: list[ast.AST] = []
        for node in ast.walk(ast.parse(source_of(file))):  # outer before inner
            if isinstance(node, ast.stmt) and node.lineno <= min(lines) <= max(lines) <= (
                node.end_lineno or 0
            ):
                if isinstance(node, ast.While | ast.For | ast.AsyncFor):
                    (whiles if isinstance(node, ast.While) else fors).append(node)
                elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    whiles, fors = [], []
        for loop in whiles[-1:] or fors[:1]:
            # Many loops start with `while True:`, so the first line of the body goes with it.
            return " ".join(line.strip() for line in ast.unparse(loop).split("\n")[:2])
    return ""
