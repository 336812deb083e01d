"""Sharing weight among the calls, by how much of the library each one runs that no better one does."""

from types import CodeType

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.planning.plan import Call, Passed, Plan

_HEAVIEST = 20
_NEW_SHARE = 0.15  # with less new code than this, a call is another way into the same code
_MANY_OPTIONS = 5


def weigh(plan: Plan) -> None:
    methods = [method for subject in plan.subjects.values() for method in subject.methods]
    seen: dict[bool, set[CodeType]] = {True: set(), False: set()}  # from text, and from other values
    for call in sorted(plan.calls + methods, key=lambda call: -len(call.reached)):
        size, earlier = len(call.reached), seen[call.takes_text]
        weight = size**0.6 - 1
        if len(call.reached - earlier) < _NEW_SHARE * size:
            weight /= 3
        if sum(each.passed is Passed.OPTION for each in call.parameters) >= _MANY_OPTIONS:
            weight *= 1.5
        call.weight = max(1, min(_HEAVIEST, round(weight)))
        earlier |= call.reached
    readers = {call.member.path: call for call in plan.calls}
    for inverse in plan.inverses:
        reader = readers.get(inverse.read.path) or Call(inverse.read, [])
        is_narrow = any(map(kinds.is_object, kinds.walk(inverse.kind)))
        inverse.weight = max(1, min(_HEAVIEST, round((len(reader.reached) ** 0.6 - 1) / (1 + is_narrow))))
    for inverse in plan.inverses:
        if inverse.source:  # the law makes the same call, and checks more
            inverse.source.weight = max(1, inverse.source.weight // 2)
