"""Trying a package's members in an order in which the result of one can feed the next."""

import copy
import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from types import NoneType

from fuzzloom.oracles.refusals import BadGuess
from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import Kind
from fuzzloom.scaffold.planning.calls import Trier
from fuzzloom.scaffold.planning.guesses import Guesser
from fuzzloom.scaffold.planning.parameters import Reading, Unknown
from fuzzloom.scaffold.planning.plan import SELF, Call, Parameter, Passed, Plan, Subject, fresh
from fuzzloom.scaffold.planning.trials import FATAL, Trials
from fuzzloom.scaffold.planning.weights import weigh
from fuzzloom.scaffold.reading import usage
from fuzzloom.scaffold.reading.examples import Example, Examples
from fuzzloom.scaffold.reading.surface import Member, Surface

_MAKERS = 4  # for one class
_WITNESSES = 8
_TEXT = Kind(kinds.UNION, (kinds.literal([""]), kinds.WORD))  # an empty mark or prefix turns it off
_SETTINGS: dict[type, Kind] = {bool: kinds.BOOL, int: kinds.COUNT, str: _TEXT}
_SUBCLASSES = 8  # for one parameter
_ENDED = "the object is of no use after it"
_ENDINGS = re.compile(r"close|destroy|dispose|finali[sz]e|finish|free|release|shutdown")


class Planner:
    def __init__(self, surface: Surface, examples: Examples, trials: Trials) -> None:
        self._surface, self._examples, self._trials = surface, examples, trials
        self._plan, self._texts = Plan(), list(examples.texts)
        self._classes: dict[str, type] = {}
        self._waiting: list[tuple[Call, Reading]] = []
        self._wanted: Sequence[Member] = ()
        self._properties: dict[type, list[str]] = {}
        self._covered: set[object] = set()  # methods, so that a subclass that adds nothing gets no machine

    def plan(self, members: list[Member], wanted: Sequence[Member] = ()) -> Plan:
        """`wanted` are those that were asked for by name."""
        self._classes = {each.name: each.function for each in members if inspect.isclass(each.function)}
        self._wanted = wanted
        self._read(members)
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            ready = [each for each in waiting if not self._lacks(each[0], optional=True)]
            # What is left goes without the objects that it could do without, constructors first.
            able = [] if ready else [each for each in waiting if not self._lacks(each[0], optional=False)]
            ready = ready or [each for each in able if inspect.isclass(each[0].member.function)] or able
            ready = ready or [each for each in waiting if inspect.isclass(each[0].member.function)] or waiting
            chosen = {each[0] for each in ready}
            self._waiting = [each for each in waiting if each[0] not in chosen]
            for call, reading in ready:
                self._try(call, reading)
        for subject in self._plan.subjects.values():
            subject.makers = self._sound_makers(subject)
            subject.methods = [each for each in subject.methods if not self._spoils(each, subject)]
            if any(BadGuess in each.allowed for each in subject.makers + subject.methods):  # it is stored
                for each in subject.methods:
                    each.allowed = list(dict.fromkeys([*each.allowed, BadGuess]))
        guesser = Guesser(self._plan, self._surface, self._trials)
        for kind, subject in self._plan.subjects.items():
            if self._trials.begin(f"the laws of {kind.__qualname__}"):
                guesser.examine(subject, self._properties[kind])
                self._find_settings(subject)
                for method in subject.methods:
                    self._drop_misfits(method, subject)
        if self._trials.begin("the inverse pairs"):
            self._plan.inverses = list(guesser.inverses(members))
        weigh(self._plan)
        return self._plan

    def _read(self, members: list[Member]) -> None:
        def read(member: Member) -> tuple[Call, Reading]:
            examples = self._examples.calls.get(member.name, [])
            if member.is_setter and member.owner:  # a property takes what it gives
                value = getattr(fresh(self._plan.objects(member.owner)[0]), member.name, None)
                examples = [*self._examples.assigned.get(member.name, [])]
                examples += [Example([value], {})] if value is not None and kinds.of_value(value) else []
            reading = Reading(member, examples, self._classes, str(self._surface.place))
            return Call(member, reading.parameters()), reading

        for member in members:
            if not self._trials.begin(member.path):
                self._surface.left_out[member.path] = f"it {FATAL}"
                continue
            outcome = self._trials.run(partial(read, member), seconds=10)
            if outcome.returned:
                self._waiting.append(outcome.value)
            else:
                known = isinstance(outcome.error, Unknown)
                self._surface.left_out[member.path] = (
                    str(outcome.error) if known else f"reading it {outcome.problem}"
                )

    def _sound_makers(self, subject: Subject) -> list[Call]:
        """The constructor of what a parser makes checks nothing. Unless offered, it is the parser's own."""

        def is_bare(call: Call) -> bool:
            is_shown = call.documented or call.member.name in self._surface.documented
            is_offered = is_shown or call.member.module == self._surface.target
            return call.member.function is subject.kind and not (is_offered or call.takes_text)

        others = [each for each in subject.makers if not is_bare(each)]
        leaves = (leaf for call in others[:1] for each in call.parameters for leaf in kinds.walk(each.kind))
        is_enough = others and others[0].takes_text and not any(map(kinds.is_object, leaves))
        return others if is_enough else subject.makers

    def _find_settings(self, subject: Subject) -> None:
        """If the examples assign one attribute that only the constructor sets, all such are settings."""
        made = self._trials.run(lambda: vars(fresh(subject.examples[0])))
        if made.returned and not self._examples.assigned.keys().isdisjoint(made.value):
            state = usage.assigned_by_methods(subject.kind)
            found = {
                name: kind
                for name, value in made.value.items()
                if name[0] != "_" and name not in state and (kind := _SETTINGS.get(type(value)))
            }
            subject.settings = {} if self._examples.assigned.keys().isdisjoint(found) else found

    def _drop_misfits(self, method: Call, subject: Subject) -> None:
        """That any subclass will do for a parameter is only a guess. One that breaks the object will not."""

        def fits(parameter: Parameter, kind: Kind) -> bool:
            def work() -> bool:
                instance = fresh(method.examples[0][SELF])
                method.run(method.examples[0] | {SELF: instance, parameter.name: values[0]})
                return not subject.copies or bool(copy.deepcopy(instance) == instance)

            values = self._plan.samples(kind)
            outcome = self._trials.run(work)
            return not outcome.crashed and outcome.value is not False

        for parameter in method.given if method.examples and not self._trials.in_a_hurry else ():
            if sum(map(kinds.is_object, options := kinds.options(parameter.kind))) > 1:
                kept = [each for each in options if not kinds.is_object(each) or fits(parameter, each)]
                parameter.kind = kinds.union(kept) or parameter.kind

    def _spoils(self, method: Call, subject: Subject) -> bool:
        """Whether the others fail after it, since it stores a guessed value or is meant to come last."""
        is_vague = any(each.is_vague for each in method.parameters)
        if not (method.examples and (is_vague or not method.given)):
            return False
        if not self._trials.begin(f"what follows {method.member.path}"):
            self._surface.left_out[method.member.path] = f"it {FATAL}"
            return True
        if not is_vague and self._trials.run(partial(_strips, method)).value:
            self._surface.left_out[method.member.path] = _ENDED
            return True
        if not (is_vague or _ENDINGS.fullmatch(method.member.name)):
            return False

        def after(other: Call) -> object:
            instance = fresh(other.examples[-1][SELF])
            with suppress(Exception):
                method.run(method.examples[-1] | {SELF: instance})
            return other.run(other.examples[-1] | {SELF: instance})

        others = sorted(
            (each for each in subject.methods if each.examples), key=lambda each: -len(each.reached)
        )
        outcomes = (self._trials.run(partial(after, other)) for other in others[:_WITNESSES])
        if any(
            each.crashed and isinstance(each.error, TypeError | AttributeError | KeyError)
            for each in outcomes
        ):
            self._surface.left_out[method.member.path] = (
                "the type of what it stores is not known" if is_vague else _ENDED
            )
            return True
        return False

    def _stand_ins(self, kind: type) -> Iterator[Kind]:
        if kind in self._plan.subjects:
            yield Kind(kind)
        for each in self._plan.subjects:
            with suppress(TypeError):  # a protocol
                if each is not kind and issubclass(each, kind):
                    yield Kind(each)

    def _available(self, parameter: Parameter, making: object = None) -> Kind | None:
        def change(leaf: Kind) -> Kind | None:
            if parameter.passed is Passed.RECEIVER or leaf.head is making:
                return leaf
            if not kinds.is_object(leaf):
                is_foreign = isinstance(leaf.head, type) and not kinds.is_standard(leaf.head)
                return (
                    None
                    if is_foreign and not (self._surface.place_of(leaf.head) and list(leaf.head))
                    else leaf
                )
            if hasattr(leaf.head, "__required_keys__"):
                return leaf if self._surface.place_of(leaf.head) and self._plan.samples(leaf) else None
            return kinds.union(list(self._stand_ins(leaf.head))[:_SUBCLASSES])

        kind = kinds.replaced(parameter.kind, change)
        # Where plain values will do, few of many classes are meant: a comment is an item, but no value.
        plain = [each for each in kinds.options(kind) if not kinds.is_object(each)] if kind else []
        is_crowded = kind and len(kinds.options(kind)) - len(plain) > 1 and set(plain) - {kinds.NONE}
        return kinds.union(plain) if is_crowded and parameter.kind.head == kinds.UNION else kind

    def _lacks(self, call: Call, optional: bool) -> bool:
        if optional:
            leaves = (
                leaf for each in call.parameters for leaf in kinds.walk(each.kind) if kinds.is_object(leaf)
            )
            return any(
                self._surface.is_own(leaf.head) and not any(self._stand_ins(leaf.head)) for leaf in leaves
            )
        needed = (each for each in call.parameters if each.passed in (Passed.POSITION, Passed.KEYWORD))
        return not all(map(self._available, needed))

    def _try(self, call: Call, reading: Reading) -> None:
        member = call.member
        try:
            if not self._trials.begin(member.path):
                raise Unknown(f"it {FATAL}")
            self._use_what_can_be_made(call, member.function)
            Trier(call, reading, self._plan, self._trials, self._texts).settle()
            if inspect.isclass(member.function) and (call.is_async or member.function not in call.makes):
                self._use_what_can_be_made(call, None)  # there is none of its own kind to give it
        except Unknown as reason:
            self._surface.left_out[member.path] = str(reason)
            return
        drawn = {each.name for each in call.parameters}
        call.undrawn = [name for name in reading.options() if name not in drawn]
        (self._plan.subjects[member.owner].methods if member.owner else self._plan.calls).append(call)
        for kind in () if call.is_async else call.makes:
            self._add_maker(kind, call)

    def _use_what_can_be_made(self, call: Call, making: object) -> None:
        for each in list(call.parameters):
            # A class may hold its own kind, where it can also do without.
            kind = self._available(each, making)
            if kind and kind == Kind(call.member.function) and each.passed < Passed.OPTION:
                kind = self._available(each)
            if kind:
                each.kind = kind
            elif each.passed in (Passed.OPTION, Passed.STAR):
                call.parameters.remove(each)
            else:
                lacking = next(
                    (part.head.__name__ for part in kinds.walk(each.kind) if kinds.is_object(part)), ""
                )
                raise Unknown(f"no call gives the {lacking or 'value'} that its parameter {each.name} needs")

    def _add_maker(self, kind: type, call: Call) -> None:
        if kind is NoneType or not kinds.is_object(Kind(kind)) or issubclass(kind, BaseException):
            return
        if subject := self._plan.subjects.get(kind):
            # The first maker needs no other instance, so it stays first.
            is_apt = call.parameters and not call.member.owner and (call.takes_text or len(call.makes) == 1)
            if is_apt and (len(subject.makers) < _MAKERS or call.takes_text):
                subject.makers = [*subject.makers[: _MAKERS - 1], call]
        elif self._surface.place_of(kind):
            self._plan.subjects[kind] = Subject(kind, [call])
            members = list(self._surface.methods(kind))
            paths = {each.path for each in members}
            members += [each for each in self._wanted if each.owner is kind and each.path not in paths]
            self._properties[kind] = [each.name for each in members if each.is_property]
            methods = [each for each in members if not each.is_property]
            if any(each.function not in self._covered for each in methods):
                self._covered.update(each.function for each in methods)
                self._read(methods)


def _strips(method: Call) -> bool:
    """Whether it deletes most of its object's attributes."""
    before = set(vars(instance := fresh(method.examples[0][SELF])))
    method.run({SELF: instance})
    return len(before - vars(instance).keys()) > len(before) / 2
