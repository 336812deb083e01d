"""The source of the patterns that make the same calls on two releases."""

from collections.abc import Iterator
from dataclasses import replace

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import Kind
from fuzzloom.scaffold.planning.plan import Call, Parameter, Passed, Plan, Subject
from fuzzloom.scaffold.writing.calls import Calls, drawing, statement, unused
from fuzzloom.scaffold.writing.classes import SEEDS, Classes, checked
from fuzzloom.scaffold.writing.names import Names
from fuzzloom.scaffold.writing.pieces import Drawn, Maker, Step, Written, function, one_of


class Comparisons:
    def __init__(self, names: Names, calls: Calls, classes: Classes, plan: Plan) -> None:
        self._names, self._calls, self._classes = names, calls, classes
        # An object belongs to one release. So a type of the harness stands for a pair, one of each.
        self._pairs: dict[type, str] = {}
        self.paired: dict[str, Subject] = {}
        for kind, subject in plan.subjects.items():  # a class comes after those that its first maker needs
            if self._ways(subject):
                self._pairs[kind] = names.unique(f"Both{kind.__name__}")
                self.paired[self._pairs[kind]] = subject

    def patterns(self, calls: list[Call], subjects: list[Subject]) -> Iterator[Written]:
        for call in calls:
            if parameters := self._shared(call, call.parameters):
                name = self._names.unique(f"same_{self._names.short(call.member)}")
                drawn = self._calls.drawn(call, parameters)
                lines = function(name, drawn, [self._on_both(call, drawn)])
                yield Written(name, call.weight + 1, lines, drawn, call.seeds, [call.member.path])
        for subject in subjects:
            if subject.kind in self._pairs and (steps := list(self._steps(subject))):
                start = self._calls.value(Parameter("both", Kind(self._pairs[subject.kind]), Passed.POSITION))
                seeds = [{"both": each} for each in subject.examples[:SEEDS]]
                wish = f"Same{subject.kind.__name__}"
                yield self._classes.machine(wish, [start], "self._both = both", steps, seeds)

    def maker(self, pair: str) -> Maker:
        names, subject = self._names, self.paired[pair]
        title = subject.kind.__name__
        name = names.unique(f"make_both_{names.snake(title)}")
        ways = {call: self._calls.drawn(call, each) for call, each in self._ways(subject).items()}
        bodies = [[f"return {self._on_both(call, drawing(drawn))}"] for call, drawn in ways.items()]
        self._calls.definitions[pair] = (
            pair,
            [f"class {pair}:", f'    """The same {title} in each release."""'],
        )
        return Maker(
            one_of(name, "object", bodies), f"{names.word('register_builder')}({pair}, {name})", ways
        )

    def _ways(self, subject: Subject) -> dict[Call, list[Parameter]]:
        ways = {call: self._shared(call, checked(call)) for call in subject.makers if len(call.makes) == 1}
        return {call: each for call, each in ways.items() if each is not None}

    def _steps(self, subject: Subject) -> Iterator[Step]:
        for call in subject.methods:
            if not call.member.is_setter and (parameters := self._shared(call, call.given)) is not None:
                drawn = self._calls.drawn(call, parameters)
                yield Step(call, drawn, [unused(*statement(call.member, drawn, "self._both"))])

    def _on_both(self, call: Call, drawn: list[Drawn]) -> str:
        self._names.word("Release")
        if call.member.owner:
            return statement(call.member, drawn[1:], drawn[0].variable)[0]
        path = self._names.path(call.member).removeprefix(self._names.surface.top)
        return statement(call.member, drawn, f"previous.beside(case){path}")[0]

    def _shared(self, call: Call, parameters: list[Parameter]) -> list[Parameter] | None:
        """With a pair in the place of each object. None if the call cannot be compared."""

        def pair_of(leaf: Kind) -> Kind | None:
            if not kinds.is_object(leaf) or hasattr(leaf.head, "__required_keys__"):
                return leaf
            return Kind(self._pairs[leaf.head]) if leaf.head in self._pairs else None

        found = []
        for each in parameters:
            if kind := kinds.replaced(each.kind, pair_of):
                found.append(replace(each, kind=kind))
            elif each.passed not in (Passed.OPTION, Passed.STAR):
                return None
        return found if call.is_repeatable else None
