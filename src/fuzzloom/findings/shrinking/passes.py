"""Shrinking the drawn values: each pass proposes simpler payloads, until none has anything left."""

# Each closure here is used up within its own round of a loop.
# ruff: noqa: B023

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, groupby, islice, pairwise
from typing import Any, TypeAlias

from fuzzloom.findings.shrinking.example import (
    ASCII_IN_ORDER,
    PLAINEST,
    Edit,
    Example,
    is_sequence,
    name_of,
    origin_of,
    ranked,
)
from fuzzloom.findings.shrinking.sequences import delete_runs, lowest, lowest_in_strides
from fuzzloom.values.spans import Role, Span

# Runs a payload. It gives the draws, unless the run died, and whether the finding showed.
Attempt: TypeAlias = Callable[[bytes], tuple[Example | None, bool]]

_LONGEST_RUN = 6  # of draws that make one element of a list whose length is drawn first
_MOST_PAIRS = 3000  # for a pass that is quadratic
_SCANNED = 64
_FAR = 1 << 17  # more than the seconds of a day
_ZEROS = bytes(256)


class Shrinker:
    """A pass works from the example that it began with, so a success never invalidates its spans."""

    def __init__(self, start: Example, attempt: Attempt, on_better: Callable[[Example], None]) -> None:
        self.best, self._attempt, self._on_better = start, attempt, on_better
        self._tried: set[int] = set()

    def run(self) -> None:
        """The passes that do most come first, and the costly ones only once those have stalled."""
        stages = (
            (self._drop_items, self._hoist, self._reset, self._shrink_equals, self._shrink_leaves),
            (self._drop_draws, self._drop_and_count_down, self._sort, self._lower_headers),
            (self._shrink_texts_together,),
            (self._shift_pairs, self._trade_pairs, self._drop_pairs, self._scan_numbers, self._edit_bytes),
        )
        stage = 0
        while stage < len(stages):
            before = self.best
            for shrink in stages[stage]:
                shrink()
            stage = stage + 1 if self.best is before else 0

    def _try(self, payload: bytes) -> tuple[Example | None, bool]:
        if payload == self.best.payload or hash(payload) in self._tried:
            return None, False
        self._tried.add(hash(payload))
        example, shows = self._attempt(payload)
        if is_better := bool(example and shows and example.complexity < self.best.complexity):
            assert example
            self.best = example
            self._on_better(example)
        return example, is_better

    def _keeps(self, base: Example, *edits: Edit) -> bool:
        return self._try(base.edited(edits))[1]

    def _put(self, base: Example, spans: Sequence[Span], *values: object) -> bool:
        """Give the spans these values, or all of them the one value."""
        edits = _encoded(spans, values * len(spans) if len(values) == 1 else values)
        return edits is not None and self._keeps(base, *edits)

    def _each(self, spans: Callable[[Example], Sequence[Any]]) -> Iterator[tuple[Example, Any]]:
        """Counts through a list that is made anew whenever the best example has changed."""
        index, base = 0, self.best
        listed = spans(base)
        while index < len(listed):
            yield base, listed[index]
            index += 1
            if self.best is not base:
                listed = spans(base := self.best)

    def _drop_items(self) -> None:
        for base, items in self._each(_collections):
            start, end = items[0].start, items[-1].end

            def keeps(left: list[bytes]) -> bool:
                return self._keeps(base, (start, end, b"".join(left)))

            delete_runs([base.bytes_of(item) for item in items], keeps)

    def _hoist(self) -> None:
        """Put a value in the place of one of its kind that holds it."""
        for base, span in self._each(lambda example: [s for s in example.spans if example.parts[s]]):
            inside = list(base.parts[span])
            for part in inside:
                if part.kind != span.kind:
                    inside += base.parts[part]
                elif self._keeps(base, (span.start, span.end, base.bytes_of(part))):
                    break

    def _restart(self, base: Example, span: Span, header: bytes) -> bool:
        """Replace a value by `header` and as many zeros as its draw then asks for."""
        example, is_better = self._try(base.edited([(span.start, span.end, header + _ZEROS)]))
        index, now = base.spans.index(span), self.best
        if example and index < len(example.spans) and (same := example.spans[index]).start == span.start:
            return self._keeps(base, (span.start, span.end, example.bytes_of(same))) or now is not base
        return is_better

    def _reset(self) -> None:
        for base, span in self._each(lambda example: example.spans):
            if span.role in (Role.VALUE, Role.GROUP, Role.FAILED) and any(base.bytes_of(span)):
                if span.builder or base.parts[span]:
                    self._restart(base, span, b"")
                else:
                    self._keeps(base, (span.start, span.end, bytes(len(base.bytes_of(span)))))

    def _lower_headers(self) -> None:
        """Take an earlier type of a union, or an earlier step of a machine, in its simplest form."""
        for base, span in self._each(lambda example: [s for s in example.spans if example.parts[s]]):
            own = base.bytes_of(span)
            if base.parts[span][0].start > span.start:
                kept = own[:1] if span.role is Role.ITEM else b""
                for byte in range(min(sum(own[len(kept) : len(kept) + 1]), _LONGEST_RUN * 2)):
                    if self._restart(base, span, kept + bytes([byte])):
                        break

    def _shrink_equals(self) -> None:
        """Values that must stay equal can only shrink together."""
        for base, spans in self._each(_equals):
            self._shrink_value(base, spans)

    def _shrink_leaves(self) -> None:
        for base, span in self._each(lambda example: example.leaves):
            self._shrink_value(base, [span])

    def _shrink_value(self, base: Example, spans: Sequence[Span]) -> None:
        span, put = spans[0], partial(self._put, base, spans)
        value: Any = span.value
        if (origin := origin_of(span)) is not None:
            _shrink_integer(value, origin, put)
        elif type(value) is float and span.builder:
            _shrink_float(value, put)
        elif span.role is Role.REST or name_of(span) == "take":  # `encode` cannot give back invalid UTF-8
            self._shrink_raw(base, spans)
        elif type(value) is str and is_sequence(span):
            _shrink_text(value, put, ASCII_IN_ORDER if span.builder else PLAINEST.decode())
        elif type(value) is bytes and is_sequence(span):
            _shrink_bytes(value, put)
        elif len(own := base.bytes_of(span)) == 1:
            lowest(own[0], lambda n: self._keeps(base, *[(s.start, s.end, bytes([n])) for s in spans]))

    def _shrink_raw(self, base: Example, spans: Sequence[Span]) -> None:
        def keeps(new: bytes) -> bool:
            return self._keeps(base, *[(span.start, span.end, new) for span in spans])

        value = base.payload[spans[0].start : spans[0].end]
        if not base.is_plain_text(spans[0]):
            _shrink_bytes(value, keeps)
            return
        value = delete_runs(value, keeps)
        for place in range(len(value)):
            if keeps(plainer := value[:place] + PLAINEST + value[place + 1 :]):
                value = plainer

    def _drop_draws(self) -> None:
        """Such as the rounds of a loop that the pattern wrote itself, or arguments that were refused."""
        for base, spans in self._each(lambda example: [p for p in example.parts.values() if len(p) > 1]):

            def keeps(left: list[Span]) -> bool:
                gone = set(spans).difference(left)
                return self._keeps(base, *[(span.start, span.end, b"") for span in gone])

            delete_runs([span for span in spans if span.role is not Role.REST], keeps)

    def _drop_and_count_down(self) -> None:
        """Drop something, and lower by one the number that counts it or that is an index past it."""
        for base, (start, end) in self._each(_runs):
            others = [span for span in base.numbers if span.end <= start or span.start >= end]
            lowered = [edit for span in others for edit in _encoded([span], [_nearer(span, 1)]) or ()]
            lowered = [edit for edit in lowered if edit[2] != base.payload[edit[0] : edit[1]]]
            nearest = sorted(lowered, key=lambda edit: edit[0] > start)[:_SCANNED]
            for edits in (*([edit] for edit in nearest), lowered):
                if self._keeps(base, (start, end, b""), *edits):
                    break

    def _drop_pairs(self) -> None:
        """Two steps that undo each other can only go together."""
        for base, items in self._each(_collections):
            for pair in islice(combinations(items, 2), _MOST_PAIRS):
                if self._keeps(base, *[(item.start, item.end, b"") for item in pair]):
                    break

    def _sort(self) -> None:
        for base, spans in self._each(_alike):
            own = [base.bytes_of(span) for span in spans]
            ordered = sorted(own, key=lambda written: (len(written), written))
            if self._keeps(base, *[(s.start, s.end, new) for s, new in zip(spans, ordered, strict=True)]):
                continue
            for (one, first), (other, second) in pairwise(zip(spans, own, strict=True)):
                if self._keeps(base, (one.start, one.end, second), (other.start, other.end, first)):
                    break

    def _shift_pairs(self) -> None:
        """Lower one number while another follows, so that their difference or their sum stays."""
        for base, (one, other) in self._each(_number_pairs):
            distance = abs(one.value - (origin_of(one) or 0))
            for way in 1, -1:

                def keeps(left: int) -> bool:
                    new = _nearer(one, distance - left)
                    return self._put(base, (one, other), new, other.value + way * (new - one.value))

                if distance and self.best is base and (keeps(0) or keeps(distance - 1)):
                    lowest(distance - 1 if self.best is not base else 0, keeps)

    def _trade_pairs(self) -> None:
        """Lower one number while a later one is far out, as for a product, or a year and its month."""
        for base, (one, other) in self._each(_number_pairs):
            distance = abs(one.value - (origin_of(one) or 0))
            for way in (1, -1) if distance else ():
                most = max(_FAR, distance * abs(other.value))
                room = lowest(most, lambda n: other.encode(other.value + way * (n + 1)) is None)

                def keeps(left: int) -> bool:
                    far = other.value + way * room
                    return self._put(base, (one, other), _nearer(one, distance - left), far)

                if room and self.best is base and keeps(distance - 1):
                    lowest(distance - 1, keeps)

    def _shrink_texts_together(self) -> None:
        """A character that two texts must share can only change in both."""
        for base, (spans, old) in self._each(_shared_characters):
            for new in ASCII_IN_ORDER.partition(old)[0]:
                if self._put(base, spans, *(str(span.value).replace(old, new) for span in spans)):
                    break

    def _scan_numbers(self) -> None:
        """A bisection misses the few small numbers that also fail."""
        groups = self._each(lambda example: [*_equals(example), *([span] for span in example.numbers)])
        for base, spans in groups:
            if (origin := origin_of(spans[0])) is not None:
                distances = range(min(_SCANNED * 4, abs(spans[0].value - origin) + 1))
                any(self._put(base, spans, origin + way * n) for n in distances for way in (1, -1))

    def _edit_bytes(self) -> None:
        """What spans do not show: two lists that join, or the choices inside a regex."""
        delete_runs(self.best.payload, lambda payload: self._try(payload)[1])
        for base, (start, end) in self._each(_stretches):
            self._keeps(base, (start, end, b""))
        for base, place in self._each(lambda example: range(len(example.payload))):
            lowest(base.payload[place], lambda n: self._keeps(base, (place, place + 1, bytes([n]))))


def _encoded(spans: Sequence[Span], values: Sequence[object]) -> list[Edit] | None:
    written = [span.encode(value) for span, value in zip(spans, values, strict=True)]
    edits = [(span.start, span.end, new) for span, new in zip(spans, written, strict=True) if new is not None]
    return edits if len(edits) == len(spans) else None


def _nearer(span: Any, by: int) -> int:
    """The span's number, moved towards its simplest."""
    offset: int = span.value - (origin_of(span) or 0)
    return int(span.value - min(by, abs(offset)) * (1 if offset > 0 else -1))


def _number_pairs(example: Example) -> list[tuple[Span, Span]]:
    return list(islice(combinations(example.numbers, 2), _MOST_PAIRS))


def _shared_characters(example: Example) -> list[tuple[list[Span], str]]:
    holders = defaultdict(list)
    for span in example.leaves:
        if span.builder and type(span.value) is str and is_sequence(span):
            for character in dict.fromkeys(span.value):
                holders[character].append(span)
    return [(spans, character) for character, spans in holders.items() if len(spans) > 1]


def _collections(example: Example) -> list[list[Span]]:
    """The items of each, which lie end to end."""
    groups: list[list[Span]] = []
    for parts in example.parts.values():
        groups += [list(run) for is_item, run in groupby(parts, lambda s: s.role is Role.ITEM) if is_item]
    return groups


def _runs(example: Example) -> list[tuple[int, int]]:
    """Each item, and each few draws in a row."""
    runs = []
    for parts in example.parts.values():
        for index, first in enumerate(parts):
            longest = 1 if first.role is Role.ITEM else 0 if first.role is Role.END else _LONGEST_RUN
            runs += [(first.start, last.end) for last in parts[index : index + longest]]
    return [(start, end) for start, end in runs if start < min(end, len(example.payload) + 1)]


def _stretches(example: Example) -> list[tuple[int, int]]:
    """In a short payload, every one that may be a clause of some syntax."""
    size = len(example.payload) if len(example.payload) <= 2 * _SCANNED else 0
    return [(start, start + length) for length in range(16, 3, -1) for start in range(size - length + 1)]


def _alike(example: Example) -> list[list[Span]]:
    groups = defaultdict(list)
    for whole, parts in example.parts.items():
        for span in parts:
            if span.role is not Role.REST:
                groups[whole, span.kind].append(span)
    return [spans for spans in groups.values() if len(spans) > 1]


def _equals(example: Example) -> list[list[Span]]:
    """Leaves of one value, all together and, since some may be equal by chance, in pairs."""
    groups = defaultdict(list)
    for span in example.leaves:
        if span.role is Role.VALUE and any(own := example.bytes_of(span)):
            is_plain = origin_of(span) is not None or is_sequence(span)
            groups[(type(span.value), span.value) if is_plain else (span.kind, own)].append(span)
    whole = [spans for spans in groups.values() if len(spans) > 1]
    pairs = (list(pair) for spans in whole if len(spans) > 2 for pair in combinations(spans, 2))
    return [*whole, *islice(pairs, _SCANNED)]


def _shrink_integer(value: int, origin: int, put: Callable[[int], bool]) -> None:
    way = 1 if value >= origin or put(2 * origin - value) else -1
    distance = lowest_in_strides(abs(value - origin), lambda n: put(origin + way * n))
    if way > 0 and distance > 1:
        put(origin - distance + 1)


def _shrink_float(value: float, put: Callable[[float], bool]) -> None:
    """Whole numbers are simpler than fractions, and short fractions than long ones."""
    huge = (2.0**53, -(2.0**53), 1e308, -1e308, math.inf, -math.inf)
    value = next((new for new in (0.0, 1.0, -1.0, *huge) if put(new)), value)
    if not math.isfinite(value):
        return
    for scale in (1, 2, 4, 10, 100, 1000, 10**6) if abs(value) <= 2**53 else ():
        for whole in (math.floor(value * scale), math.ceil(value * scale)):
            if whole / scale == value or put(whole / scale):
                _shrink_integer(whole, 0, lambda n: put(n / scale))
                return
    any(put(float(f"{value:.{digits}e}")) for digits in range(16))


def _shrink_text(value: str, put: Callable[[str], bool], first: str) -> None:
    value = delete_runs(value, put)
    # First all of one character together, and then each alone.
    groups = [[n for n, c in enumerate(value) if c == character] for character in dict.fromkeys(value)]
    for places in [*(group for group in groups if len(group) > 1), *([n] for n in range(len(value)))]:

        def keeps(character: str) -> bool:
            nonlocal value
            new = "".join(character if n in places else c for n, c in enumerate(value))
            if kept := put(new):
                value = new
            return kept

        old = value[places[0]]
        if not any(character == old or keeps(character) for character in first) and len(first) > 1:
            lowest(ord(old), lambda code: keeps(chr(code)))
    put("".join(sorted(value, key=ranked)))


def _shrink_bytes(value: bytes, put: Callable[[bytes], bool]) -> None:
    value = delete_runs(value, put)
    for place in range(len(value)):
        before, after = value[:place], value[place + 1 :]
        value = before + bytes([lowest(value[place], lambda n: put(before + bytes([n]) + after))]) + after
    put(bytes(sorted(value)))
