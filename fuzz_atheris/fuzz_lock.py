"""ftllexengine's RWLock and fasteners' ReaderWriterLock against a model, with the input picking turns."""

import threading
from types import SimpleNamespace

from fuzz_common import Case, Fuzzer, attempt, instrument

with instrument("ftllexengine.runtime.rwlock", "fasteners"):
    import fasteners
    from ftllexengine.runtime.rwlock import RWLock

from fuzz_atheris.support.locks import guarding, scripts
from fuzz_atheris.support.locks.model import WITH_TIMEOUTS, check_scripts
from fuzz_atheris.support.locks.scripts import MODES, TICK, Append, Give, GiveUnheld, Rest, Script, Take
from fuzzloom.oracles.threads import on_another_thread

fuzzer = Fuzzer("lock")


@fuzzer.pattern(weight=5)
def reentrant_reads(case: Case) -> None:
    """A reader may enter again, even past a waiting writer, and counts once until its last release."""
    depth = case.integer_near(1, 40)
    reader = [Take("read"), Rest(2), *[scripts.take(case, "read")] * depth, *scripts.gives(case, 6), Rest(2)]
    check_scripts(case, [reader, *scripts.visitors(case, 0, 2)])


@fuzzer.pattern(weight=5)
def reentrant_writes(case: Case) -> None:
    """fasteners counts a writer's entries; ftllexengine refuses the second and keeps the first."""
    writer = [*scripts.nested(case, "write", 6), Rest(2), *scripts.gives(case, 4), Rest(2)]
    check_scripts(case, [writer, *scripts.visitors(case, 0, 2)])


@fuzzer.pattern(weight=4)
def negative_timeout(case: Case) -> None:
    """Any timeout below zero is a ValueError, whoever holds the lock, and changes nothing."""
    refused = Take(case.choice(MODES), scripts.negative_timeout(case))
    before = [scripts.take(case)] if case.boolean() else []
    caller: Script = [*before, Rest(1), refused, Take(case.choice(MODES), case.choice((0.0, -0.0, 0, 5)))]
    check_scripts(case, [caller, *scripts.visitors(case, 0, 1)], WITH_TIMEOUTS)


@fuzzer.pattern(weight=4)
def release_without_acquire(case: Case) -> None:
    """Releasing a hold that the thread does not have is a RuntimeError, and changes nothing."""
    stray = GiveUnheld(case.choice(MODES))
    caller: Script = [
        Rest(case.integer(0, 3)),
        stray,
        scripts.take(case),
        stray,
        Give(),
        stray,
        Take("write"),
    ]
    check_scripts(case, [caller, *scripts.visitors(case, 0, 2)])


@fuzzer.pattern(weight=8)
def upgrade_rejection(case: Case) -> None:
    """A reader that asks to write would wait for itself, so it is refused until its last release."""
    upgrade = scripts.take(case, "write", timed=True)
    reader = [*scripts.nested(case, "read", 3), Rest(2), upgrade, *scripts.gives(case, 3), upgrade]
    check_scripts(case, [reader, *scripts.visitors(case, 0, 2)])


@fuzzer.pattern(weight=6)
def decorator_correctness(case: Case) -> None:
    """A guarded method runs once, under its lock, and its arguments, result and exception pass through."""
    fail, args, kwargs = case.boolean(), tuple(case.take(case.integer(0, 3))), {"key": case.integer(0, 255)}
    guards = {"fasteners": guarding.fasteners_guard(case), "ftllexengine": guarding.ftllexengine_guard(case)}
    for library, guard in guards.items():
        with case.part(library):
            result, seen = guarding.call_guarded(guard, *args, fail=fail, **kwargs)
            expected = "raised" if fail else "returned", (guard.owner, args, kwargs)
            case.equal(result, expected, "a decorator passes the call through", guard.name)
            states = seen, guard.state()
            held = states == ([guard.held], guard.free)
            case.check(held, "a decorator holds its lock for the call alone", guard.name, states=states)


@fuzzer.pattern(weight=5)
def zero_timeout_nonblocking(case: Case) -> None:
    """With a timeout of zero a thread gets a free lock, and never waits for one that is not."""
    tries: Script = []
    for _ in case.times(1, 4):
        tries += Rest(case.integer(0, 2)), Take(case.choice(MODES), case.choice((0.0, 0, -0.0))), Give()
    check_scripts(case, [[scripts.take(case), Rest(4)], tries, *scripts.visitors(case, 0, 1)], WITH_TIMEOUTS)
    with case.part("fasteners"):
        lock = threading.Lock()
        with fasteners.try_lock(lock) as first:
            with fasteners.try_lock(lock) as second:
                pass
            kept = lock.locked()
        states = first, second, kept, lock.locked()
        case.equal(states, (True, False, True, False), "try_lock takes only a free lock")


@fuzzer.pattern(weight=10)
def write_to_read_downgrade(case: Case) -> None:
    """In fasteners a writer's reads outlive its write lock; ftllexengine refuses them."""
    reads = scripts.nested(case, "read", 4)
    writer = [scripts.take(case, "write"), *reads, Give(skip=len(reads)), *scripts.anything(case, 5)]
    check_scripts(case, [writer])


@fuzzer.pattern(weight=8)
def rapid_lock_cycling(case: Case) -> None:
    """A read-modify-write under the write lock loses nothing, however the threads are switched."""
    threads, cycles = case.integer(2, 4), case.integer(1, 5)
    cycle: list[Script] = [
        [scripts.take(case), Append(), Give(), Take("write"), Append(), Give()] for _ in range(threads)
    ]
    check_scripts(case, [steps * cycles for steps in cycle])


@fuzzer.pattern(weight=6)
def cross_thread_handoff(case: Case) -> None:
    """Writers that queue behind one another each get the lock once; in fasteners, in order of arrival."""
    writers: list[Script] = [
        [Rest(case.integer(0, 3)), scripts.take(case, "write"), Rest(4), Append(), scripts.give(case)]
        for _ in case.times(2, 5)
    ]
    check_scripts(case, [[*steps, Take("write"), Append()] if case.boolean() else steps for steps in writers])


@fuzzer.pattern(weight=12)
def concurrent_readers(case: Case) -> None:
    """No reader waits for another, and all that waited for a writer get in when it leaves."""
    writer: list[Script] = [[Take("write"), Rest(4)]] if case.boolean() else []
    readers: list[Script] = [
        [Rest(case.integer(0, 3)), *scripts.nested(case, "read", 2), Rest(8)] for _ in case.times(2, 6)
    ]
    check_scripts(case, writer + readers)


@fuzzer.pattern(weight=8)
def timeout_acquisition(case: Case) -> None:
    """A timeout comes neither early nor late, and a writer that gives up lets the readers behind it in."""
    stay = case.integer(1, 12)
    holder: Script = [scripts.take(case), Rest(stay)]
    hurried = Take(case.choice(MODES), case.integer_near(0, 16, stay - 1) * TICK)
    others = case.many(0, 3, scripts.visit, timed=True)
    check_scripts(case, [holder, [Rest(1), hurried, Give(), Take(hurried.mode)], *others], WITH_TIMEOUTS)


@fuzzer.pattern(weight=8)
def downgrade_then_contention(case: Case) -> None:
    """Reads taken under a write lock bar writers, and admit readers, until the last is given back."""
    reads = scripts.nested(case, "read", 3)
    writer = [
        Take("write"),
        Rest(2),
        *reads,
        Give(skip=len(reads)),
        Rest(2),
        *scripts.gives(case, 3),
        Rest(2),
    ]
    check_scripts(case, [writer, scripts.visit(case, "write"), *scripts.visitors(case, 0, 2)])


@fuzzer.pattern(weight=15)
def reader_writer_exclusion(case: Case) -> None:
    """A writer shares the lock with nobody."""
    visitors = [scripts.visit(case, "write"), *scripts.visitors(case, 1, 4)]
    check_scripts(case, [steps + scripts.visit(case) if case.boolean() else steps for steps in visitors])


@fuzzer.pattern(weight=10)
def writer_preference(case: Case) -> None:
    """Readers that arrive after a writer has begun to wait go in after it."""
    writer: Script = [Rest(1), scripts.take(case, "write", timed=True), Rest(1)]
    late = [[Rest(2), *scripts.visit(case, "read", timed=True)] for _ in case.times(1, 3)]
    check_scripts(case, [[scripts.take(case), Rest(case.integer(3, 12))], writer, *late])


@fuzzer.pattern(weight=6)
def reader_starvation(case: Case) -> None:
    """Readers whose stays overlap would never leave the lock free, yet a writer gets in."""
    rounds, writer = case.integer(2, 5), scripts.visit(case, "write")
    stay: Script = [Take("read"), Rest(3), Give()]
    check_scripts(case, [*([Rest(start), *stay * rounds] for start in case.times(2, 3)), writer])


@fuzzer.pattern(weight=7, raw=True)
def mixed_contention(case: Case) -> None:
    """Any steps on any threads, misuse included, follow the model."""
    check_scripts(case, case.many(1, 4, scripts.anything, 10))


@fuzzer.pattern(weight=1)
def pending_writer_rejection(case: Case) -> None:
    """In fasteners a waiting writer that asks to read would wait for itself, so it is refused."""
    held = case.choice(MODES)
    expected, actual = ["read refused", "write granted"], guarding.read_as_pending_writer(held, case.take(16))
    case.equal(actual, expected, "a waiting writer cannot read", held)


@fuzzer.pattern(weight=2)
def lock_lists(case: Case) -> None:
    """`fasteners.locked` takes a list of locks in order, and gives back in reverse all that it got."""
    notes: list[object] = []
    faults = [case.choice(("", "", "release", "acquire")) for _ in case.times(0, 5)]
    owner = SimpleNamespace(_lock=[guarding.NotedLock(n, notes, fault) for n, fault in enumerate(faults)])
    logger = SimpleNamespace(exception=lambda *message: notes.append("logged"))
    method = fasteners.locked(logger=logger)(lambda self: notes.append("called"))
    refused = isinstance(attempt(lambda: method(owner), threading.ThreadError), Exception)
    got = [*faults, "acquire"].index("acquire")
    expected: list[object] = [("acquire", n) for n in range(got)]
    expected.append(("acquire", got) if got < len(faults) else "called")
    for n in reversed(range(got)):
        expected += [("release", n), *["logged"] * (faults[n] == "release")]
    right = notes == expected and refused == (got < len(faults))
    case.check(right, "a list of locks is held like a stack", expected=expected, actual=notes)


@fuzzer.pattern(weight=3)
def system_threads(case: Case) -> None:
    """The locks' own conditions and the real clock behave as the scheduled ones do."""
    readers, held, wanted = case.integer(2, 3), case.choice(MODES), case.choice(MODES)
    with case.part("ftllexengine"):
        lock, timeout = RWLock(), case.integer(0, 2) / 10_000
        counts = guarding.meet_inside(lock.read, lambda: lock.reader_count, readers)
        case.equal(counts, [readers] * readers, "readers are inside together")
        with getattr(lock, held)():
            barred = on_another_thread(lambda: guarding.times_out(lock, wanted, timeout))
        conflict = "write" in (held, wanted)
        case.check(barred == conflict, "a timed attempt fails only on a conflict", f"{wanted} beside {held}")
    with case.part("fasteners"):
        other = fasteners.ReaderWriterLock()
        inside = guarding.meet_inside(other.read_lock, other.is_reader, readers)
        case.equal(inside, [True] * readers, "readers are inside together")
        with getattr(other, f"{held}_lock")() as outer, other.read_lock() as inner:
            other.release_read_lock()  # A read block tolerates this.
        if held == "write":
            with other.write_lock(), other.write_lock() as inner:
                pass
        case.check(outer is inner is other and not other.owner, "a block yields its lock and frees it", held)


if __name__ == "__main__":
    fuzzer.main()
