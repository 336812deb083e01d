"""The failure, if any, that one outcome shows."""

import signal

from fuzzloom.blackbox.judging.causes import SANITIZER, crash_cause, error_cause, readable
from fuzzloom.blackbox.judging.noise import denoised
from fuzzloom.blackbox.running.outcome import Outcome
from fuzzloom.blackbox.target import Target
from fuzzloom.harness.failure import Failure, Kind

_SIGNAL_NAMES = {number.value: number.name for number in signal.Signals}
_FATAL = (signal.SIGILL, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGSEGV)
# A shell passes its child's signal on as 128 + n, and a Python wrapper as 256 - n.
_PASSED_ON = {code: number.value for number in _FATAL for code in (128 + number, 256 - number)}


def ending_of(outcome: Outcome) -> str:
    if outcome.limit:
        return "hang" if outcome.limit == "timeout" else "out of memory"
    return _signal_name(-outcome.code) if outcome.code < 0 else f"exit {outcome.code}"


def _signal_name(number: int) -> str:
    return _SIGNAL_NAMES.get(number, f"signal {number}")


def failure_of(target: Target, data: bytes, outcome: Outcome) -> Failure | None:
    if outcome.code == 0 and not outcome.limit:
        return None
    kind: Kind
    headline, text = ending_of(outcome), readable(denoised(outcome.stderr or outcome.stdout, target.ignore))
    if outcome.limit:
        kind, cause = outcome.limit, outcome.place
    elif outcome.code < 0 or SANITIZER.search(text):
        kind, cause = "crash", outcome.place or crash_cause(text, data)
    elif outcome.code in target.ok_exit:
        return None
    elif outcome.code in _PASSED_ON:
        kind, headline, cause = "crash", _signal_name(_PASSED_ON[outcome.code]), crash_cause(text, data)
    else:
        kind, cause = "exception", error_cause(text, data)
    streams = {"stdout": outcome.stdout, "stderr": outcome.stderr}
    evidence = {name: as_text(content) for name, content in streams.items() if content}
    return Failure(kind, headline, cause, part=target.name, pattern=target.name, evidence=evidence)


def as_text(output: bytes) -> str:
    return output.decode(errors="backslashreplace")
