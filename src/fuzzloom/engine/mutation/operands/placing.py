"""Finding where a value came from in a payload, and writing another there."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from random import Random
from typing import Any, TypeAlias

from fuzzloom.engine.mutation.operands.arithmetic import numerals, patched, secant, shifted, stepped
from fuzzloom.engine.mutation.operands.formats import ENCODINGS, UNDECODABLE, example_of, some_word
from fuzzloom.engine.mutation.operands.observation import Observation
from fuzzloom.engine.mutation.operands.replacements import NewKey, replacement
from fuzzloom.engine.mutation.operands.spellings import NUMBERS, TEXTS, as_bytes, as_json, spellings
from fuzzloom.engine.mutation.repeats import resized
from fuzzloom.engine.mutation.tokens import with_word
from fuzzloom.tracing.records import Record
from fuzzloom.tracing.sites import Site
from fuzzloom.tracing.snapshots import Pairs
from fuzzloom.values.spans import Role, Span, splice

# Gives None if what it looks for is not there.
Edit: TypeAlias = Callable[[bytes], bytes | None]

_SEPARATORS = (b" ", b" ", b",", b"\n", b".", b";", b"/", b"&", b":")
_SHARE_OF_COINCIDENCES = 0.3  # of the times that a small number is found in the input


def turned(site: Site, record: Record, seen: Observation, room: int, rng: Random) -> bytes:
    """A try at a payload for which the condition goes the other way."""
    have, want = replacement(record, site.is_fixed, seen.payload, rng)
    return _Placer(seen, room, rng).place(have, want)


def aimed(site: Site, before: Observation, after: Observation, room: int, rng: Random) -> bytes | None:
    """If one number of the input has changed, and moved a comparison of numbers, follow that slope."""
    runs = before, after
    operands = [records[-1][1:] for seen in runs if (records := (seen.records or {}).get(site))]
    if len(operands) < 2 or not all(type(each) in NUMBERS for pair in operands for each in pair):
        return None
    drawn = [[value for value, _ in seen.values if type(value) in NUMBERS] for seen in runs]
    for old, new in (drawn, [numerals(seen.payload) for seen in runs]):
        with suppress(ValueError, ArithmeticError):  # the numbers do not pair up, or the line is level
            (sources,) = {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]}
            gaps = [a - b if type(a) is type(b) is int else float(a) - float(b) for a, b in operands]
            if (root := secant(sources, gaps)) != sources[1]:
                return _Placer(after, room, rng).direct(sources[1], root)
    return None


@dataclass(slots=True)
class _Placer:
    seen: Observation
    room: int
    rng: Random

    def place(self, have: Any, want: Any) -> bytes:
        if type(want) is NewKey:
            return self._add_key(have, want.key)
        if type(have) in NUMBERS and type(want) in NUMBERS:
            doubtful = type(have) is int and abs(have) < 256 and self.rng.random() < _SHARE_OF_COINCIDENCES
            return (None if doubtful else self.direct(have, want)) or self._compute(have, want)
        if placed := self.direct(have, want):
            return placed
        if type(have) in TEXTS and type(want) in TEXTS:
            return self._transformed(as_bytes(have), as_bytes(want))
        if isinstance(have, tuple) and isinstance(want, tuple):
            return self._in_parts(have, want)
        if isinstance(have, date | time | timedelta) and type(have) is type(want):
            return self.place(*self.rng.choice(list(zip(_numbers_of(have), _numbers_of(want), strict=True))))
        return self._edited(lambda data: with_word(data, as_bytes(want), self.rng)) or self.seen.payload

    def direct(self, have: Any, want: Any) -> bytes | None:
        """Where the value was drawn, or stands in the input in some spelling."""
        drawn = [span for value, span in self.seen.values if type(value) is type(have) and value == have]
        self.rng.shuffle(drawn)
        for span in drawn[:4]:
            if placed := self._redrawn(span, want):
                return placed
        plainly = type(have) in TEXTS and type(want) in TEXTS and as_bytes(have) in self.seen.payload
        pairs = [(as_bytes(have), as_bytes(want))] if plainly else list(spellings(have, want))
        return self._edited(lambda data: _replaced(data, pairs, self.rng), also_raw=not drawn)

    def _redrawn(self, span: Span, value: Any) -> bytes | None:
        old: Any = span.value
        if type(old) in TEXTS and type(value) in TEXTS:
            value = as_bytes(value) if type(old) is bytes else as_bytes(value).decode(errors="replace")
        elif (
            span.encode(value) is None
            and type(old) in (*NUMBERS, list, dict)
            and (type(value) in NUMBERS or isinstance(value, tuple))
        ):
            with suppress(TypeError, ValueError, ArithmeticError):
                value = type(old)(value)
        new = span.encode(value)
        return None if new is None else splice(self.seen.payload, span, new)

    def _edited(self, edit: Edit, also_raw: bool = True) -> bytes | None:
        """Edit what the target decoded, or a drawn text, or else the bytes as they are."""
        seen, rng = self.seen, self.rng
        if seen.encoded and rng.random() < 0.8:
            text, name = rng.choice(seen.encoded)
            with suppress(*UNDECODABLE):
                if (inner := edit(ENCODINGS[name].decode(as_bytes(text)))) is not None:
                    outer = [(as_bytes(text), ENCODINGS[name].encode(inner))]
                    if placed := self._in_texts(lambda data: _replaced(data, outer, rng), True):
                        return placed
        return self._in_texts(edit, also_raw)

    def _in_texts(self, edit: Edit, also_raw: bool) -> bytes | None:
        texts = self.seen.texts
        for span in self.rng.sample(texts, min(len(texts), 8)):
            if (new := edit(as_bytes(span.value))) is not None and (placed := self._redrawn(span, new)):
                return placed
        whole = not self.seen.spans or any(span.role is Role.REST for span in texts)
        return edit(self.seen.payload) if whole or (also_raw and self.rng.random() < 0.3) else None

    def _transformed(self, have: bytes, want: bytes) -> bytes:
        """The text is not in the input as it is. A part of it may be, or it was computed byte by byte."""
        rng = self.rng
        start = _common(have, want)
        end = _common(have[start:][::-1], want[start:][::-1])
        for kept in (8, 2, 0) if start or end else ():
            first, last = max(0, start - kept), max(0, end - kept)
            if placed := self.direct(have[first : len(have) - last], want[first : len(want) - last]):
                return placed
        word = want[start : len(want) - end] or want
        edit = rng.choice(
            (
                lambda data: patched(data, have, want, rng),
                lambda data: with_word(data, word, rng),
                lambda data: with_word(data, want, rng),
                lambda data: want,
            )
        )
        return self._edited(edit) or self.seen.payload

    def _compute(self, have: Any, want: Any) -> bytes:
        """The number is not in the input, so it is a size, or comes from another by arithmetic."""
        rng, payload = self.rng, self.seen.payload
        try:
            distance = int(want) - int(have)
        except (ValueError, OverflowError):  # infinite, or no number
            return payload
        numbers = [(value, span) for value, span in self.seen.values if type(value) in NUMBERS]
        if numbers and rng.random() < 0.6:
            value, span = rng.choice(numbers)
            if placed := self._redrawn(span, stepped(value, have, want, rng)):
                return placed
        if abs(distance) <= self.room and rng.random() < 0.6:
            items = [span for span in self.seen.spans if span.role is Role.ITEM]
            if items and distance > 0 and rng.random() < 0.6:
                span = rng.choice(items)
                item = b"\1" + payload[span.start + 1 : span.end].ljust(span.end - span.start - 1, b"\0")
                return splice(payload, span, item * min(distance + 1, self.room // len(item)))
            return self._edited(lambda data: resized(data, distance, self.room, rng)) or payload
        return self._edited(lambda data: shifted(data, int(have), int(want), rng)) or payload

    def _in_parts(self, have: tuple[Any, ...], want: tuple[Any, ...]) -> bytes:
        rng = self.rng
        if type(have) is Pairs and type(want) is Pairs and want:
            key, value = rng.choice(want)
            old = next((item for name, item in have if name == key), NewKey)
            if old is NewKey:
                return self._add_key(have[0][0] if have else None, key)
            return self.place(old, value) if value is not ... else self.seen.payload
        differing = [
            (old, new) for old, new in zip(have, want, strict=False) if new is not ... and old != new
        ]
        if len(have) != len(want) and (not differing or rng.random() < 0.5):
            words = [some_word(rng) if new is ... else new for new in want]
            glue = rng.choice(_SEPARATORS)
            return self.place(glue.join(map(as_bytes, have)), glue.join(map(as_bytes, words)))
        if not differing:
            return self.seen.payload
        placed = self.place(*differing[0])
        # The spans hold for the next part only while no byte has moved.
        same = len(placed) == len(self.seen.payload)
        if len(differing) == 1 or not (same or not self.seen.values or self.seen.texts):
            return placed
        spans = [span for span in self.seen.spans if same and span.role is not Role.REST]
        return _Placer(Observation(placed, spans), self.room, rng)._in_parts(
            *zip(*differing[1:], strict=True)
        )

    def _add_key(self, neighbour: Any, key: Any) -> bytes:
        rng = self.rng
        if neighbour is not None and rng.random() < 0.3:
            return self.place(neighbour, key)
        containers = [
            span for _, span in self.seen.values if type(span.value) in (dict, list, set, frozenset)
        ]
        if containers and (placed := self._with_item(rng.choice(containers), key)):
            return placed
        entry = as_json(key) + b":" + example_of(rng.choice(("json", "json", "int")), rng)
        pairs = [(b"{}", b"{" + entry + b"}"), (b'{"', b"{" + entry + b',"')]
        if placed := self._edited(lambda data: _replaced(data, pairs, rng)):
            return placed
        new = as_bytes(key) + rng.choice((b"", b"=", b"=", b": ", b" ")).replace(
            b"=", b"=" + some_word(rng).encode()
        )
        old, glue = b"" if neighbour is None else as_bytes(neighbour), rng.choice(_SEPARATORS)
        return self.place(old, new + glue + old if old else new)

    def _with_item(self, span: Span, key: object) -> bytes | None:
        """A drawn container's items begin where it does, each behind a flag."""
        items = (
            each
            for each in self.seen.spans
            if each.start == span.start and each.role in (Role.ITEM, Role.END)
        )
        if not (item := next(items, None)) or not item.builder:
            return None
        new = item.builder.encode(key)
        if (
            new is None
            and len(parts := item.builder.parts) == 2
            and (new := parts[0].encode(key)) is not None
        ):
            new += parts[1].sample(self.rng, 2)
        payload = self.seen.payload.ljust(span.start, b"\0")
        return None if new is None else payload[: span.start] + b"\1" + new + payload[span.start :]


def _replaced(data: bytes, pairs: list[tuple[bytes, bytes]], rng: Random) -> bytes | None:
    """At one place where a pair's first half stands. The longer that is, the less likely by chance."""
    lowered = data.lower()
    found = [(old, new) for old, new in pairs if old != new and old.lower() in lowered]
    if not found:
        return None
    ((old, new),) = rng.choices(found, [len(old) ** 3 + 0.1 for old, _ in found])
    if not old:  # the input has ended, or a field is empty
        at = rng.choice((len(data), len(data), 0, rng.randint(0, len(data))))
        return data[:at] + new + data[at:]
    text, sought = (data, old) if old in data else (lowered, old.lower())
    at = rng.choice((text.rfind(sought), text.find(sought), text.find(sought, rng.randrange(len(text)))))
    at = at if at >= 0 else text.find(sought)
    return data[:at] + new + data[at + len(old) :]


def _common(first: bytes, second: bytes) -> int:
    """The length of the start that they share."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


def _numbers_of(value: date | time | timedelta) -> list[Any]:
    """What it may have been made from."""
    if isinstance(value, timedelta):
        return [value.days, value.total_seconds(), value // timedelta(minutes=1)]
    clock = (value.hour, value.minute, value.second) if isinstance(value, time | datetime) else ()
    if isinstance(value, time):
        return [clock]
    fields = (value.year, value.month, value.day, *clock)
    seconds = [(value - datetime(1970, 1, 1)) // timedelta(seconds=1)] if isinstance(value, datetime) else []
    return [fields, fields, value.toordinal(), *seconds]
