"""A readers-writer lock that prefers writers, as both libraries document it, and the judging of a record."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from fuzz_atheris.support.locks.libraries import IDENTITIES, Fasteners, Ftllexengine, Lock
from fuzz_atheris.support.locks.playing import Event, Record, play
from fuzz_atheris.support.locks.scripts import Mode, Script, Take
from fuzz_common import Case

BOTH: tuple[type[Lock], ...] = (Ftllexengine, Fasteners)
WITH_TIMEOUTS: tuple[type[Lock], ...] = (Ftllexengine,)
_ORDER_BYTES = 96


@dataclass(slots=True)
class _Hold:
    take: Take
    nested: bool


class Model:
    def __init__(self, kind: type[Lock]) -> None:
        self.kind = kind
        self.holds: dict[int, list[_Hold]] = defaultdict(list)
        self.holders: dict[Mode, set[int]] = {"read": set(), "write": set()}
        self.waiting: dict[int, Mode] = {}  # In order of arrival.

    def take(self, thread: int, take: Take) -> None:
        self.waiting.pop(thread, None)
        self.holds[thread].append(_Hold(take, nested=thread in self.holders[take.mode]))
        self.holders[take.mode].add(thread)

    def give(self, thread: int, place: int) -> None:
        mode = self.holds[thread].pop(place).take.mode
        if all(hold.take.mode != mode for hold in self.holds[thread]):
            self.holders[mode].remove(thread)

    def waiting_writers(self) -> list[int]:
        return [thread for thread, mode in self.waiting.items() if mode == "write"]

    def misuse(self, thread: int, take: Take) -> tuple[str, type[Exception]] | None:
        """Why the request must be refused, and with what."""
        if take.timeout is not None and take.timeout < 0:
            return "negative timeout", ValueError
        if thread in self.holders["write"]:
            return None if self.kind.writer_may_nest else (f"{take.mode} inside write", RuntimeError)
        if take.mode == "write" and thread in self.holders["read"]:
            return "upgrade", RuntimeError
        return None

    def obstacle(self, thread: int, mode: Mode) -> str | None:
        """What keeps the thread from having the lock now."""
        readers, writers, queue = self.holders["read"], self.holders["write"], self.waiting_writers()
        if thread in writers or (mode == "read" and thread in readers):
            return None
        if writers:
            return "writer"
        if mode == "read":
            return "waiting writer" if queue else None
        if readers:
            return "reader"
        return "earlier writer" if self.kind.writers_take_turns and queue and queue[0] != thread else None

    def gauges(self, thread: int, writers: set[int]) -> dict[str, object]:
        readers, queue = self.holders["read"], self.waiting_writers()
        return {
            "reader_count": len(readers),
            "writer_active": bool(writers),
            "writers_waiting": len(queue),
            "owner": "w" if writers else "r" if readers else None,
            "has_pending_writers": bool(queue),
            "is_reader": thread in readers,
            "is_writer": thread in writers,
            "is_writer_or_pending": thread in writers or thread in queue,
        }


def check_scripts(case: Case, scripts: Sequence[Script], kinds: Sequence[type[Lock]] = BOTH) -> None:
    """Play the scripts on each lock, in an order drawn from the input, and hold every event to the model."""
    identity, order = case.integer(0, len(IDENTITIES) - 1), case.take(_ORDER_BYTES)
    for kind in kinds:
        with case.part(kind.name):
            record = play(kind, scripts, order, identity)
            case.count("threads", len(scripts))
            case.count("thread switches", record.switches)
            case.count("deadlocks", record.stuck is not None)
            case.share("contended", any(event.kind == "waits" for event in record.events))
            judge = _Judge(case, Model(kind), record)
            # Once the lock and the model differ, all that follows is the same bug again.
            if all(judge.accepts(event) for event in record.events):
                case.check(not record.stuck, "every thread finishes", record.stuck, events=record)
            case.check(record.shared == record.appended, "no writer's entry is lost", events=record)


class _Judge:
    def __init__(self, case: Case, model: Model, record: Record) -> None:
        self.case, self.model, self.record = case, model, record
        self.asked_at: dict[int, float] = {}
        self.deadlines: dict[int, float] = {}

    def accepts(self, event: Event) -> bool:
        step, out_of_turn = f"{event.kind} {event.take.mode}", ""
        match event.kind:
            case "asks":
                self.asked_at[event.thread] = event.time
                self.deadlines.pop(event.thread, None)
                return True
            case "idle":
                return self._idle()
            case "gives":
                out_of_turn = self._out_of_turn(event)
                ok = self._gives(event)
            case "gives unheld":
                refused = type(event.error) is RuntimeError
                ok = self.case.check(refused, "only a holder can release", step, events=self.record)
            case _:
                ok = self._answer(event)
        writers = self.model.holders["write"]
        expected = self.model.gauges(event.thread, writers)
        wrong = next((name for name, value in event.gauges.items() if value != expected[name]), None)
        if wrong and out_of_turn:
            # The known bugs let go of a write lock that is still held, or keep one that is not.
            known = self.model.gauges(event.thread, writers ^ {event.thread})
            step += out_of_turn if event.gauges.items() <= known.items() else ""
        return ok and self.case.check(
            not wrong, "the lock reports its true state", step, gauge=wrong, at=event, events=self.record
        )

    def _idle(self) -> bool:
        model = self.model
        forgotten = [mode for thread, mode in model.waiting.items() if not model.obstacle(thread, mode)]
        return self.case.check(
            not forgotten, "a waiter is woken once the lock is free for it", forgotten[:1], events=self.record
        )

    def _gives(self, event: Event) -> bool:
        if event.error:
            raise event.error
        self.model.give(event.thread, event.place)
        return self.case.check(
            not event.swallowed, "an exception leaves the block", event.take.mode, events=self.record
        )

    def _out_of_turn(self, event: Event) -> str:
        """Names the end of a write block that is not the mirror image of its start."""
        holds = self.model.holds[event.thread]
        hold, last = holds[event.place], sum(h.take.mode == "write" for h in holds) == 1
        if hold.take.mode == "read" or not hold.take.block or hold.nested != last:
            return ""
        return ", by an inner block that ends last" if last else ", by an outer block that ends early"

    def _answer(self, event: Event) -> bool:
        case, model, thread, take = self.case, self.model, event.thread, event.take
        if misuse := model.misuse(thread, take):
            name, refusal = misuse
            case.count("misuses")
            if event.error and not isinstance(event.error, RuntimeError | ValueError | TimeoutError):
                raise event.error
            return case.check(type(event.error) is refusal, "misuse is refused", name, events=self.record)
        if event.error and not isinstance(event.error, TimeoutError):
            raise event.error
        obstacle = model.obstacle(thread, take.mode)
        if event.kind == "takes":
            return self._takes(event, obstacle)
        if not case.check(obstacle, "a free lock is granted at once", take.mode, events=self.record):
            return False
        timeout = inf if take.timeout is None else take.timeout
        if event.kind == "fails":
            case.count("timeouts")
            model.waiting.pop(thread, None)
            due = event.time >= self.asked_at[thread] + timeout
            return case.check(due, "a timeout does not come early", take.mode, events=self.record)
        model.waiting.setdefault(thread, take.mode)
        deadline = self.deadlines.setdefault(thread, event.time + timeout)
        in_time = event.time < deadline and (inf if event.until is None else event.until) <= deadline
        return case.check(in_time, "no wait outlasts its timeout", take.mode, events=self.record)

    def _takes(self, event: Event, obstacle: str | None) -> bool:
        case, model, mode, record = self.case, self.model, event.take.mode, self.record
        model.take(event.thread, event.take)
        case.share("shared by readers", len(model.holders["read"]) > 1)
        alone = obstacle not in ("reader", "writer")
        return (
            case.check(alone, "a writer holds the lock alone", f"{mode} beside a {obstacle}", events=record)
            and case.check(obstacle != "waiting writer", "a waiting writer bars new readers", events=record)
            and case.check(obstacle != "earlier writer", "writers are served in order", events=record)
        )
