"""The peers, pointed at the very functions that have the bug. They go on past every other failure.

python -m bench.libraries.peers PEER BUG SYMPTOM FINDINGS
"""

import pkgutil
import signal
import sys
import traceback
from collections.abc import Callable
from functools import partial, wraps
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import Mock

from bench.libraries.manifest import HANG_SECONDS, Bug, all_bugs
from fuzzloom.isolation.sandbox.hook import sandbox


class Stopped(BaseException):
    """By the sandbox, or by the clock."""


def _stop(*reason: object) -> NoReturn:
    raise Stopped(*reason)


def _symptom(call: Callable[[], object], folder: str) -> str:
    """As `Bug.symptom` words it."""
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    sandbox().enter(b"", _stop)
    try:
        call()
    except Stopped as stop:
        return "hang" if stop.args[0] == signal.SIGPROF else ""
    except Exception as error:
        places = [
            f" line {line}, in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename.startswith(folder)
        ]
        return type(error).__name__ + "".join(places[-1:])
    finally:
        sandbox().leave()
        signal.setitimer(signal.ITIMER_PROF, 0)
    return ""


def crash_only(bug: Bug, attempt: Callable[[Callable[[], object]], None]) -> None:
    import atheris

    top = bug.target.partition(".")[0]
    with atheris.instrument_imports(include=[top]):
        for name in bug.entry:
            pkgutil.resolve_name(name)
    call = eval(f"lambda text: {bug.call}", {top: import_module(top)})

    def test_one(data: bytes) -> None:
        attempt(partial(call, atheris.FuzzedDataProvider(data).ConsumeUnicodeNoSurrogates(len(data))))

    atheris.Setup([sys.argv[0], "-seed=1"], test_one)
    atheris.Fuzz()


def ghostwriter(bug: Bug, attempt: Callable[[Callable[[], object]], None]) -> None:
    # It wants Black only to format what it writes, and Black's own dependencies are among the targets.
    sys.modules["black"] = Mock(format_str=lambda source, mode: source)
    import hypothesis
    from hypothesis.extra.ghostwriter import magic

    hypothesis.settings.register_profile(
        "bench",
        database=None,
        deadline=None,
        max_examples=500,
        suppress_health_check=[*hypothesis.HealthCheck],
    )
    hypothesis.settings.load_profile("bench")
    names: dict[str, Any] = {}
    exec(magic(*map(pkgutil.resolve_name, bug.entry)), names)
    tests = [test for name, test in names.items() if name.startswith("test_")]

    def going_on(inner: Callable[..., object]) -> Callable[..., None]:
        return wraps(inner)(lambda *values, **named: attempt(partial(inner, *values, **named)))

    for test in tests:
        test.hypothesis.inner_test = going_on(test.hypothesis.inner_test)
    while tests:
        for test in list(tests):
            try:
                test()
            except Exception:  # it has no strategy for some argument
                traceback.print_exc(limit=0)
                tests.remove(test)


PEERS = {"crash-only": crash_only, "ghostwriter": ghostwriter}


def main(peer: str, name: str, wanted: str, findings: str) -> None:
    bug = next(bug for bug in all_bugs() if bug.name == name)
    folder = str(bug.release(bug.broken))
    signal.signal(signal.SIGPROF, _stop)

    def attempt(call: Callable[[], object]) -> None:
        if _symptom(call, folder) == wanted:
            Path(findings, "found").mkdir(parents=True)
            signal.pause()

    PEERS[peer](bug, attempt)


if __name__ == "__main__":
    main(*sys.argv[1:])
