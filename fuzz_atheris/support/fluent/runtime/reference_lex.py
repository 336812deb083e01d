"""Fluent's rules of scope and selection, with ftllexengine's fallbacks, errors and limits.

NUMBER, DATETIME and CURRENCY are taken as given: fuzz_builtins judges what they return.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal, localcontext
from typing import Any

from ftllexengine import FluentNumber, FrozenFluentError
from ftllexengine.runtime import functions

from fuzz_atheris.support.fluent.runtime.arguments import FUNCTIONS, Arguments
from fuzz_atheris.support.fluent.runtime.programs import Program, Request
from fuzz_atheris.support.fluent.runtime.reference import Expected, Problem, Reference, full_name, pattern_in
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_common import Quirks

MAX_DEPTH = 100
MAX_EXPANSION_SIZE = 1_000_000

_FALLBACK_DEPTH = 10
_BUILTINS: dict[str, Callable[..., Any]] = {
    "NUMBER": functions.number_format,
    "DATETIME": functions.datetime_format,
    "CURRENCY": functions.currency_format,
}


class _Failed(Exception):
    """An expression has no value. The nearest selector or placeable reports it."""

    def __init__(self, problem: Problem, fallback: str = "") -> None:
        self.problem = problem
        self.fallback = fallback


class _Written(Decimal):
    """A fraction that stands in the source."""


class LexReference(Reference):
    """A placeable, a selector and an argument list each take one level of `max_nesting_depth`.

    Text is charged to `max_expansion_size` once for each pattern that it passes through.
    """

    def __init__(self, program: Program, quirks: Quirks | None = None) -> None:
        super().__init__(program, quirks)
        self.charged = 0
        self._max_depth = program.max_depth or MAX_DEPTH
        self._max_size = program.max_size or MAX_EXPANSION_SIZE
        self._exhausted = False
        self._path: list[str] = []

    def format(self, request: Request) -> Expected:
        reference = tree.MessageReference(request.message, request.attribute or None)
        try:
            text = self._message(reference, request.args or {}, 0)
        except _Failed as failure:
            text = self._report(failure.problem, request.message)
        return Expected(text, self.problems)

    def _report(self, problem: Problem, name: str) -> str:
        self.problems.append(problem)
        return "{" + name + "}"

    def _deeper(self, depth: int) -> int:
        if depth >= self._max_depth:
            raise _Failed(Problem("MAX_DEPTH_EXCEEDED", f"({self._max_depth})"))
        return depth + 1

    def _pattern(self, pattern: tree.Pattern, scope: Arguments, depth: int) -> str:
        result = ""
        for element in pattern:
            if self._exhausted:
                break
            if isinstance(element, str):
                text = element
            else:
                try:
                    value = self._value(element, scope, depth)
                    if self._exhausted:
                        break
                    text = self.isolated(self._text(value))
                except _Failed as failure:
                    self.problems.append(failure.problem)
                    text = failure.fallback or _fallback(element.expression, _FALLBACK_DEPTH)
            if self.charged + len(text) > self._max_size:
                self.problems.append(Problem("EXPANSION_BUDGET_EXCEEDED", f"limit: {self._max_size})"))
                self._exhausted = True
                break
            self.charged += len(text)
            result += text
        return result

    def _text(self, value: object) -> str:
        match value:
            case str():
                return value
            case bool():
                return str(value).lower()
            case None:
                return ""
            case float():
                raise _Failed(Problem("NO_DIAGNOSTIC", "float"))
            case Sequence() | Mapping():
                return f"[{type(value).__name__}]"
            case _Written() if "E" in str(value) and not self.quirks.bug("a small literal gets an exponent"):
                return f"{value:f}"
        return str(Decimal(value) if type(value) is int else value)

    def _value(self, node: tree.Expression, scope: Arguments, depth: int) -> Any:
        match node:
            case tree.Placeable(inner):
                return self._value(inner, scope, self._deeper(depth))
            case tree.StringLiteral(text):
                return text
            case tree.NumberLiteral(raw):
                return _Written(raw) if "." in raw else int(raw)
            case tree.VariableReference(name):
                if name not in scope:
                    raise _Failed(Problem("VARIABLE_NOT_PROVIDED", f"'${name}'", tuple(self._path)))
                return scope[name]
            case tree.MessageReference():
                return self._message(node, scope, depth)
            case tree.TermReference():
                return self._term(node, scope, depth)
            case tree.FunctionReference():
                return self._call(node, scope, depth)
            case tree.SelectExpression():
                return self._pattern(self._choose(node, scope, depth).value, scope, depth)

    def _message(self, node: tree.MessageReference, scope: Arguments, depth: int) -> str:
        if (entry := self.entry(node)) is None:
            raise _Failed(Problem("MESSAGE_NOT_FOUND", f"'{node.id}'"))
        name, pattern = full_name(node), pattern_in(entry, node.attribute)
        if pattern is None and node.attribute:
            mentions = f"'{node.attribute}' not found in message '{node.id}'"
            return self._report(Problem("ATTRIBUTE_NOT_FOUND", mentions), name)
        if pattern is None and not self.quirks.bug("a message with no value is empty text"):
            return self._report(Problem("MESSAGE_NO_VALUE", f"'{node.id}'"), name)
        return self._barred(name) or self._enter(name, pattern or (), scope, depth)

    def _term(self, node: tree.TermReference, scope: Arguments, depth: int) -> str:
        if (entry := self.entry(node)) is None:
            raise _Failed(Problem("TERM_NOT_FOUND", f"'-{node.id}'"))
        if (pattern := pattern_in(entry, node.attribute)) is None:
            mentions = f"'{node.attribute}' not found in term '-{node.id}'"
            raise _Failed(Problem("TERM_ATTRIBUTE_NOT_FOUND", mentions))
        if fallback := self._barred(name := full_name(node)):
            return fallback
        given = node.arguments or tree.CallArguments()
        own = {named.name: self._value(named.value, scope, self._deeper(depth)) for named in given.named}
        if ignored := [self._value(argument, scope, self._deeper(depth)) for argument in given.positional]:
            self.problems.append(Problem("TERM_POSITIONAL_ARGS_IGNORED", f"(got {len(ignored)})"))
        return self._enter(name, pattern, own, depth)

    def _barred(self, name: str) -> str:
        """The fallback for an entry that would close a cycle or make the chain too long."""
        if name in self._path:
            return self._report(Problem("CYCLIC_REFERENCE", ": " + " -> ".join([*self._path, name])), name)
        if len(self._path) >= self._max_depth:
            mentions = f"({self._max_depth}) exceeded while resolving '{name}'"
            return self._report(Problem("MAX_DEPTH_EXCEEDED", mentions), name)
        return ""

    def _enter(self, name: str, pattern: tree.Pattern, scope: Arguments, depth: int) -> str:
        self._path.append(name)
        text = self._pattern(pattern, scope, depth)
        self._path.pop()
        return text

    def _call(self, node: tree.FunctionReference, scope: Arguments, depth: int) -> Any:
        depth = self._deeper(depth)
        positional = [self._value(argument, scope, depth) for argument in node.arguments.positional]
        named = {option.name: self._value(option.value, scope, depth) for option in node.arguments.named}
        function = FUNCTIONS.get(node.id) or _BUILTINS.get(node.id)
        if function is None:
            raise _Failed(Problem("FUNCTION_NOT_FOUND", f"'{node.id}'"))
        if node.id in _BUILTINS:
            if len(positional) != 1:
                raise _Failed(Problem("FUNCTION_ARITY_MISMATCH", f"1 argument(s), got {len(positional)}"))
            positional.append(self.program.locale)
            named = {re.sub("(?=[A-Z])", "_", name).lower(): option for name, option in named.items()}
        try:
            return function(*positional, **named)
        except FrozenFluentError as error:
            raise _Failed(Problem("FORMATTING_FAILED", node.id), error.fallback_value) from None
        except (TypeError, ValueError):
            raise _Failed(Problem("FUNCTION_FAILED", f"'{node.id}'")) from None
        except Exception:
            return self._report(Problem("FUNCTION_FAILED", f"'{node.id}'"), "!" + node.id)

    def _choose(self, node: tree.SelectExpression, scope: Arguments, depth: int) -> tree.Variant:
        """The first key that equals the selector, else its plural category, else the default."""
        default = next(variant for variant in node.variants if variant.default)
        try:
            selector = self._value(node.selector, scope, self._deeper(depth))
        except _Failed as failure:
            self.problems.append(failure.problem)
            return default
        text, number, places = self._text(selector), None, None
        if isinstance(selector, FluentNumber):
            number, places = Decimal(selector.value), selector.precision
        elif isinstance(selector, int | Decimal) and not isinstance(selector, bool):
            number = Decimal(selector)
        finite = number is not None and number.is_finite()
        for variant in node.variants:
            key = variant.key
            if key == text if isinstance(key, str) else finite and Decimal(key.raw) == number:
                return variant
        if number is None:
            return default
        with localcontext(prec=10_000):
            if finite and places is not None:
                number = round(number, places)
            category = self.locale.plural_form(number) if finite else "other"
        return next((variant for variant in node.variants if variant.key == category), default)


def _fallback(node: tree.Expression, depth: int) -> str:
    if depth == 0:
        return "{???}"
    match node:
        case tree.Placeable(inner):
            return _fallback(inner, depth - 1)
        case tree.StringLiteral(text) | tree.NumberLiteral(text):
            return text
        case tree.VariableReference(name):
            return "{$" + name + "}"
        case tree.FunctionReference(name):
            return "{!" + name + "}"
        case tree.SelectExpression(selector):
            return "{" + _fallback(selector, depth - 1) + " -> ...}"
    return "{" + full_name(node) + "}"
