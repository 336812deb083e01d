import asyncio
import functools
from contextlib import suppress

import pytest

from fuzzloom.findings.execution.executor import run_last
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.harness.failure import LEFT_PENDING
from fuzzloom.isolation.limits import Limits
from tests.harness.running import claims, encoded, harness_of, run, step

kept = []  # as a target keeps its tasks, so that no finaliser reports them


async def fails():
    await asyncio.sleep(0)
    return 1 / 0


async def waits():
    await asyncio.Event().wait()


def test_every_case_runs_on_one_loop_with_its_parameters():
    seen = []

    async def pattern(case, number: int):
        await asyncio.sleep(0)
        seen.append((asyncio.get_running_loop(), number))
        case.check(number < 5, "it is small")

    assert claims(pattern, encoded(int, 4)) == []
    assert claims(pattern, encoded(int, 5)) == [("it is small", "")]
    assert seen == [(seen[0][0], 4), (seen[0][0], 5)]


async def leaves_pending(case):
    kept.append(asyncio.create_task(waits()))


async def makes_a_task_itself(case):
    kept.append(asyncio.Task(waits()))


async def leaves_one_that_will_not_stop(case):
    async def stubborn():
        with suppress(asyncio.CancelledError):
            await waits()
        await waits()

    kept.append(asyncio.create_task(stubborn()))


async def leaves_failed(case):
    kept.append(asyncio.create_task(fails()))


async def leaves_a_failed_future(case):
    kept.append(asyncio.get_running_loop().create_future())
    kept[-1].set_exception(KeyError())


async def fails_in_a_callback(case):
    asyncio.get_running_loop().call_soon(lambda: [][0])


async def is_cancelled(case):
    asyncio.current_task().cancel()
    await waits()


async def exits(case):
    raise SystemExit


async def tidy(case):
    kept.append(asyncio.create_task(waits()))
    await asyncio.sleep(0)
    kept[-1].cancel()
    await asyncio.gather(fails(), return_exceptions=True)
    asyncio.get_running_loop().call_later(0.001, lambda: 1 / 0)


async def sleeps(case):
    await asyncio.sleep(0.005)


@pytest.mark.parametrize(
    ("pattern", "headlines"),
    [
        (leaves_pending, [LEFT_PENDING]),
        (makes_a_task_itself, [LEFT_PENDING]),
        (leaves_one_that_will_not_stop, [LEFT_PENDING]),
        (leaves_failed, ["ZeroDivisionError"]),
        (leaves_a_failed_future, ["KeyError"]),
        (fails_in_a_callback, ["IndexError"]),
        (is_cancelled, ["CancelledError"]),
        (exits, ["SystemExit"]),
        (tidy, []),
    ],
)
def test_what_a_case_leaves_is_its_own_finding_and_not_the_next_ones(pattern, headlines):
    assert [headline for headline, _ in claims(pattern)] == headlines
    assert claims(sleeps) == []


def test_a_pending_task_is_known_by_its_function():
    assert claims(leaves_pending) == [(LEFT_PENDING, "waits")]


def test_a_deadlock_is_known_by_where_its_tasks_wait():
    async def pattern(is_alone: bool):
        await (waits() if is_alone else asyncio.create_task(asyncio.Queue().get()))

    executor = HarnessExecutor(harness_of(pattern))
    hangs = [run_last(executor, [data], Limits(seconds=1)).occurrences[0] for data in (b"\1", b"\0")]
    assert "waits `await asyncio.Event().wait()`" in hangs[0].cause
    assert "Queue().get()" in hangs[1].cause
    assert hangs[0].drawn == "is_alone = True\n"


def test_a_refusal_in_a_task_group_is_a_refusal():
    async def refuses(case):
        with case.allow(ZeroDivisionError):
            await fails()

    async def pattern(case):
        kept.append(asyncio.create_task(waits()))
        async with asyncio.TaskGroup() as group:
            group.create_task(refuses(case))

    verdict = run(pattern)
    assert (verdict.failures, verdict.refused) == ([], True)


@pytest.mark.parametrize("call", [lambda coroutine: coroutine, asyncio.run])
def test_a_decorator_may_pass_the_coroutine_on_or_run_it(call):
    async def pattern(case):
        await fails()

    assert len(claims(functools.wraps(pattern)(lambda case: call(pattern(case))))) == 1


class Worker:
    def __init__(self):
        self.task = asyncio.create_task(waits())

    async def work(self, case, number: int):
        await asyncio.sleep(0)
        case.check(number != 3, "it is not three")

    def stop(self):
        self.task.cancel()


def test_a_machine_may_mix_plain_and_async_steps():
    assert claims(Worker, step(0, 2) + step(1)) == []
    assert claims(Worker, step(0, 3)) == [("it is not three", ""), (LEFT_PENDING, "waits")]


def test_a_refusal_in_a_task_group_ends_only_its_step():
    class Machine:
        async def refuse(self, case):
            async with asyncio.TaskGroup():
                with case.allow(ZeroDivisionError):
                    await fails()

        async def fail(self):
            raise KeyError

    assert [headline for headline, _ in claims(Machine, step(0) + step(1))] == ["KeyError"]
