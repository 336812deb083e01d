"""The source of one call, with the checks of its result, and of the patterns that make a call or two."""

import inspect
from collections import abc

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import ANY, BOOL, NONE, Kind
from fuzzloom.scaffold.planning.plan import Call, Inverse, Parameter, Passed, Plan, Subject
from fuzzloom.scaffold.reading.surface import OPERATORS, Member
from fuzzloom.scaffold.writing.names import Names
from fuzzloom.scaffold.writing.pieces import Drawn, Written, function, indented

_FEW_OPTIONS = 3  # more go into a TypedDict
_FORMS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in OPERATORS.items()},
    "contains": "{1} in {0}",
    "getitem": "{0}[{1}]",
    "delitem": "del {0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
}


class Calls:
    def __init__(self, names: Names, plan: Plan) -> None:
        self._names, self._plan = names, plan
        self.definitions: dict[object, tuple[str, list[str]]] = {}  # of types and helpers, with their names

    def drawn(self, call: Call, parameters: list[Parameter] | None = None) -> list[Drawn]:
        parameters = call.parameters if parameters is None else parameters
        options = [each for each in parameters if each.passed is Passed.OPTION]
        # Where the simplest value is the default, an optional argument can always be given.
        simple = (
            each.default is None or (each.kind == BOOL and isinstance(each.default, bool)) for each in options
        )
        if len(options) <= _FEW_OPTIONS and all(simple):
            return [self.value(each) for each in parameters]
        title = self._names.short(call.member).title().replace("_", "")
        table = self.table(f"{title}Options", {each.name: each.kind for each in options})
        return [*(self.value(each) for each in parameters if each not in options), table]

    def value(self, parameter: Parameter) -> Drawn:
        kind = kinds.union([parameter.kind, NONE if parameter.default is None else None]) or parameter.kind
        return Drawn(self._names.variable(parameter.name), self._names.annotation(kind), parameter)

    def table(self, wish: str, fields: dict[str, Kind]) -> Drawn:
        rows = tuple(f"    {name}: {self._names.annotation(kind)}" for name, kind in fields.items())
        if rows not in self.definitions:
            name = self._names.unique(wish)
            self.definitions[rows] = (
                name,
                [f"class {name}({self._names.word('TypedDict')}, total=False):", *rows],
            )
        return Drawn("options", self.definitions[rows][0], None)

    def allow(self, allowed: list[type[BaseException]]) -> str:
        return f"with case.allow({', '.join([self._names.word('Refusal'), *map(self._names.of, allowed)])}):"

    def body(self, call: Call, drawn: list[Drawn], target: str) -> list[str]:
        """What goes under the `with` line of its refusals, and after that."""
        text, has_value = statement(call.member, drawn, target)
        results = set(call.makes) or {call.result.head}
        is_stream = any(issubclass(each, abc.AsyncIterator) for each in call.makes)
        is_stream |= inspect.isasyncgenfunction(call.member.function)
        is_lazy = inspect.isgeneratorfunction(call.member.function)
        is_lazy |= all(isinstance(each, type) and issubclass(each, abc.Iterator) for each in results)
        inside, after = [], []
        if is_stream:
            inside = [f"await {self._names.law('consume_async')}(result)"]
        elif is_lazy:
            inside = [f"{self._names.law('consume')}(result)"]
        elif has_value:
            after = self._checks(call, results)
        text = "await " * (call.is_async and not is_stream) + text
        return [
            *indented([f"result = {text}" if inside or after else unused(text, has_value), *inside]),
            *after,
        ]

    def _checks(self, call: Call, results: set[type]) -> list[str]:
        names, lines = self._names, []
        classes = [each.head for each in kinds.walk(call.result) if isinstance(each.head, type)]
        if call.result != ANY and all(kinds.is_standard(c) or names.surface.place_of(c) for c in classes):
            lines.append(f"{names.law('returns')}(case, result, {kinds.spelled(call.result, names.of)})")
        subject = self._plan.subjects.get(next(iter(results))) if len(results) == 1 else None
        is_sure = subject and call.member.function is subject.kind
        # A constructor that is no maker takes parts that nothing has checked.
        if subject and not (is_sure and call not in subject.makers) and (examine := self.examiner(subject)):
            result = "result" if is_sure else f"laws.only({names.of(subject.kind)}, result)"
            lines.append(f"{examine}(case, {result})")
        return lines

    def examiner(self, subject: Subject) -> str:
        """The name of the function that checks what holds of every instance."""
        readable = ", ".join(map(kinds.quoted, subject.readable))
        body = [f"laws.readable(value, {readable})"] * bool(readable)
        body += ["laws.copies_are_equal(case, value)"] * subject.copies
        if body and subject not in self.definitions:
            names = self._names
            names.word("laws")
            name = names.unique(f"examine_{names.snake(subject.kind.__name__)}")
            self.definitions[subject] = (
                name,
                function(name, [Drawn("value", names.of(subject.kind), None)], body),
            )
        return self.definitions[subject][0] if body else ""

    def pattern(self, call: Call) -> Written:
        names = self._names
        name = names.unique(f"call_{names.short(call.member)}", f"call_{names.snake(call.member.path)}")
        drawn = self.drawn(call, call.given)
        body = self.body(call, drawn, "subject" if call.member.owner else names.path(call.member))
        if call.member.owner:  # the text comes first, so that a file of that text is a seed
            drawn.append(self.value(call.parameters[0])._replace(variable="subject"))
        lines = function(name, drawn, [self.allow(call.allowed), *body], is_async=call.is_async)
        return Written(name, call.weight, lines, drawn, call.seeds, [call.member.path])

    def round_trip(self, inverse: Inverse) -> Written:
        names, read, write, source = self._names, inverse.read, inverse.write, inverse.source
        order = (read, write) if source else (write, read)
        held = f"_with_{names.snake(inverse.kind.head.__name__)}" if inverse.in_table else ""
        name = names.unique(f"{names.short(order[0])}_then_{order[1].name.lower()}{held}")
        if source:
            drawn = Drawn("written", names.annotation(source.parameters[0].kind), source.parameters[0])
            inside = [f"value = {names.path(read)}(written)"]
            if write.owner and read.function is not write.owner:
                inside.append(f"{names.law('only')}({names.of(write.owner)}, value)")
            inside += [f"{names.path(write)}(value)"] * (not inverse.law)
            body, seeds = [self.allow(source.allowed), *indented(inside)], source.seeds
        else:
            drawn = self.value(Parameter("value", inverse.kind, Passed.POSITION))
            body, seeds = [], [{"value": value} for value in inverse.values]
        if inverse.law:
            value = '{"a": value}' if inverse.in_table else "value"
            pair = f"{names.path(write)}, {names.path(read)}"
            body.append(f"{names.law(inverse.law.__name__)}(case, {value}, {pair})")
        covers = [each.path for each in order if each.module != "builtins"]
        return Written(name, inverse.weight, function(name, [drawn], body), [drawn], seeds, covers)


def statement(member: Member, drawn: list[Drawn], target: str) -> tuple[str, bool]:
    """The call on `target`, which is its function or its receiver, and whether it has a value."""
    arguments = [_prefix(each.parameter) + each.variable for each in drawn]
    if member.is_setter:
        return f"{target}.{member.name} = {arguments[0]}", False
    name = member.name.strip("_")
    is_special = member.owner and member.name.startswith("__") and all(map(str.isidentifier, arguments))
    if is_special and name in _FORMS and len(arguments) == 1 + (name == "setitem"):
        return _FORMS[name].format(target, *arguments), name not in ("setitem", "delitem")
    method = f".{member.name}" if member.owner and member.name != "__call__" else ""
    return f"{target}{method}({', '.join(arguments)})", True


def drawing(drawn: list[Drawn]) -> list[Drawn]:
    """For a function that draws them itself."""
    return [each._replace(variable=f"case.draw({each.annotation})") for each in drawn]


def unused(text: str, has_value: bool) -> str:
    """A linter takes an expression that is no call for a mistake."""
    return "_ = " * (has_value and not text.endswith(")")) + text


def _prefix(parameter: Parameter | None) -> str:
    if parameter is None:
        return "**"
    return (
        f"{parameter.name}="
        if parameter.passed >= Passed.KEYWORD
        else "*" * (parameter.passed is Passed.STAR)
    )
