"""The record of one case, kept where a parent can read it after a hang or a crash."""

import io
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from fuzzloom.harness.evidence.literals import Literal
from fuzzloom.harness.recording.fingerprints import Draw
from fuzzloom.isolation.sharing import SharedMemory, integers

_LOG_BYTES = 1 << 24  # only the pages that are written take memory


class Drawn(NamedTuple):
    """A value that the pattern's own code asked the case for."""

    method: str
    label: str
    value: Literal
    position: int | None = None  # of a choice among its options
    is_repeated: bool = False  # the same rest of the input once more


class Argument(NamedTuple):
    name: str
    value: Literal | None  # None for the case
    by_position: bool


class Call(NamedTuple):
    """Of the typed pattern `owner` if `method` is empty, else of that machine's `__init__` or of a step."""

    owner: str
    method: str
    arguments: tuple[Argument, ...]

    def spelled(self, with_case: bool) -> list[str]:
        words = []
        for index, (name, value, by_position) in enumerate(self.arguments):
            if value or with_case:
                is_bare = by_position or not (value or index)
                words.append(("" if is_bare else f"{name}=") + (value.text if value else "case"))
        return words


class Refusal(NamedTuple):
    """Of a machine's step, or else of the arguments that were drawn for it."""

    method: str
    was_called: bool


class Note(NamedTuple):
    name: str
    evidence: object


class Line(NamedTuple):
    """What an adapter has to tell of a case, in its own words."""

    text: str


class Building(NamedTuple):
    """A call of a constructor that has not returned."""

    call: Literal


class Hashed(NamedTuple):
    draw: Draw


Event: TypeAlias = Drawn | Call | Refusal | Note | Line | Building | Hashed


@dataclass(frozen=True)
class Transcript:
    events: list[Event] = field(default_factory=list)
    is_whole: bool = True

    @property
    def draws(self) -> list[Draw]:
        return [event.draw for event in self.events if isinstance(event, Hashed)]

    @property
    def notes(self) -> dict[str, object]:
        return {event.name: event.evidence for event in self.events if isinstance(event, Note)}

    def lines(self) -> Iterator[str]:
        """Each value on a line that ends with it, and each step of a machine as a call."""
        indent = ""
        for event in self.events:
            if isinstance(event, Drawn) and not event.is_repeated:
                yield f"{indent}{event.label} = {event.value.text}\n"
            elif isinstance(event, Call) and event.method:
                indent = "    "  # for what a step draws by itself
                start = (
                    f"machine = {event.owner}" if event.method == "__init__" else f"machine.{event.method}"
                )
                yield f"{start}({', '.join(event.spelled(with_case=False))})\n"
            elif isinstance(event, Call):
                yield from (f"{each.name} = {each.value.text}\n" for each in event.arguments if each.value)
            elif isinstance(event, Refusal) and event.was_called:
                yield f"{indent}# {event.method} was refused\n"
            elif isinstance(event, Line):
                yield from (f"{line}\n" for line in event.text.splitlines())
            elif isinstance(event, Building):
                yield f"{indent}being_built = {event.call.text}\n"
        if not self.is_whole:
            yield "# ... and more, which were not written down\n"


class Log:
    def __init__(self) -> None:
        self._memory = SharedMemory(_LOG_BYTES)
        self._cells = integers(3)  # the bytes in use, the pattern's number, and whether anything is missing
        self._kept = 0

    def begin(self, pattern: int) -> None:
        self._cells[0], self._cells[1], self._cells[2], self._kept = 0, pattern, 0, 0

    @property
    def pattern(self) -> int:
        return self._cells[1]

    @property
    def is_closed(self) -> bool:
        return bool(self._cells[2])

    def close(self) -> None:
        self._cells[2] = 1

    def add(self, event: Event) -> None:
        """A `Building` lasts only until the next event."""
        self._cells[0] = start = self._kept
        end = start + len(record := pickle.dumps(event))
        # Half of the room is kept for hashes, since stored findings count on having them all.
        if end > (_LOG_BYTES if isinstance(event, Hashed) else 0 if self.is_closed else _LOG_BYTES // 2):
            self.close()
            return
        self._memory[start:end] = record
        self._cells[0], self._kept = end, start if isinstance(event, Building) else end

    def read(self) -> Transcript:
        records, events = io.BytesIO(self._memory[: (end := self._cells[0])]), []
        while records.tell() < end:
            events.append(pickle.load(records))
        return Transcript(events, not self.is_closed)
