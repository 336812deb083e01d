"""Sharing weight among the calls, by how much of the library each one runs that no better one does."""

import inspect
import io
from collections.abc import Iterable
from functools import partial
from types import CodeType
from typing import Any

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import BOOL, BYTES, NONE, STR, Kind
from fuzzloom.scaffold.planning.plan import Call, Passed, Plan

_HEAVIEST = 40
_FUNCTION = 400  # bytes of bytecode in a typical one
_NEW_SHARE = 0.15  # with less new code than this, a call is another way into the same code
_MANY_OPTIONS = 5
_TEXTS = {STR, BYTES, Kind(io.StringIO), Kind(io.BytesIO)}
_CHOICES = {
    BOOL.head,
    NONE.head,
    list,
    kinds.UNION,
    kinds.LITERAL,
    kinds.WORD.head,
    *(e.head for e in kinds.RANGES),
}


def weigh(plan: Plan) -> None:
    methods = [method for subject in plan.subjects.values() for method in subject.methods]
    seen: dict[bool, set[CodeType]] = {True: set(), False: set()}  # from text, and from other values
    for call in sorted(filter(partial(_has_data, plan), plan.calls + methods), key=_promise, reverse=True):
        weight, earlier = _worth(call), seen[_reads_text(call)]
        has_settings = call.member.owner and plan.subjects[call.member.owner].settings
        only_stores = inspect.isclass(call.member.function) and call.given[0].passed is Passed.OPTION
        is_known = _size(call.reached - earlier) < _NEW_SHARE * _size(call.reached)
        if only_stores or (is_known and not has_settings):
            weight /= 5
        if sum(each.passed is Passed.OPTION for each in call.parameters) >= _MANY_OPTIONS:
            weight *= 1.5
        call.weight = _rounded(weight)
        earlier |= call.reached
    readers = {call.member.path: call for call in plan.calls}
    for inverse in plan.inverses:
        reader = readers.get(inverse.read.path) or Call(inverse.read, [])
        inverse.weight = _rounded(_worth(reader) / (1 if inverse.law and not inverse.in_table else 4))
    for inverse in plan.inverses:
        if inverse.source and inverse.law:  # the law makes the same call, and checks more
            inverse.source.weight = _rounded(inverse.source.weight / 2)


def _size(codes: Iterable[CodeType]) -> int:
    return sum(len(code.co_code) for code in codes)


def _worth(call: Call) -> float:
    return float(2 * (_size(call.reached) / _FUNCTION) ** 0.6)


def _rounded(weight: float) -> int:
    return max(1, min(_HEAVIEST, round(weight)))


def _promise(call: Call) -> float:
    """Of two ways into the same code, the better takes plain text and needs no object."""
    return _size(call.reached) * (1 + 0.1 * call.takes_text + 0.1 * (not call.member.owner))


def _reads_text(call: Call) -> bool:
    return not _TEXTS.isdisjoint(kinds.options(call.given[0].kind))


def _has_data(plan: Plan, call: Call) -> bool:
    """A few switches are soon tried, however much code they run. So is an object made from switches."""
    heads = _heads(call)
    makers = [maker for head in heads & plan.subjects.keys() for maker in plan.subjects[head].makers]
    return bool(heads.union(*map(_heads, makers)) - plan.subjects.keys() - _CHOICES)


def _heads(call: Call) -> set[Any]:
    return {part.head for each in call.given for part in kinds.walk(each.kind)}
