"""ftllexengine's AsyncFluentBundle: its answers, and its limit on pending calls."""

import asyncio
from threading import Event
from unittest import mock

from ftllexengine import AsyncFluentBundle
from ftllexengine.integrity import DataIntegrityError

from fuzz_atheris.support.fluent.runtime.probes import Pausing
from fuzz_common import Case

LIMITS = ("source_size", "nesting_depth", "parse_errors", "stream_line_length", "expansion_size")
_TURNS = 8  # of the event loop: enough for a call that is let in to reach the executor


async def compare(
    case: Case, twin: object, plain: object, name: str, *arguments: object, **options: object
) -> None:
    """A method or a property gives the same on both bundles, or the same refusal."""
    answers = []
    for bundle in twin, plain:
        try:
            answer = getattr(bundle, name)
            answer = answer(*arguments, **options) if callable(answer) else answer
            answers.append(await answer if asyncio.iscoroutine(answer) else answer)
        except (DataIntegrityError, KeyError, ValueError) as error:
            answers.append((type(error), str(error)))
    case.equal(answers[0], answers[1], "an async bundle answers as a plain one", name, arguments=arguments)


async def check_admission(case: Case, limit: int, calls: int, cancelled: int | None) -> None:
    """Each call is held in its thread, so the number that were let in does not depend on timing."""
    resume, loop = Event(), asyncio.get_running_loop()
    pauses = [Pausing(number, resume) for number in range(calls)]

    async def admitted() -> int:
        for _ in range(_TURNS):
            await asyncio.sleep(0)
        return int(executor.call_count)

    async with AsyncFluentBundle(
        "en", use_isolating=False, max_workers=calls, max_pending_operations=limit
    ) as bundle:
        await bundle.add_resource("m = { $x }")
        with mock.patch.object(loop, "run_in_executor", wraps=loop.run_in_executor) as executor:
            tasks = [asyncio.create_task(bundle.format_pattern("m", {"x": pause})) for pause in pauses]
            try:
                before = after = await admitted()
                for pause in pauses[:before]:
                    pause.arrived.wait()
                if cancelled is not None:
                    tasks[cancelled].cancel()
                    after = await admitted()
            finally:
                resume.set()
                results = await asyncio.gather(*tasks, return_exceptions=True)
    case.equal(before, min(limit, calls), "as many calls are let in as max_pending_operations")
    cause = "cancelling frees it at once" if after == before + 1 and (cancelled or 0) < limit else None
    case.check(
        after == before, "a call holds its place until its thread ends", cause, limit=limit, after=after
    )
    expected = [asyncio.CancelledError if n == cancelled else (str(n), ()) for n in range(calls)]
    got = [type(each) if isinstance(each, BaseException) else each for each in results]
    case.equal(got, expected, "each call gets its own result")
