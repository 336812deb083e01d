"""The source for a class of the library: its maker, its laws and its machine."""

import re
from collections.abc import Iterator, Sequence

from fuzzloom.oracles.refusals import BadGuess
from fuzzloom.scaffold.kinds import Kind
from fuzzloom.scaffold.planning.plan import Arguments, Call, Parameter, Passed, Subject
from fuzzloom.scaffold.writing.calls import Calls, drawing, statement
from fuzzloom.scaffold.writing.names import Names
from fuzzloom.scaffold.writing.pieces import Drawn, Maker, Step, Written, function, indented, one_of

SEEDS = 8  # of the objects that a machine starts with

_PARSER_SIZE = 12  # functions of the library
_PARSERS = 6  # of one class
_HEAVIEST = 10
_LENIENCE = re.compile("partial|lazy|lenient|relaxed|unsafe|unchecked")
_CHECKS = re.compile("escape|valid|check|verify|strict")


class Classes:
    def __init__(self, names: Names, calls: Calls) -> None:
        self._names, self._calls = names, calls

    def maker(self, subject: Subject) -> Maker:
        names, title = self._names, subject.kind.__name__
        name, kind = names.unique(f"make_{names.snake(title)}"), names.of(subject.kind)
        settings = [self._calls.table(f"{title}Settings", subject.settings)] if subject.settings else []
        ways = {call: self._calls.drawn(call, checked(call)) for call in subject.makers}
        bodies = []
        for call, drawn in ways.items():
            values = drawing(drawn)
            target = values.pop(0).variable if call.member.owner else names.path(call.member)
            made = statement(call.member, values, target)[0]
            if call.member.function is not subject.kind:
                made = f"{names.law('only')}({kind}, {made})"
            for each in drawing(settings):
                made = f"{names.law('configured')}({made}, {each.variable})"
            bodies.append([self._calls.allow(call.allowed), f"    return {made}"])
            drawn += settings
        return Maker(one_of(name, kind, bodies), f"{names.word('register_builder')}({kind}, {name})", ways)

    def patterns(self, subject: Subject) -> Iterator[Written]:
        if subject.comparisons:
            yield self._comparison(subject)
        # A parser that is a method needs the whole input to itself.
        parsers = [call for call in subject.methods if call.takes_text and len(call.reached) >= _PARSER_SIZE]
        parsers.sort(key=lambda call: (-call.documented, -call.weight))
        yield from map(self._calls.pattern, parsers[:_PARSERS])
        if subject.methods:
            yield self._machine_of(subject)

    def _instance(self, name: str, subject: Subject) -> Drawn:
        return self._calls.value(Parameter(name, Kind(subject.kind), Passed.POSITION))._replace(variable=name)

    def _comparison(self, subject: Subject) -> Written:
        name = self._names.unique(f"compare_{self._names.snake(subject.kind.__name__)}")
        drawn = [self._instance("one", subject), self._instance("other", subject)]
        body = [f"{self._names.law(law.__name__)}(case, one, other)" for law in subject.comparisons]
        seeds = [{"one": each, "other": each} for each in subject.examples[:SEEDS]]
        weight = min(_HEAVIEST // 2, max(call.weight for call in subject.makers))
        return Written(name, weight, function(name, drawn, body), drawn, seeds, [])

    def _machine_of(self, subject: Subject) -> Written:
        steps = []
        for call in subject.methods:
            drawn = self._calls.drawn(call, call.given)
            allow = self._calls.allow([each for each in call.allowed if each is not BadGuess])
            body = [allow, *self._calls.body(call, drawn, "self._subject")]
            steps.append(Step(call, drawn, body, call.is_async))
        seeds = [{"subject": each} for each in subject.examples[:SEEDS]]
        start, begin = [self._instance("subject", subject)], "self._subject = subject"
        machine = self.machine(f"{subject.kind.__name__}Machine", start, begin, steps, seeds)
        # An object that has choked on a value of the wrong type owes nothing to later steps.
        if any(BadGuess in call.allowed for call in subject.methods):
            machine.allowed = [self._names.of(BadGuess)]
        if examine := self._calls.examiner(subject):
            step = function(examine, [], [f"{examine}(case, self._subject)"], is_step=True)
            machine.lines += ["", *indented(step)]
            machine.steps.append(([], [{}]))
        return machine

    def machine(
        self, wish: str, start: list[Drawn], begin: str, steps: list[Step], seeds: Sequence[Arguments]
    ) -> Written:
        name, taken = self._names.unique(wish), set[str]()
        lines = [f"class {name}:", *indented(function("__init__", start, [begin], is_step=True))]
        for call, drawn, body, is_async in steps:
            step = "set_" * call.member.is_setter + call.member.name.strip("_")
            # In the class, a step would hide a type of its name from the annotations below it.
            while step in taken or self._names.variable(step) != step:
                step += "_"
            taken.add(step)
            lines += ["", *indented(function(step, drawn, body, is_async=is_async, is_step=True))]
        weight = min(_HEAVIEST, max(each.call.weight for each in steps) // 4 + len(steps) // 6 + 1)
        covers = [each.call.member.path for each in steps]
        return Written(name, weight, lines, start, seeds, covers, [(e.drawn, e.call.seeds) for e in steps])


def checked(call: Call) -> list[Parameter]:
    """An object need obey no law if it is made with its checks turned off, or in too narrow an encoding."""
    return [
        each
        for each in call.parameters
        if not (each.default is True and _CHECKS.search(each.name))
        and not (each.default is False and _LENIENCE.search(each.name))
        and not (each.name == "encoding" and each.passed is Passed.OPTION)
    ]
