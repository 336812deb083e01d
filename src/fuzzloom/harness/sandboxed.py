"""The imports and the patterns of a harness that asks for the sandbox."""

from collections import Counter
from contextlib import AbstractContextManager
from functools import cache
from typing import NoReturn

from fuzzloom.harness.case import Abandoned, Case, Refused
from fuzzloom.harness.failure import Failure
from fuzzloom.harness.pattern import Pattern
from fuzzloom.harness.target.packages import Targets, targets_being_named
from fuzzloom.harness.target.source import expression_at
from fuzzloom.isolation.injection import with_probes
from fuzzloom.isolation.sandbox.hook import Sandbox, sandbox
from fuzzloom.isolation.sandbox.rule import Blocked

INJECTION = "fuzzed text does not reach"

# An input that got as far as a blocked call is tried again with probes in it, these times at each place.
_PROBED_BLOCKS = (1, 2, 4, 16, 64, 256)

_watched: set[Targets] = set()
_blocks = Counter[object]()


class _Over(Abandoned):
    """A call was blocked. No part or step of the case goes on after it."""


class _Deaf:
    """The listener of a case that is over. The target may have caught `_Over`, and now be in any state."""

    def __getattr__(self, name: str) -> NoReturn:
        raise _Over


@cache
def _sandbox() -> Sandbox:
    """Made when it is first needed, since a process never loses the hook."""
    box = sandbox()
    box.is_target, box.stop = lambda file: any(targets.label(file) for targets in _watched), Refused
    return box


def sandboxed() -> AbstractContextManager[None]:
    """Import the code under test inside this, so that its import cannot act on the machine either."""
    _watched.add(targets_being_named())
    return _sandbox().importing("if you trust that, take `sandboxed()` out of the harness")


class SandboxedPattern(Pattern):
    __slots__ = ()

    def __post_init__(self) -> None:
        Pattern.__post_init__(self)
        _watched.add(targets_being_named())

    def run(self, case: Case) -> None:
        listener, box = case._listener, _sandbox()
        blocked: list[Blocked] = []

        def on_block(call: Blocked) -> NoReturn:
            blocked.append(call)
            case._listener = _Deaf()
            raise _Over

        box.enter(case._bytes, on_block)
        try:
            Pattern.run(self, case)
        except (_Over, Refused):
            pass
        finally:
            box.leave()
            case._listener = listener
        if blocked:
            case.refused = True
            case.count(f"blocked: {blocked[0].action}")
            if blocked[0].sink:
                case.fail(_failure(blocked[0]))
            else:
                _blocks[place := (self.name, blocked[0].caller)] += 1
                if _blocks[place] in _PROBED_BLOCKS:
                    for payload in with_probes(case._bytes):
                        listener.suggest(payload)


def _failure(call: Blocked) -> Failure:
    assert call.caller
    code, offset = call.caller
    file = code.co_filename
    cause = f"{Targets().name(file)}:{code.co_qualname} {expression_at(file, code, offset)}"
    return Failure("invariant", f"{INJECTION} {call.sink}", cause, evidence={"blocked": call.detail})
