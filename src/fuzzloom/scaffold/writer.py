"""The source of a harness, from a plan."""

import builtins
import inspect
import keyword
import re
import sys
import textwrap
from collections import abc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fuzzloom.harness.harness import MAX_PATTERNS
from fuzzloom.oracles.refusals import BadGuess, BadValue
from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import ANY, BOOL, NONE, STR, Kind
from fuzzloom.scaffold.planning.plan import SELF, Arguments, Call, Inverse, Parameter, Passed, Plan, Subject
from fuzzloom.scaffold.reading.surface import OPERATORS, Member, Surface
from fuzzloom.scaffold.wrapping import WIDTH, wrapped

_FEW_OPTIONS = 3  # more go into a TypedDict
_RAW_PATTERNS = 3
_PARSER_SIZE = 12  # functions of the library
_PARSERS = 6  # of one class
_CHECKS = re.compile("escape|valid|check|verify|strict")
_KIT = (
    "BadGuess",
    "BadValue",
    "Case",
    "Fuzzer",
    "Json",
    "Refusal",
    "Release",
    "instrument",
    "laws",
    "register_builder",
)
_RESERVED = {
    *_KIT,
    *dir(builtins),
    "case",
    "fuzzer",
    "options",
    "previous",
    "result",
    "self",
    "subject",
    "way",
    "l",
    "I",
    "O",
}


class Drawn(NamedTuple):
    """One value that a pattern or a step draws."""

    variable: str
    annotation: str
    parameter: Parameter | None  # None for the options


@dataclass
class Written:
    """A pattern, and what a seed for it must hold."""

    name: str
    weight: int
    lines: list[str]
    start: list[Drawn]
    seeds: Sequence[Arguments]
    covers: list[str]
    steps: list[tuple[list[Drawn], Sequence[Arguments]]] = field(default_factory=list)
    takes_text: bool = False


class Writer:
    def __init__(self, name: str, surface: Surface, plan: Plan, against: str | None) -> None:
        self._name, self._surface, self._plan, self._against = name, surface, plan, against
        self._imports: set[str] = set()
        self._modules = {surface.target}
        self._used = {"Case", "Fuzzer", "instrument"}
        self._taken = {*_RESERVED, surface.top, *(kind.head for kind in kinds.ALIASES)}
        self._definitions: dict[object, tuple[str, list[str]]] = {}
        self._needed: list[type] = []
        self.makers: dict[type, list[list[Drawn]]] = {}
        self.patterns: list[Written] = []

    def source(self, calls: list[Call], subjects: list[Subject], inverses: list[Inverse]) -> str:
        patterns = [self._call_pattern(call) for call in calls if call.parameters]
        patterns += [self._inverse_pattern(inverse) for inverse in inverses]
        patterns += [each for subject in subjects for each in self._patterns_of(subject)]
        if self._against:
            patterns += self._comparisons(calls, subjects)
        heaviest = sorted(patterns, key=lambda each: -each.weight)
        for each in heaviest[MAX_PATTERNS:]:
            self._surface.left_out |= dict.fromkeys(
                each.covers, f"a fuzzer has at most {MAX_PATTERNS} patterns"
            )
        kept = {each.name for each in heaviest[:MAX_PATTERNS]}
        self.patterns = [each for each in patterns if each.name in kept]
        raw = [each.name for each in heaviest if each.takes_text][:_RAW_PATTERNS]
        makers = [self._maker(self._plan.subjects[kind]) for kind in self._needed]  # the list grows
        blocks = [*(lines for _, lines in self._definitions.values()), *(maker[0] for maker in makers)]
        blocks += [[maker[1] for maker in makers]] if makers else []
        for each in self.patterns:
            settings = [f"weight={each.weight}"] * (each.weight > 1) + ["raw=True"] * (each.name in raw)
            blocks.append(
                [f"@fuzzer.{'machine' if each.steps else 'pattern'}({', '.join(settings)})", *each.lines]
            )
        blocks = [self._head(), *blocks, ['if __name__ == "__main__":', "    fuzzer.main()"]]
        return (
            "\n\n\n".join("\n".join(row for line in block for row in wrapped(line)) for block in blocks)
            + "\n"
        )

    def _head(self) -> list[str]:
        target, name = self._surface.target, self._name
        ranges = [
            f"{kind.head} = {source}" for kind, source in kinds.ALIASES.items() if kind.head in self._used
        ]
        self._imports |= {"re"} if kinds.CHAR.head in self._used else set()
        self._used |= {"Annotated"} if ranges else set()
        typing = [each for each in ("Annotated", "Literal", "TypedDict") if each in self._used]
        standard = [f"import {each}" for each in sorted(self._imports - {"annotated_types"})]
        standard += [f"from typing import {', '.join(typing)}"] * bool(typing)
        others = ["import annotated_types"] * ("annotated_types" in self._imports)
        others.append(f"from fuzz_common import {', '.join(each for each in _KIT if each in self._used)}")
        if len(others[-1]) > WIDTH:
            others[-1] = others[-1].replace("import ", "import (") + ")"
        about = f"Fuzzes the public API of {target}. `fuzzloom init` wrote it, and it is yours to edit."
        lines = [
            '"""' + "\n".join(textwrap.wrap(about, WIDTH - 3)),
            "",
            f"Run it: {command(name)}",
            '"""',
            "",
        ]
        lines = [row for line in lines for row in line.split("\n")]
        lines += [*standard, *[""] * bool(standard), *others, ""]
        lines += [
            f'with instrument("{target}"):',
            *(f"    import {each}" for each in sorted(self._modules)),
            "",
        ]
        lines.append(f'fuzzer = Fuzzer("{name}", sandbox=True, adaptive=True)')
        if "Release" in self._used:
            lines.append(f'previous = Release("{target}", {kinds.quoted(self._against)})')
        return [*lines, "", *ranges] if ranges else lines

    # Names

    def _unique(self, *wishes: str) -> str:
        wishes = tuple(re.sub(r"\W", "_", wish, flags=re.ASCII)[:70] for wish in wishes)
        numbered = (f"{wishes[-1]}{number}" for number in range(2, 10_000))
        name = next((wish for wish in wishes if wish not in self._taken), None)
        self._taken.add(name := name or next(each for each in numbered if each not in self._taken))
        return name

    def _words(self, path: str) -> str:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", path.removeprefix(self._surface.target + "."))
        return re.sub(r"[._]+", "_", words).strip("_").lower()

    def _short(self, member: Member) -> str:
        return self._words(member.path.removeprefix(member.module + "."))

    def _kit(self, name: str) -> str:
        self._used.add(name)
        return name

    def _path(self, member: Member) -> str:
        self._modules |= {member.module} - {"builtins"}
        return member.path

    def _name_of(self, head: Any) -> str:
        if isinstance(head, str):
            return self._kit(head)
        if member := self._surface.place_of(head):
            return self._path(member)
        # As in _io or pathlib._local, a class may be defined below its public module.
        public = head.__module__.lstrip("_").partition(".")[0]
        is_public = getattr(sys.modules.get(public), head.__name__, None) is head
        module = public if is_public and "_" in head.__module__ else head.__module__
        if module == "builtins":
            return str(head.__name__)
        self._imports.add(module)
        return f"{module}.{head.__name__}"

    def _annotation(self, kind: Kind) -> str:
        for leaf in kinds.walk(kind):
            if leaf.head in self._plan.subjects and leaf.head not in self._needed:
                self._needed.append(leaf.head)
        return kinds.spelled(kind, self._name_of)

    def _variable(self, name: str) -> str:
        clashes = name in _RESERVED or name in (
            self._surface.top,
            "datetime",
            "decimal",
            "io",
            "re",
            "collections",
        )
        return f"{name}_" if clashes or keyword.iskeyword(name) else name

    # Calls

    def _drawn(self, call: Call, parameters: list[Parameter] | None = None) -> list[Drawn]:
        parameters = call.parameters if parameters is None else parameters
        options = [each for each in parameters if each.passed is Passed.OPTION]
        # Where the simplest value is the default, an optional argument can always be given.
        simple = (
            each.default is None or (each.kind == BOOL and isinstance(each.default, bool)) for each in options
        )
        if len(options) <= _FEW_OPTIONS and all(simple):
            given = [
                (each, kinds.union([each.kind, NONE if each.default is None else None]))
                for each in parameters
            ]
            return [Drawn(self._variable(p.name), self._annotation(kind or p.kind), p) for p, kind in given]
        needed = [each for each in parameters if each.passed is not Passed.OPTION]
        fields = [f"    {each.name}: {self._annotation(each.kind)}" for each in options]
        if (key := tuple(fields)) not in self._definitions:
            name = self._unique(self._short(call.member).title().replace("_", "") + "Options")
            self._definitions[key] = name, [f"class {name}({self._kit('TypedDict')}, total=False):", *fields]
        drawn = [Drawn(self._variable(each.name), self._annotation(each.kind), each) for each in needed]
        return [*drawn, Drawn("options", self._definitions[key][0], None)]

    def _statement(
        self, member: Member, drawn: list[Drawn], values: list[str], target: str
    ) -> tuple[str, bool]:
        """The call on `target`, which is its function or its receiver, and whether it has a value."""
        arguments = []
        for each, value in zip(drawn, values, strict=True):
            passed = each.parameter.passed if each.parameter else None
            named = (
                f"{each.parameter.name}="
                if each.parameter and each.parameter.passed >= Passed.KEYWORD
                else ""
            )
            arguments.append(("**" if passed is None else "*" if passed is Passed.STAR else named) + value)
        name, count = member.name.strip("_"), len(arguments)
        if member.owner and member.name.startswith("__") and all(each.isidentifier() for each in arguments):
            if count == 1 and name in (*OPERATORS, "contains", "getitem", "delitem"):
                forms = {"contains": "{1} in {0}", "getitem": "{0}[{1}]", "delitem": "del {0}[{1}]"}
                return forms.get(name, f"{{0}} {OPERATORS.get(name)} {{1}}").format(
                    target, *arguments
                ), name != "delitem"
            if count == 2 and name == "setitem":
                return f"{target}[{arguments[0]}] = {arguments[1]}", False
        method = f".{member.name}" if member.owner and member.name != "__call__" else ""
        return f"{target}{method}({', '.join(arguments)})", True

    def _allow(self, call: Call) -> str:
        names = {re.error: "re.error", BadValue: "BadValue", BadGuess: "BadGuess"}
        allowed = [self._kit(names.get(each) or self._name_of(each)) for each in call.allowed]
        self._imports |= {"re"} if re.error in call.allowed else set()
        return f"with case.allow({', '.join([self._kit('Refusal'), *allowed])}):"

    def _body(self, call: Call, drawn: list[Drawn], target: str) -> list[str]:
        statement, has_value = self._statement(call.member, drawn, [each.variable for each in drawn], target)
        results = set(call.makes) or {call.result.head}
        is_stream = any(issubclass(each, abc.AsyncIterator) for each in call.makes)
        is_stream |= inspect.isasyncgenfunction(call.member.function)
        is_lazy = inspect.isgeneratorfunction(call.member.function)
        is_lazy |= all(isinstance(each, type) and issubclass(each, abc.Iterator) for each in results)
        inside, after = [], []
        if is_stream or is_lazy:
            inside.append(f"{'await ' * is_stream}{self._kit('laws')}.consume{'_async' * is_stream}(result)")
        elif has_value:
            if (promised := self._promised(call)) != ANY:
                after.append(
                    f"{self._kit('laws')}.returns(case, result, {kinds.spelled(promised, self._name_of)})"
                )
            subject = self._plan.subjects.get(next(iter(results))) if len(results) == 1 else None
            if subject and (examine := self._examiner(subject)):
                is_sure = call.member.function is subject.kind
                result = "result" if is_sure else f"laws.only({self._name_of(subject.kind)}, result)"
                after.append(f"{examine}(case, {result})")
        statement = "await " * (call.is_async and not is_stream) + statement
        store = "result = " if inside or after else "_ = " * (has_value and not statement.endswith(")"))
        return [self._allow(call), *_indented([store + statement, *inside]), *after]

    def _promised(self, call: Call) -> Kind:
        classes = [each.head for each in kinds.walk(call.result) if isinstance(each.head, type)]
        return call.result if all(kinds.is_standard(c) or self._surface.place_of(c) for c in classes) else ANY

    def _call_pattern(self, call: Call) -> Written:
        name = self._unique(f"call_{self._short(call.member)}", f"call_{self._words(call.member.path)}")
        if call.member.owner:  # the text comes first, so that a file of that text is a seed
            own = self._drawn(call, call.parameters[1:])
            drawn = [*own, Drawn("subject", self._annotation(call.parameters[0].kind), call.parameters[0])]
            body = self._body(call, own, "subject")
        else:
            drawn = self._drawn(call)
            body = self._body(call, drawn, self._path(call.member))
        lines = _function(name, drawn, body, is_async=call.is_async)
        return Written(
            name, call.weight, lines, drawn, call.seeds, [call.member.path], takes_text=_is_text(drawn)
        )

    def _inverse_pattern(self, inverse: Inverse) -> Written:
        read, write, source = inverse.read, inverse.write, inverse.source
        order = (read, write) if source else (write, read)
        held = [
            f"_with_{self._words(e.head.__name__)}" for e in kinds.inner(inverse.kind) if kinds.is_object(e)
        ]
        name = self._unique(f"{self._short(order[0])}_then_{order[1].name.lower()}{''.join(held)}")
        if source:
            drawn = self._drawn(source, source.parameters[:1])[:1]
            drawn = [Drawn("written", self._annotation(source.parameters[0].kind), source.parameters[0])]
            inside = [
                f"value = {self._path(read)}(written)",
                *[f"{self._path(write)}(value)"] * (not inverse.law),
            ]
            if write.owner and read.function is not write.owner:
                inside.insert(1, f"{self._kit('laws')}.only({self._name_of(write.owner)}, value)")
            body, seeds = [self._allow(source), *_indented(inside)], source.seeds
        else:
            parameter = Parameter("value", inverse.kind, Passed.POSITION)
            drawn = [Drawn("value", self._annotation(inverse.kind), parameter)]
            body, seeds = [], [{"value": value} for value in inverse.values]
        if inverse.law:
            pair = f"{self._path(write)}, {self._path(read)}"
            body.append(f"{self._kit('laws')}.{inverse.law.__name__}(case, value, {pair})")
        covers = [each.path for each in order if each.module != "builtins"]
        return Written(
            name,
            inverse.weight,
            _function(name, drawn, body),
            drawn,
            seeds,
            covers,
            takes_text=_is_text(drawn),
        )

    # Classes

    def _class_name(self, subject: Subject) -> str:
        return self._words(subject.kind.__name__)

    def _examiner(self, subject: Subject) -> str:
        """The name of the function that checks what holds of every instance."""
        body = [f"laws.readable(value, {', '.join(map(kinds.quoted, subject.readable))})"] * bool(
            subject.readable
        )
        body += ["laws.copies_are_equal(case, value)"] * subject.copies
        if body and subject not in self._definitions:
            self._kit("laws")
            name = self._unique(f"examine_{self._class_name(subject)}")
            value = Drawn("value", self._name_of(subject.kind), None)
            self._definitions[subject] = name, _function(name, [value], body)
        return self._definitions[subject][0] if body else ""

    def _maker(self, subject: Subject) -> tuple[list[str], str]:
        name, kind = self._unique(f"make_{self._class_name(subject)}"), self._name_of(subject.kind)
        self.makers[subject.kind] = ways = [self._drawn(call, _checked(call)) for call in subject.makers]
        body = [f"way = case.integer(0, {len(ways) - 1})"] * (len(ways) > 1)
        for number, (call, drawn) in enumerate(zip(subject.makers, ways, strict=True)):
            values = [f"case.draw({each.annotation})" for each in drawn]
            skip = bool(call.member.owner)
            target = values[0] if skip else self._path(call.member)
            made = self._statement(call.member, drawn[skip:], values[skip:], target)[0]
            made = (
                made if call.member.function is subject.kind else f"{self._kit('laws')}.only({kind}, {made})"
            )
            lines = [self._allow(call), f"    return {made}"]
            body += [f"if way == {number}:", *_indented(lines)] if number < len(ways) - 1 else lines
        return [
            f"def {name}(case: Case) -> {kind}:",
            *_indented(body),
        ], f"{self._kit('register_builder')}({kind}, {name})"

    def _patterns_of(self, subject: Subject) -> Iterator[Written]:
        def instance(name: str) -> Drawn:
            return Drawn(
                name,
                self._annotation(Kind(subject.kind)),
                Parameter(name, Kind(subject.kind), Passed.POSITION),
            )

        examples, weight = subject.examples[:8], max(call.weight for call in subject.makers)
        if subject.comparisons:
            name, drawn = (
                self._unique(f"compare_{self._class_name(subject)}"),
                [instance("one"), instance("other")],
            )
            body = [f"{self._kit('laws')}.{law.__name__}(case, one, other)" for law in subject.comparisons]
            seeds = [{"one": each, "other": each} for each in examples]
            yield Written(name, max(1, weight // 3), _function(name, drawn, body), drawn, seeds, [])
        # A parser that is a method needs the whole input to itself.
        parsers = [call for call in subject.methods if call.takes_text and len(call.reached) >= _PARSER_SIZE]
        yield from map(
            self._call_pattern, sorted(parsers, key=lambda call: (-call.documented, -call.weight))[:_PARSERS]
        )
        if subject.methods:
            start, examine = [instance("subject")], self._examiner(subject)
            steps = []
            for call in subject.methods:
                drawn = self._drawn(call, call.parameters[1:])
                steps.append((call, drawn, self._body(call, drawn, "self._subject")))
            name = self._unique(f"{subject.kind.__name__}Machine")
            machine = self._machine(
                name, start, ["self._subject = subject"], steps, [{"subject": e} for e in examples]
            )
            if examine:
                step = _function(examine, [], [f"{examine}(case, self._subject)"], is_step=True)
                machine.lines += ["", *_indented(step)]
                machine.steps.append(([], [{}]))
            yield machine

    def _machine(
        self,
        name: str,
        start: list[Drawn],
        begin: list[str],
        steps: list[tuple[Call, list[Drawn], list[str]]],
        seeds: Sequence[Arguments],
    ) -> Written:
        lines, names = (
            [f"class {name}:", *_indented(_function("__init__", start, begin, is_step=True))],
            set[str](),
        )
        for call, drawn, body in steps:
            step = call.member.name.strip("_")
            # In the class, a step would hide a type of its name from the annotations below it.
            while step in names or self._variable(step) != step:
                step += "_"
            names.add(step)
            lines += ["", *_indented(_function(step, drawn, body, is_async=call.is_async, is_step=True))]
        weight = min(4, max(call.weight for call, _, _ in steps) // 3 + len(steps) // 8 + 1)
        covers = [call.member.path for call, _, _ in steps]
        return Written(
            name, weight, lines, start, seeds, covers, [(drawn, call.seeds) for call, drawn, _ in steps]
        )

    # Two releases

    def _comparisons(self, calls: list[Call], subjects: list[Subject]) -> Iterator[Written]:
        def on_both(call: Call, drawn: list[Drawn]) -> str:
            self._kit("Release")
            target = "previous.beside(case)" + self._path(call.member).removeprefix(self._surface.top)
            return self._statement(call.member, drawn, [each.variable for each in drawn], target)[0]

        for call in calls:
            if parameters := _shareable(call):
                name, drawn = self._unique(f"same_{self._short(call.member)}"), self._drawn(call, parameters)
                lines = _function(name, drawn, [on_both(call, drawn)])
                yield Written(name, call.weight + 1, lines, drawn, call.seeds, [call.member.path])
        for subject in subjects:
            steps = []
            for call in subject.methods:
                if (parameters := _shareable(call)) is not None:
                    drawn = self._drawn(call, parameters)
                    statement, has_value = self._statement(
                        call.member, drawn, [e.variable for e in drawn], "self._both"
                    )
                    steps.append(
                        (call, drawn, ["_ = " * (has_value and not statement.endswith(")")) + statement])
                    )
            makers = [
                each
                for each in subject.makers
                if len(each.makes) == 1 and not each.member.owner and _shareable(each) is not None
            ]
            for maker in sorted(makers, key=lambda each: not each.takes_text)[:1] if steps else ():
                start = self._drawn(maker, _shareable(maker))
                begin = [f"self._both = {on_both(maker, start)}"]
                yield self._machine(
                    self._unique(f"Same{subject.kind.__name__}"), start, begin, steps, maker.seeds[:8]
                )


def _checked(call: Call) -> list[Parameter]:
    """An object need obey no law if it is made with its checks turned off, or in too narrow an encoding."""
    return [
        each
        for each in call.parameters
        if not (each.default is True and _CHECKS.search(each.name))
        and not (each.name == "encoding" and each.passed is Passed.OPTION)
    ]


def _shareable(call: Call) -> list[Parameter] | None:
    """Its parameters, without the objects that belong to one release. None if the call cannot be compared."""
    found = []
    for each in call.parameters:
        kind = kinds.replaced(each.kind, lambda leaf: None if kinds.is_object(leaf) else leaf)
        if kind:
            found.append(replace(each, kind=kind))
        elif each.passed in (Passed.POSITION, Passed.KEYWORD):
            return None
    return found if call.is_repeatable and not call.is_async else None


def _function(
    name: str, drawn: list[Drawn], body: list[str], *, is_async: bool = False, is_step: bool = False
) -> list[str]:
    parameters = [*[SELF] * is_step, "case: Case", *(f"{each.variable}: {each.annotation}" for each in drawn)]
    return [f"{'async ' * is_async}def {name}({', '.join(parameters)}) -> None:", *_indented(body)]


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _is_text(drawn: list[Drawn]) -> bool:
    return drawn[0].parameter is not None and drawn[0].parameter.kind == STR


def command(name: str) -> str:
    return f"python fuzz_{name}.py --keep-going -timeout=2 -max_total_time=60"
