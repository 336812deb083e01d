"""Fluent's rules of scope and selection, with fluent.runtime's fallbacks, errors and limits."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any

from babel.dates import format_date
from babel.numbers import format_decimal

from fuzz_atheris.support.cldr.numerals import needed_places
from fuzz_atheris.support.fluent.runtime.arguments import FUNCTIONS, Arguments, show
from fuzz_atheris.support.fluent.runtime.programs import Program, Request
from fuzz_atheris.support.fluent.runtime.reference import (
    Expected,
    Problem,
    Reference,
    Unspecified,
    full_name,
    pattern_in,
)
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_common import Quirks

MAX_PARTS = 1000
MAX_PART_LENGTH = 2500
MAXIMUM_IS_NOT_RAISED = "minimumFractionDigits does not raise the maximum"

_DEFAULT_PLACES = 3
_TOO_LONG_TO_PRINT = 10**4299


class Cyclic(Unspecified):
    """An entry needs itself. That must be reported; where the text is cut off is left open."""


class Endless(Cyclic):
    """The library looks for a cycle only in patterns of several parts, and this one passes through none."""


class _TooBig(Exception):
    pass


@dataclass(frozen=True, slots=True)
class _Nothing:
    text: str


@dataclass(frozen=True, slots=True)
class _Number:
    value: int | float | Decimal
    minimumFractionDigits: int = 0
    maximumFractionDigits: int | None = None
    useGrouping: int = 1


@dataclass(frozen=True, slots=True)
class _Date:
    value: date
    dateStyle: str = "medium"


class FluentReference(Reference):
    """A lone placeable and a string literal are not isolated, and a term may lack an argument."""

    def __init__(self, program: Program, quirks: Quirks | None = None) -> None:
        super().__init__(program, quirks)
        self._parts = 0
        self._entry_name = ""
        self._visits: dict[str, list[tuple[Arguments, int]]] = {}  # the scope, and the open patterns' count
        self._open: set[tuple[str, int]] = set()

    def format(self, request: Request) -> Expected:
        self._external = request.args or {}
        try:
            text = self._entry(tree.MessageReference(request.message, request.attribute), self._external)
        except _TooBig:
            return Expected("{???}", [*self.problems, Problem("ValueError", "Too many")])
        return Expected(text, self.problems)

    def _report(self, kind: str, mentions: str, fallback: str) -> _Nothing:
        self.problems.append(Problem(kind, mentions))
        return _Nothing(fallback)

    def _pattern(self, pattern: tree.Pattern, scope: Arguments) -> Any:
        fixed = [_fixed_text(element) for element in pattern]
        if None not in fixed:
            return "".join([text or "" for text in fixed])
        if len(pattern) == 1 and isinstance(pattern[0], tree.Placeable):
            return self._text(self._value(pattern[0].expression, scope))
        if (place := (self._entry_name, id(pattern))) in self._open:
            return self._report("FluentCyclicReferenceError", "Cyclic reference", "???")
        if self._parts + len(pattern) > MAX_PARTS:
            raise _TooBig
        self._open.add(place)
        texts = [self._text(item if isinstance(item, str) else self._value(item, scope)) for item in pattern]
        self._open.remove(place)
        self._parts += len(pattern)
        return "".join(texts)

    def _text(self, value: str | _Nothing | _Number | _Date) -> str:
        match value:
            case _Nothing(text):
                return text
            case _Date(day, style):
                return format_date(day, style, self.locale)
            case _Number():
                shown = self._shown(value)
                whole = self.locale.decimal_formats[None].pattern.partition(".")[0]
                spec = whole + "." + "0" * len(f"{shown:f}".partition(".")[2])
                grouped = bool(value.useGrouping)
                return format_decimal(shown, spec.rstrip("."), self.locale, group_separator=grouped)
        if len(value) > MAX_PART_LENGTH:
            raise _TooBig
        return value

    def _shown(self, number: _Number) -> Decimal:
        """The number with just the fraction digits that ECMA-402, which the library follows, would print."""
        exact = Decimal(repr(number.value) if isinstance(number.value, float) else number.value)
        least, most = number.minimumFractionDigits, number.maximumFractionDigits
        if not exact.is_finite() or exact.adjusted() > 20 or (most is not None and least > most):
            raise Unspecified
        shown = round(exact, max(least, _DEFAULT_PLACES) if most is None else most)
        clipped = most is None and shown != round(exact, _DEFAULT_PLACES)
        if clipped and self.quirks.bug(MAXIMUM_IS_NOT_RAISED):
            shown = round(exact, _DEFAULT_PLACES)
        return round(shown, max(least, needed_places(shown)))

    def _value(self, node: tree.Expression, scope: Arguments) -> Any:
        match node:
            case tree.Placeable(inner):
                fixed = _fixed_text(node)
                return self.isolated(self._text(self._value(inner, scope))) if fixed is None else fixed
            case tree.StringLiteral(text):
                return text
            case tree.NumberLiteral(raw):
                return _Number(float(raw) if "." in raw else int(raw))
            case tree.VariableReference(name):
                return self._variable(name, scope)
            case tree.MessageReference():
                return self._entry(node, scope)
            case tree.TermReference():
                given = node.arguments or tree.CallArguments()
                if given.positional:
                    self.problems.append(Problem("FluentFormatError", f"'{full_name(node)}'"))
                return self._entry(node, {named.name: self._value(named.value, {}) for named in given.named})
            case tree.FunctionReference():
                return self._call(node, scope)
            case tree.SelectExpression(selector, variants):
                key = self._value(selector, scope)
                default = next(variant for variant in variants if variant.default)
                chosen = next((variant for variant in variants if self._selects(key, variant)), default)
                return self._pattern(chosen.value, scope)

    def _variable(self, name: str, scope: Arguments) -> Any:
        if scope is not self._external:
            return scope.get(name, _Nothing(name))
        if name not in scope:
            return self._report("FluentReferenceError", f"Unknown external: {name}", name)
        match given := scope[name]:
            case str():
                return given
            case int() | float() | Decimal():
                return _Number(int(given) if isinstance(given, int) else given)
            case date():
                return _Date(given)
        return self._report("TypeError", f"Unsupported external type: {name}", name)

    def _entry(self, node: tree.MessageReference | tree.TermReference, scope: Arguments) -> Any:
        name, entry = full_name(node), self.entry(node)
        pattern = entry and pattern_in(entry, node.attribute)
        if entry and not pattern and not node.attribute:
            return self._report("FluentReferenceError", f"No pattern: {name}", name)
        if not pattern:
            kind = "attribute" if node.attribute else "term" if name[0] == "-" else "message"
            return self._report("FluentReferenceError", f"Unknown {kind}: {name}", "{" + name + "}")
        visits = self._visits.setdefault(name, [])
        for earlier, opened in visits:
            # With other arguments the second round may well end.
            same = earlier is scope or (isinstance(node, tree.TermReference) and earlier == scope)
            if not self.quirks.every:
                raise Cyclic if same else Unspecified
            if same and opened == len(self._open):
                raise Endless
        visits.append((scope, len(self._open)))
        caller, self._entry_name = self._entry_name, name
        text = self._pattern(pattern, scope)
        self._entry_name = caller
        visits.pop()
        return text

    def _call(self, node: tree.FunctionReference, scope: Arguments) -> Any:
        positional = [self._value(argument, scope) for argument in node.arguments.positional]
        named = {option.name: _plain(self._value(option.value, scope)) for option in node.arguments.named}
        match node.id, positional:
            case ("ECHO", [only]) | ("NUMBER" | "DATETIME", [_Nothing() as only]):
                return only
            case ("NUMBER", [_Number() as only]) | ("DATETIME", [_Date() as only]):
                return replace(only, **named)
            case "DATETIME", [_Number(int(whole))] if whole > _TOO_LONG_TO_PRINT:
                raise Unspecified  # The error quotes the value, so which one it is depends on Python's limit.
            case "SHOW", _:
                return show(*map(_plain, positional), **named)
            case "FAIL", _:
                return self._report("ValueError" if positional else "KeyError", "", "FAIL()")
        if node.id in ("NUMBER", "DATETIME", *FUNCTIONS):
            return self._report("TypeError", "", node.id + "()")
        return self._report("FluentReferenceError", f"Unknown function: {node.id}", node.id + "()")

    def _selects(self, selector: object, variant: tree.Variant) -> bool:
        key = variant.key
        if isinstance(selector, str):
            if isinstance(key, str):
                return key == selector
            is_category = selector == self.locale.plural_form(float(key.raw))
            return is_category and self.quirks.bug("a string selects a number of that plural category")
        if not isinstance(selector, _Number):
            return False
        shown = self._shown(selector)
        if isinstance(key, str):
            matches = key == self.locale.plural_form(shown)
        else:
            matches = Decimal(key.raw) == Decimal(str(selector.value))
        if isinstance(selector.value, Decimal):
            return matches and not self.quirks.bug("a Decimal selects no variant")
        if isinstance(key, str) and matches != (key == self.locale.plural_form(selector.value)):
            return matches != self.quirks.bug("the plural category ignores the digits that are shown")
        return matches


def _plain(value: object) -> Any:
    return value.value if isinstance(value, _Number | _Date) else value


def _fixed_text(node: str | tree.Expression) -> str | None:
    while isinstance(node, tree.Placeable):
        node = node.expression
    return node.value if isinstance(node, tree.StringLiteral) else node if isinstance(node, str) else None
