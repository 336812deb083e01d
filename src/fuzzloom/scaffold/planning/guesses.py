"""Guessing laws from names. One is kept only if it holds on the examples."""

import copy
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from fuzzloom.harness.case import Case, Refused
from fuzzloom.harness.verdict import Verdict
from fuzzloom.oracles import laws
from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import BYTES, JSON, STR, Kind
from fuzzloom.scaffold.planning.parameters import signature_of
from fuzzloom.scaffold.planning.plan import Call, Inverse, Made, Passed, Plan, Subject, fresh
from fuzzloom.scaffold.planning.trials import Trials
from fuzzloom.scaffold.reading.surface import Member, Surface

STRING = Member("str", str, "builtins")

_EXAMPLES = 12
# A reader's name, and those of its writer.
_PAIRS = (
    (r"(.*)loads(.*)", r"\1dumps\2"),
    (r"(.*)decode(.*)", r"\1encode\2"),
    (r"from(_?)(.+)", r"to\1\2 as\1\2"),
    (r"(.+)_from_(.+)", r"\1_to_\2"),
    (r"(.+)_to_(.+)", r"\2_to_\1"),
    (r"(.*_|)(?:un|de)(escape|quote|pack|compress|serialize|marshal)(.*)", r"\1\2\3"),
    (r"parse(_.+|)", r"format\1 serialize\1 unparse\1 serialize dumps"),
)
_WRITING_METHODS = ("to_string", "to_text", "tostring", "as_string", "serialize", "dumps")
_UNEVEN = ("Abc", " a ", b"Abc", b" a ")  # for a writer that normalises
_READ_WITH = ("__str__", "__repr__", "__len__", "__iter__", "__hash__", "__eq__")


class Guesser:
    def __init__(self, plan: Plan, surface: Surface, trials: Trials) -> None:
        self._plan, self._surface, self._trials = plan, surface, trials

    def _holds(self, law: Callable[..., None], cases: Iterable[tuple[Any, ...]]) -> bool:
        """On at least one case, and against none."""
        borne_out = False
        for arguments in cases:
            verdict = Verdict(lambda error: [])
            case = Case(b"", "trial", verdict)
            outcome = self._trials.run(partial(_apply, law, case, arguments))
            if verdict.failures or not (outcome.returned or isinstance(outcome.error, Refused)):
                return False
            borne_out |= outcome.returned
        return borne_out

    def examine(self, subject: Subject, properties: list[str]) -> None:
        kind, examples = subject.kind, subject.examples[:_EXAMPLES]

        def defines(name: str) -> bool:
            home = next((base for base in kind.__mro__ if name in vars(base)), object)
            return self._surface.is_own(home) and vars(home)[name] is not None

        def can_read(name: str) -> bool:
            outcomes = [self._trials.run(partial(_read, each, name)) for each in examples[:3]]
            # Python compares any two values, so `==` is never given a wrong type.
            return name == "__eq__" or any(
                each.returned or (each.error and not each.wrong_type) for each in outcomes
            )

        subject.readable = list(filter(can_read, [*filter(defines, _READ_WITH), *properties]))
        if kind.__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
            return
        pairs = [(one, other) for one in examples[:4] for other in examples[:4]]
        if defines("__eq__") or issubclass(kind, list | dict | set):
            subject.copies = self._owes_equal_copies(examples)
        for name, law in ("__hash__", laws.hashes_agree), ("__lt__", laws.order_agrees):
            if defines(name) and self._holds(law, pairs):
                subject.comparisons.append(law)

    def _owes_equal_copies(self, examples: list[Made]) -> bool:
        """A deep copy differs if parts compare by identity. A shallow one that differs at times is a bug."""
        holding = [self._holds(laws.copies_are_equal, [(each,)]) for each in examples]
        shallow = (self._trials.run(partial(_equals_its_copy, each)).value for each in examples)
        return any(holding) and (all(holding) or False in shallow)

    def inverses(self, members: list[Member]) -> Iterator[Inverse]:
        by_path = {member.path: member for member in members if _takes_one(member.function)}
        planned = {call.member.path: call for call in self._plan.calls}
        # A reader whose type is not known can still be given what its writer makes.
        readers = [planned.get(path) or Call(member, []) for path, member in by_path.items()]
        readers = [each for each in readers if not inspect.iscoroutinefunction(each.member.function)]
        known: set[object] = set()
        judged: dict[str, str] = {}  # the first writer of each format
        for reader in sorted(readers, key=lambda each: (each.member.name == "parse", -len(each.reached))):
            found = (
                self._both_ways(reader, each, planned.get(each.path))
                for each in self._writers(reader, by_path)
            )
            for inverse in next(filter(None, found), ()):
                # `parse` is often another name for `loads`.
                key = inverse.write.path, inverse.kind
                # A writer's fault is one finding, however many parsers feed it and names it has.
                is_method = inverse.write.owner or inverse.write is STRING
                writer = self._output_of(inverse.write, reader) if is_method else inverse.write.path
                if is_method and writer in judged and (inverse.source or judged[writer] != key[0]):
                    continue
                if inverse.source and inverse.law:
                    inverse.law = None if writer in judged else inverse.law
                    judged.setdefault(writer, inverse.write.path)
                if key not in known or reader.member.name != "parse":
                    yield inverse
                known.add(key)

    def _output_of(self, write: Member, reader: Call) -> str:
        """What a method writes of its class's examples, which tells one format from another."""
        made = [
            each
            for kind in ([write.owner] if write.owner else reader.makes)
            for each in self._plan.objects(kind)
        ]
        return str(
            self._trials.run(lambda: ascii([write.function(fresh(e)) for e in made])).value or write.path
        )

    def _writers(self, reader: Call, functions: dict[str, Member]) -> Iterator[Member]:
        place, _, name = reader.member.path.rpartition(".")
        matches = ((re.fullmatch(form, name), others) for form, others in _PAIRS)
        names = [each for match, others in matches if match for each in match.expand(others).split()]
        yield from filter(None, (functions.get(f"{place}.{each}") for each in names))
        is_parser = reader.takes_text and (names or inspect.isclass(reader.member.function))
        owner = getattr(reader.member.function, "__self__", None)
        for kind in reader.makes or ([owner] if inspect.isclass(owner) else []):
            if kind in self._plan.subjects and (home := self._surface.place_of(kind)):
                for each in (*names, *(_WRITING_METHODS if is_parser else ())):
                    if inspect.isfunction(method := getattr(kind, each, None)) and _takes_one(method):
                        yield Member(f"{home.path}.{each}", method, home.module, kind)
                if is_parser and "__str__" in self._plan.subjects[kind].readable:
                    yield STRING

    def _both_ways(self, reader: Call, write: Member, writer: Call | None) -> list[Inverse]:
        read, name = reader.member, reader.parameters[0].name if reader.parameters else ""
        read_values = [Made(reader, {name: each[name]}) for each in reader.examples if name in each]
        # A pair that is named as one must hold on what is documented and tame. `str` promises less.
        writable = [each for each in read_values if self._holds(_feeds, [(each, write.function)])]
        values: list[Any] = read_values if write is STRING else writable[: reader.documented + 3]
        if write.owner and len(reader.makes) > 1:
            return []
        found = []
        if law := self._strongest(values, write, read):
            found.append(Inverse(read, write, law, reader))
        elif write is not STRING and values:
            found.append(Inverse(read, write, None, reader))
        for kind in self._kinds_to_write(writer, write):
            values = self._plan.samples(kind)
            values += [each for each in _UNEVEN if Kind(type(each)) in kinds.options(kind)]
            if kind.head is dict:
                values = [{"a": each} for each in self._plan.samples(kind.parts[1])]
            values += (
                [each[writer.parameters[0].name] for each in writer.examples[: writer.documented]]
                if writer
                else []
            )
            law = self._strongest(values, write, read)
            # A format that does not keep even a tame table has rules for its keys, which nothing states.
            has_keys = any(each == JSON or each.head is dict for each in kinds.walk(kind))
            # What a normaliser does to a value that no reader gave is seldom promised.
            is_judged = any(each.law for each in found)
            if law is laws.round_trip or (law and not has_keys and not is_judged):
                own = self._of_own_values(write, read) if kind == Kind(dict, (STR, JSON)) else ()
                return [*found, Inverse(read, write, law, None, kind, values), *own]
        return found

    def _strongest(self, values: list[Any], write: Member, read: Member) -> Callable[..., None] | None:
        cases = [(value, write.function, read.function) for value in values[: 2 * _EXAMPLES]]
        return next((law for law in (laws.round_trip, laws.stable_trip) if self._holds(law, cases)), None)

    def _kinds_to_write(self, writer: Call | None, write: Member) -> Iterator[Kind]:
        # The parts of a text, as a constructor takes them, are seldom checked against its syntax.
        if write.owner and not write.name.lower().endswith(("text", "string", *_WRITING_METHODS)):
            yield Kind(write.owner)
        if writer and writer.parameters and writer.parameters[0].passed is Passed.POSITION:
            kind = writer.parameters[0].kind
            if JSON in kinds.walk(kind):
                yield from (JSON,) * (JSON in kinds.options(kind))
                yield Kind(dict, (STR, JSON))
            else:  # what is read back is of one type
                yield from (
                    each for each in (kind, STR, BYTES) if each == kind or each in kinds.options(kind)
                )

    def _of_own_values(self, write: Member, read: Member) -> Iterator[Inverse]:
        """A table may also hold the library's own kinds of text, numbers and lists."""
        for kind in self._plan.subjects:
            made = self._plan.objects(kind)
            tables = [{"a": each} for each in made]
            if (
                issubclass(kind, str | int | float | list)
                and self._strongest(tables, write, read) is laws.round_trip
            ):
                yield Inverse(read, write, laws.round_trip, None, Kind(kind), made, in_table=True)


def _apply(law: Callable[..., None], case: Case, arguments: tuple[Any, ...]) -> None:
    law(case, *[each if callable(each) else fresh(each) for each in arguments])


def _equals_its_copy(made: Made) -> bool:
    return bool(copy.copy(value := fresh(made)) == value)


def _feeds(case: Case, value: object, write: Callable[[object], object]) -> None:
    write(value)


def _read(made: Made, name: str) -> None:
    laws.read(fresh(made), name)


def _takes_one(function: Any) -> bool:
    try:
        signature_of(function).bind(None)
    except (TypeError, ValueError):
        return False
    return True
