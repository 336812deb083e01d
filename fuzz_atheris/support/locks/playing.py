"""Playing scripts on a lock, and recording what happens in the order that it happens."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from threading import get_ident
from typing import Literal, NamedTuple

from fuzz_atheris.support.locks.libraries import Lock, clock_of
from fuzz_atheris.support.locks.scripts import TICK, Append, Give, GiveUnheld, Rest, Script, Step, Take
from fuzzloom.oracles.scheduler import Scheduler


class Event(NamedTuple):
    """No other thread runs between a change to the lock and its event, so events are in their true order."""

    kind: Literal["asks", "waits", "takes", "fails", "gives", "gives unheld", "idle"]
    thread: int
    time: float
    take: Take
    gauges: dict[str, object]
    error: Exception | None = None
    until: float | None = None  # Of a wait.
    place: int = 0  # Of the hold that is given, among the thread's.
    swallowed: bool = False  # The exception that ended the block.

    def __repr__(self) -> str:
        if self.kind == "idle":
            return f"{self.time}: no thread can run"
        error = type(self.error).__name__ if self.error else ""  # Its text may hold a thread's id.
        return f"{self.time}: thread {self.thread} {self.kind} {self.take} {error} {self.gauges}"


@dataclass(slots=True)
class Record:
    events: list[Event] = field(default_factory=list)
    stuck: str | None = None
    switches: int = 0
    appended: list[int] = field(default_factory=list)
    shared: list[int] = field(default_factory=list)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.events))


def play(kind: type[Lock], scripts: Sequence[Script], order: bytes, identity: int = 0) -> Record:
    """Run each script on its own thread against one new lock."""
    scheduler, record = Scheduler(order), Record()
    lock = kind(scheduler, identity)
    running: dict[int, _Player] = {}
    scheduler.on_wait = lambda until: running[get_ident()].note_wait(until)
    scheduler.on_idle = lambda: record.events.append(Event("idle", -1, scheduler.now, Take("read"), {}))
    players = [_Player(n, script, lock, scheduler, record, running) for n, script in enumerate(scripts)]
    with clock_of(scheduler):
        scheduler.run([player.run for player in players])
    record.stuck, record.switches = scheduler.stuck, scheduler.switches
    return record


@dataclass(slots=True)
class _Player:
    thread: int
    script: Script
    lock: Lock
    scheduler: Scheduler
    record: Record
    running: dict[int, "_Player"]
    holds: list[tuple[Take, AbstractContextManager[object]]] = field(default_factory=list)
    asked: Take = field(default=Take("read"))

    def run(self) -> None:
        self.running[get_ident()] = self
        try:
            for step in self.script:
                self._do(step)
            while self.holds:
                self._give(Give())
        finally:
            # After a deadlock: left to the garbage collector, a block would end on some other thread.
            for _, hold in self.holds:
                with suppress(BaseException):
                    hold.__exit__(None, None, None)

    def note_wait(self, until: float | None) -> None:
        self.record.events.append(self._event("waits", self.asked)._replace(until=until))

    def _do(self, step: Step) -> None:
        match step:
            case Take():
                self._take(self.lock.supported(step))
            case Give() if self.holds:
                self._give(step)
            case GiveUnheld(mode) if all(take.mode != mode for take, _ in self.holds):
                error = None
                try:
                    self.lock.release(mode)
                except Exception as raised:
                    error = raised
                self.record.events.append(self._event("gives unheld", Take(mode), error))
            case Rest(ticks) if ticks:
                self.scheduler.block(self.scheduler.now + ticks * TICK)
            case Append() if any(take.mode == "write" for take, _ in self.holds):
                copy = list(self.record.shared)
                self.scheduler.offer_turn()
                self.record.shared = [*copy, self.thread]
                self.record.appended.append(self.thread)

    def _take(self, take: Take) -> None:
        self.asked = take
        self.record.events.append(Event("asks", self.thread, self.scheduler.now, take, {}))
        try:
            hold = self.lock.hold(take)
            hold.__enter__()
        except Exception as error:
            self.record.events.append(self._event("fails", take, error))
        else:
            self.holds.append((take, hold))
            self.record.events.append(self._event("takes", take))

    def _give(self, give: Give) -> None:
        place = max(0, len(self.holds) - 1 - give.skip)
        take, hold = self.holds.pop(place)
        thrown = LookupError("from the block") if give.raising else None
        error, swallowed = None, False
        try:
            swallowed = bool(hold.__exit__(type(thrown) if thrown else None, thrown, None))
        except Exception as raised:
            error = raised
        event = self._event("gives", take, error)
        self.record.events.append(event._replace(place=place, swallowed=swallowed))

    def _event(
        self,
        kind: Literal["waits", "takes", "fails", "gives", "gives unheld"],
        take: Take,
        error: Exception | None = None,
    ) -> Event:
        self.scheduler.may_switch = False
        try:
            return Event(kind, self.thread, self.scheduler.now, take, self.lock.gauges(), error)
        finally:
            self.scheduler.may_switch = True
