"""A case that writes down each value as it is handed over, before the target can change it."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import FrameType, GeneratorType

from fuzzloom.harness.calls.machine import Step
from fuzzloom.harness.case import Case, Listener
from fuzzloom.harness.evidence.literals import Literal, Verbatim, Writer, pretty
from fuzzloom.harness.parameters import Parameters, signature_of
from fuzzloom.harness.pattern import Pattern
from fuzzloom.harness.recording.fingerprints import fingerprint
from fuzzloom.harness.recording.transcript import (
    Argument,
    Building,
    Call,
    Drawn,
    Hashed,
    Line,
    Log,
    Note,
    Refusal,
)
from fuzzloom.harness.target.packages import KIT_FOLDER
from fuzzloom.harness.target.source import source_lines
from fuzzloom.values.spans import Role, Span

_MAX_DRAWS = 1 << 14
_MAX_NOTES = 1000
_ASSIGNED = re.compile(r"\s*(?:self\.)?(\w+)(?:: [^=]+)? = \w+\.(\w+)(?:\(.*\))?\s*(?:#.*)?")


@dataclass(slots=True)
class _Open:
    """A span that has begun, and the values of those of its parts that have ended."""

    span: Span
    parts: list[object] = field(default_factory=list)
    call: Literal | None = None


class RecordingCase(Case):
    # Without __slots__, which only the cases of a fuzzing run have a use for.

    is_replay = True
    is_narrated = False  # the pattern tells what it draws, by `tell` and `tell_arguments`

    def __init__(self, data: bytes, pattern: Pattern, listener: Listener, log: Log) -> None:
        super().__init__(data, pattern.name, listener)
        self._log, self._writer = log, Writer(names_around(pattern))
        self._owner = getattr(pattern.body, "__name__", pattern.name)
        self._draws = self._noted = 0
        self._was_called = False
        self._rests: set[object] = set()
        self._arguments: list[Literal] | None = None  # while those of a call are being drawn
        self._open: list[_Open] = []  # by depth
        self._leaves: list[object] = []  # they stay the same when a class is renamed
        self._held: list[object] = []  # so that no other object takes an id that the writer knows
        self._spans = self.record_spans(self._on_end, inner=True)

    def _on_end(self, span: Span) -> None:
        is_leaf = bool(self._spans) and self._spans[-1] is span
        for begun in self._spans:
            self._open[begun.depth :] = [_Open(begun)]
        self._spans.clear()  # or an endless loop of draws would end as a blow-up
        if self._draws >= _MAX_DRAWS:
            self._log.close()
            return
        if is_leaf:
            self._leaves.append(span.value)
        self._remember(self._open[span.depth])
        if span.inner:
            self._add_part(self._open[span.depth - 1], span.value)
            return
        if isinstance(span.value, Step):
            self._hash("step", span.value.name)
        elif self.is_narrated:
            self._hash("choice", self._leaves)
        elif self._arguments is not None:
            self._hash("argument", self._leaves)
            self._arguments.append(self._writer.write(span.value))
        else:
            self._add_drawn(span)
        self._leaves.clear()
        self._held.clear()
        self._writer.known.clear()

    def _add_part(self, whole: _Open, part: object) -> None:
        """After a constructor's last argument, write the call down. It may change them, or never return."""
        whole.parts.append(part)
        call = whole.span.builder and whole.span.role is Role.FAILED and whole.span.builder.call
        if call and len(whole.parts) == len(call[1]):
            callee, names = call
            kinds = signature_of(callee).parameters
            count = sum(kinds[name].kind is inspect.Parameter.POSITIONAL_ONLY for name in names)
            named = dict(zip(names[count:], whole.parts[count:], strict=True))
            whole.call = self._writer.write_call(callee, whole.parts[:count], named)
            self._log.add(Building(whole.call))
            whole.parts.clear()  # if it refuses them, others follow

    def _remember(self, ended: _Open) -> None:
        value, builder, writer = ended.span.value, ended.span.builder, self._writer
        if builder and builder.call:
            writer.known[id(value)] = ended.call or writer.write_call(builder.call[0], (), {})
        elif type(value) is GeneratorType and [type(part) for part in ended.parts] == [list]:
            items = writer.write(ended.parts[0])
            writer.known[id(value)] = items._replace(text=f"(item for item in {items.text})")
        self._held.append(value)

    def _hash(self, line: str, value: object) -> None:
        self._draws += 1
        self._log.add(Hashed(fingerprint(line, value)))

    def _add_drawn(self, span: Span) -> None:
        line = _line_that_drew()
        # Asking again for the rest, say as evidence, draws nothing new.
        is_repeated = span.role is Role.REST and span.value in self._rests
        if span.role is Role.REST:
            self._rests.add(span.value)
        if not is_repeated:
            self._hash(line, self._leaves if span.builder else span.value)
        if not self._log.is_closed:
            method = "draw" if span.builder else str(span.kind[0] if type(span.kind) is tuple else span.kind)
            assigned = _ASSIGNED.fullmatch(line)
            label = assigned[1] if assigned and assigned[2] == method and line.count(method) == 1 else method
            written = span.encode(span.value) if method == "choice" else None
            position = None if written is None else int.from_bytes(written, "little")
            self._log.add(Drawn(method, label, self._writer.write(span.value), position, is_repeated))

    def arguments_for(self, parameters: Parameters, callee: str) -> tuple[list[object], dict[str, object]]:
        values: list[Literal] = []
        self._arguments, self._was_called = values, False
        try:
            drawn = parameters.draw(self)
        finally:
            self._arguments = None
        self._was_called = True
        if not self._log.is_closed:
            left = iter(values)
            arguments = (
                Argument(each.name, next(left) if each.builder else None, each.by_position)
                for each in parameters.all
            )
            self._log.add(Call(self._owner, callee, tuple(arguments)))
        return drawn

    def tell(self, text: str) -> None:
        self._log.add(Line(text))

    def tell_arguments(self, arguments: Mapping[str, object], describe: Callable[[object], str]) -> None:
        """`describe` is for a value that cannot be written out as Python."""
        told = [
            Argument(name, self._writer.write_exactly(value) or Literal(describe(value), False), False)
            for name, value in arguments.items()
        ]
        self._log.add(Call(self._owner, "", tuple(told)))

    def step_refused(self, step: str) -> None:
        self._log.add(Refusal(step, self._was_called))
        super().step_refused(step)

    def note(self, **evidence: object) -> None:
        self._noted += 1
        for name, value in evidence.items() if self._noted <= _MAX_NOTES else ():
            evidence[name] = _as_it_is_now(value)
            self._log.add(Note(name, evidence[name]))
        super().note(**evidence)


def names_around(pattern: Pattern) -> dict[str, object]:
    """Those of the module that defines the pattern."""
    module = sys.modules.get(getattr(inspect.unwrap(pattern.body), "__module__", ""))
    return getattr(module, "__dict__", {})


def _as_it_is_now(value: object) -> object:
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    return str.__getnewargs__(value)[0] if isinstance(value, str) else Verbatim(pretty(value))


def _line_that_drew() -> str:
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(KIT_FOLDER):
        frame = frame.f_back
    return "".join(source_lines(frame.f_code.co_filename)[frame.f_lineno - 1 : frame.f_lineno])
