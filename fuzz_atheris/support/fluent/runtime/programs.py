"""A program is a valid resource and the settings of the bundle that it is loaded into."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from fuzz_atheris.support.cldr.currency_codes import VARIED_CURRENCIES
from fuzz_atheris.support.cldr.locales import VARIED_LOCALES
from fuzz_atheris.support.fluent.runtime import arguments
from fuzz_atheris.support.fluent.runtime.arguments import WORDS, Arguments
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.builders import gen_ftl_identifier, gen_ftl_value, string_literal
from fuzz_atheris.support.fluent.syntax.writer import spelled_pattern, write
from fuzz_common import Draws
from fuzzloom.values import decimals

Definition: TypeAlias = tree.Message | tree.Term

# The kinds of expression that an Author may write. The first is the simplest.
REFERENCES = ("variable", "message", "term", "select", "string", "nested")
PORTABLE = (*REFERENCES, "term attribute")
EVERYTHING = (*PORTABLE, "select", "number", "function", "builtin", "dangling")
CYCLIC = ("cycle", "message", "term", "cycle", *EVERYTHING)

_SHORT_NUMBER = re.compile(r"[-.0-9]{1,11}")


class Request(NamedTuple):
    """One call of `format_pattern`."""

    message: str
    args: Arguments | None = None
    attribute: str | None = None


@dataclass(frozen=True)
class Program:
    entries: Sequence[Definition] = field(repr=False)
    source: str = field(repr=False)
    locale: str = "en_US"
    isolating: bool = False
    max_depth: int | None = None
    max_size: int | None = None
    junk: int = field(default=0, repr=False)  # how many parts of the source are not entries

    def but(self, **settings: Any) -> "Program":
        return replace(self, **settings)

    def requests(self, args: Arguments | None) -> list[Request]:
        """Every message and attribute, starting with the last, which refers to the others."""
        return [
            Request(entry.id, args, attribute)
            for entry in reversed(self.entries)
            if isinstance(entry, tree.Message)
            for attribute in (None, *[attribute.id for attribute in entry.attributes])
        ]


def program_of(*entries: Definition, **settings: Any) -> Program:
    return Program(entries, write(entries), **settings)


def pattern(*elements: str | tree.Expression) -> tree.Pattern:
    """Text and placeables as they are, and each other expression in a placeable."""
    wrapped = [item if isinstance(item, str | tree.Placeable) else tree.Placeable(item) for item in elements]
    return spelled_pattern(tuple(wrapped))


def call(name: str, *positional: tree.InlineExpression) -> tree.FunctionReference:
    return tree.FunctionReference(name, tree.CallArguments(positional))


def term_call(name: str, args: Arguments, attribute: str | None = None) -> tree.TermReference:
    return tree.TermReference(name, attribute, tree.CallArguments((), named_arguments(args)))


def named_arguments(args: Arguments) -> tuple[tree.NamedArgument, ...]:
    return tuple([tree.NamedArgument(name, _literal(item)) for name, item in args.items()])


def _literal(item: str | int | Decimal) -> tree.StringLiteral | tree.NumberLiteral:
    return tree.StringLiteral(item) if isinstance(item, str) else tree.NumberLiteral(f"{Decimal(item):f}")


def nesting(node: Any) -> int:
    """How many placeables and argument lists lie inside one another."""
    if type(node) is tuple:
        return max(map(nesting, node), default=0)
    inner = [nesting(getattr(node, name)) for name in getattr(node, "__match_args__", ())]
    return max(inner, default=0) + isinstance(node, tree.Placeable | tree.CallArguments)


class Author:
    """Writes patterns, and on the way the entries that they refer to, so that most references resolve.

    Messages, terms, attributes and variables share their names, since each has a namespace of its own.
    """

    def __init__(
        self, draws: Draws, kinds: Sequence[str] = EVERYTHING, value: Callable[[Draws], Any] = arguments.value
    ) -> None:
        self._draws = draws
        self._kinds = kinds
        self._value = value
        self._fuel = 14  # Expressions left to write. Shared references make the work exponential in this.
        self._begun: dict[type[Definition], list[str]] = {tree.Message: [], tree.Term: []}
        self._open: list[tree.MessageReference | tree.TermReference] = []
        self._isolating = draws.boolean()
        self._locale = draws.choice(VARIED_LOCALES)
        self._stem = gen_ftl_identifier(draws, 4)
        self.variables = [self.name(index) for index in range(3)]
        self.entries: list[Definition] = []
        self.args = self.arguments()

    def name(self, index: int) -> str:
        return (self._stem, self._stem.swapcase())[index] if index < 2 else f"{self._stem}-{index}"

    def arguments(self) -> dict[str, Any]:
        """Values for the variables; now and then one is missing."""
        count = self._draws.choice((2, 3, 3, 3, 1, 3, 3, 0))
        return {name: self._value(self._draws) for name in self.variables[:count]}

    def literal_arguments(self) -> dict[str, Any]:
        """What a term can be called with."""
        names = self._draws.shuffled(self.variables)[: self._draws.choice((1, 0, 2, 3))]
        return {name: arguments.simple_value(self._draws) for name in names}

    def program(self, *more: Definition) -> Program:
        """What was written so far, then `more`. Words of five letters or more are free as names."""
        return program_of(*self.entries, *more, locale=self._locale, isolating=self._isolating)

    def whole_program(self) -> Program:
        self.define(tree.Message)
        return self.program()

    def define(self, kind: type[Definition], attribute: bool = False) -> Definition:
        draws, name = self._draws, self.name(len(self._begun[kind]))
        self._begun[kind].append(name)
        names = [self.name(draws.integer(0, 1)) for _ in range(draws.choice((0, 0, 1, 2)) or attribute)]
        reference = tree.MessageReference if kind is tree.Message else tree.TermReference
        self._open.append(reference(name))
        value = self.pattern()
        attributes = []
        for attribute_name in names:
            self._open.append(reference(name, attribute_name))
            # The attributes of a term are there to be selected by.
            is_word = kind is tree.Term and not draws.one_in(4)
            attributes.append(
                tree.Attribute(attribute_name, (draws.choice(WORDS),) if is_word else self.pattern())
            )
        del self._open[-1 - len(names) :]
        entry = kind(name, value, tuple(attributes))
        if isinstance(entry, tree.Message) and names and draws.one_in(8):
            entry = replace(entry, value=None)
        self.entries.append(entry)
        return entry

    def pattern(self) -> tree.Pattern:
        draws = self._draws
        return pattern(
            *[
                tree.Placeable(self.expression())
                if part == "e" and self._fuel > 0
                else gen_ftl_value(draws, 3)
                for part in draws.choice(("e", "te", "t", "et", "ee", "tet", "ete", "eee"))
            ]
        )

    def expression(self) -> tree.Expression:
        self._fuel -= 1
        kind = self._draws.choice(self._kinds)
        return self.select() if kind == "select" else self._inline(kind, in_placeable=True)

    def select(self, selector: tree.InlineExpression | None = None) -> tree.SelectExpression:
        draws = self._draws
        if selector is None:
            kind = draws.choice(("variable", "term attribute", "builtin", "function", "string", "number"))
            selector = self._inline(kind if kind in self._kinds and draws.boolean() else "variable")
        count = draws.choice((2, 3, 4, 1))
        default = draws.integer(0, count - 1)
        keys = [self._key(selector) for _ in range(count)]
        if self._kinds is PORTABLE:  # Fluent leaves open whether [1] beats a [one] that comes before it.
            keys.sort(key=lambda key: isinstance(key, str))
        bodies = [self.pattern() if draws.boolean() else (f"v{index}",) for index in range(count)]
        return tree.SelectExpression(
            selector,
            tuple([tree.Variant(keys[index], bodies[index], index == default) for index in range(count)]),
        )

    def _key(self, selector: tree.InlineExpression) -> str | tree.NumberLiteral:
        draws = self._draws
        style = draws.integer(0, 7)
        if style < 2:
            if isinstance(selector, tree.FunctionReference) and selector.arguments.positional:
                selector = selector.arguments.positional[0]
            given = self.args.get(selector.id) if isinstance(selector, tree.VariableReference) else None
            if type(given) in (int, Decimal) and _SHORT_NUMBER.fullmatch(raw := f"{Decimal(given or 0):f}"):
                return tree.NumberLiteral(raw + ".0" * (style and "." not in raw))
            if isinstance(given, str) and given in WORDS:
                return given
        if style < 6:
            return draws.choice(WORDS[:7] if style % 2 else WORDS)
        return tree.NumberLiteral(str(draws.integer(0, 3)))

    def _inline(self, kind: str, in_placeable: bool = False) -> tree.InlineExpression:
        draws = self._draws
        if self._fuel < 0:
            kind = "variable"
        match kind:
            case "string":
                return tree.StringLiteral(draws.choice(WORDS)) if draws.boolean() else string_literal(draws)
            case "number":
                return _literal(decimals.decimal(draws, 4, 8) if draws.boolean() else draws.integer(-3, 3))
            case "nested":
                return tree.Placeable(self.expression())
            case "message":
                entry = self._entry(tree.Message)
                names = [attribute.id for attribute in entry.attributes]
                return tree.MessageReference(entry.id, draws.choice((*names, None)))
            case "term attribute" if not in_placeable:
                entry = self._entry(tree.Term, attribute=True)
                return self._term(entry.id, draws.choice(entry.attributes).id)
            case "term" | "term attribute":
                return self._term(self._entry(tree.Term).id)
            case "function":
                name = draws.choice(("SHOW", "ECHO", "SHOW", "ECHO", "FAIL", "ABSENT"))
                named = named_arguments(self.literal_arguments()) if name == "SHOW" else ()
                return tree.FunctionReference(name, tree.CallArguments(self._positional(), named))
            case "builtin":
                return self._builtin()
            case "dangling":
                name, attribute = self.name(draws.choice((99, 0, 1))), draws.choice((None, "absent"))
                if attribute is None:
                    name = self.name(99)
                if draws.boolean():
                    return self._term(name, None) if not attribute else self._on_attribute(name, attribute)
                return tree.MessageReference(name, attribute)
            case "cycle" if self._open:
                target = draws.choice(self._open)
                if isinstance(target, tree.TermReference) and target.attribute:
                    return self._on_attribute(target.id, target.attribute)
                return target
        return tree.VariableReference(draws.choice(self.variables))

    def _on_attribute(self, term: str, attribute: str) -> tree.Placeable:
        """A term's attribute cannot be printed, only selected by."""
        return tree.Placeable(self.select(tree.TermReference(term, attribute)))

    def _entry(self, kind: type[Definition], attribute: bool = False) -> Definition:
        """A new entry, or one that is finished and so closes no cycle."""
        done = [
            entry for entry in self.entries if type(entry) is kind and (entry.attributes or not attribute)
        ]
        return self._draws.choice(done) if done and self._draws.boolean() else self.define(kind, attribute)

    def _term(self, name: str, attribute: str | None = None) -> tree.TermReference:
        style = self._draws.integer(0, 7)
        if style == 7 and "dangling" in self._kinds:
            return tree.TermReference(name, attribute, tree.CallArguments(self._positional()))
        return (
            tree.TermReference(name, attribute)
            if style % 4 == 1
            else term_call(name, self.literal_arguments(), attribute)
        )

    def _positional(self) -> tuple[tree.InlineExpression, ...]:
        count = self._draws.choice((1, 1, 1, 2, 1, 1, 1, 0))
        self._fuel -= count
        kinds = [
            self._draws.choice(self._kinds) if self._draws.boolean() else "variable" for _ in range(count)
        ]
        return tuple([self._inline(kind) for kind in kinds])

    def _builtin(self) -> tree.FunctionReference:
        draws = self._draws
        name = draws.choice(("NUMBER", "NUMBER", "DATETIME", "CURRENCY"))
        options: dict[str, Any] = {}
        if name == "NUMBER":
            for option in "minimumFractionDigits", "maximumFractionDigits", "useGrouping":
                if (drawn := draws.integer(0, 15)) > 9:
                    options[option] = drawn % 2 if option == "useGrouping" else drawn - 10
        elif name == "CURRENCY":
            options["currency"] = draws.choice(VARIED_CURRENCIES)
        elif style := draws.choice(("", "short", "medium", "long", "full")):
            options["dateStyle"] = style
        return tree.FunctionReference(name, tree.CallArguments(self._positional(), named_arguments(options)))
