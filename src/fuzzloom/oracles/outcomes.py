"""Two calls that must give the same value, or both refuse."""

from collections.abc import Callable, Iterator
from itertools import islice

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case
from fuzzloom.harness.evidence.equality import first_difference
from fuzzloom.harness.target.blame import Traceback
from fuzzloom.harness.target.packages import Targets
from fuzzloom.harness.target.source import expression_at

_MOST_ITEMS = 10_000  # of an iterator, which may be endless


def same_outcome(
    case: Case,
    actual: Callable[[], object],
    expected: Callable[[], object],
    invariant: str,
    *refusals: type[Exception],
    **evidence: object,
) -> bool:
    """Check that the calls give equal values, or that each raises one of `refusals`.

    The cause is the kind and the place of the difference. Any other exception goes on, and is a finding.
    """
    if not (callable(actual) and callable(expected) and isinstance(invariant, str)):
        raise FuzzloomError(
            "same_outcome() takes two functions and a claim:"
            ' same_outcome(case, lambda: new(x), lambda: old(x), "both agree", ValueError)'
        )
    (got, our_refusal), (wanted, their_refusal) = _outcome(actual, refusals), _outcome(expected, refusals)
    if our_refusal is not None and their_refusal is not None:
        return case.check(True, invariant)
    evidence |= {"expected": wanted, "actual": got}
    for refusal, kind in (our_refusal, "only the first refuses"), (their_refusal, "only the second refuses"):
        if refusal is not None:
            cause = f"{kind}, with {_place_of(refusal)}"
            return case.check(False, invariant, cause, **{"traceback": Traceback(refusal)} | evidence)
    if difference := first_difference(got, wanted):
        return case.check(False, invariant, difference.cause, **{"difference": difference} | evidence)
    return case.check(True, invariant)


def _outcome(
    call: Callable[[], object], refusals: tuple[type[Exception], ...]
) -> tuple[object, Exception | None]:
    """What to show of it, and its refusal. An iterator does its work, and refuses, only when it is read."""
    try:
        value = call()
        return (list(islice(value, _MOST_ITEMS)) if isinstance(value, Iterator) else value), None
    except refusals as error:
        return error, error


def _place_of(refusal: Exception) -> str:
    """Its type, the expression that raised it, and the caller, since many refusals share one helper.

    Unlike a signature, this looks into the standard library, which is often the reference.
    """
    traces = []
    trace = refusal.__traceback__
    while trace and (trace := trace.tb_next):  # the first is our own frame
        traces.append(trace)
    if not traces:
        return type(refusal).__qualname__
    code = traces[-1].tb_frame.f_code
    expression = expression_at(code.co_filename, code, traces[-1].tb_lasti)
    caller = f" < {traces[-2].tb_frame.f_code.co_qualname}" if len(traces) > 2 else ""
    place = f"{Targets().name(code.co_filename)}:{code.co_qualname} {expression}{caller}"
    return f"{type(refusal).__qualname__} in {place}"
