"""The builders of numbers, text and bytes within their bounds."""

import math
import re
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from typing import Any

from fuzzloom.values.plain import exactly
from fuzzloom.values.reader import Builder
from fuzzloom.values.regexes import MAX_ROUNDS
from fuzzloom.values.typed.bounds import LENGTH, ORDER, Bounds, UnbuildableError, within
from fuzzloom.values.typed.composites import Choice, Filtered, Record, Union
from fuzzloom.values.typed.numbers import Float, integers
from fuzzloom.values.typed.strings import Bytes, Matching, Text

BOOLEAN = Choice("bool", (False, True))
NONE = Choice("None", (None,))

_EXACT = Context(prec=2000)
# Exact numbers have no neighbour, so an open bound is kept at this distance.
_GAP = "0.000000001"
# Random text would seldom pass these.
_PATTERN_OF_PREDICATE: dict[object, str] = {
    str.isdigit: r"\d+",
    str.isdecimal: r"\d+",
    str.isascii: r"[\x00-\x7f]*",
    str.isalpha: r"[^\W\d_]+",
    str.isalnum: r"[^\W_]+",
    str.isidentifier: r"[^\W\d]\w*",
    str.islower: r"[^A-Z]*[a-z][^A-Z]*",
    str.isupper: r"[^a-z]*[A-Z][^a-z]*",
}


def _multiples(makes: type, bounds: Bounds) -> Builder[Any]:
    step, offset = abs(makes(str(bounds.multiple_of))), bounds.offset
    if not step:
        raise UnbuildableError("nothing but zero is a multiple of zero: write Literal[0]")

    def make(count: int) -> object:
        return _EXACT.multiply(count, step) if makes is Decimal else offset + count * step

    def split(value: Any) -> tuple[int]:
        count = round((Fraction(value) - offset) / Fraction(step))
        if make(count) != value:
            raise ValueError
        return (count,)

    lo, hi = bounds.whole_ends(step)
    if makes is float:  # beyond this, a product is rounded to one that is no multiple
        lo, hi = -(1 << 40) if lo is None else lo, 1 << 40 if hi is None else hi
    counts = integers(lo, hi)
    return Record(f"{offset} + {step} * {counts.kind}", makes, (counts,), make, split)


def _exact_within(builder: Builder[Any], makes: type, bounds: Bounds) -> Builder[Any]:
    def convert(end: object) -> object:
        return makes(str(end))

    with localcontext(_EXACT):
        lo, hi = bounds.ends(convert, lambda end, way: end + way * makes(_GAP))
    return within(builder, lo, hi, bounds.ends(convert, lambda end, way: end))


def integer(bounds: Bounds) -> Builder[Any]:
    bounds.only("int", *ORDER, "multiple_of")
    return integers(*bounds.whole_ends()) if bounds.multiple_of is None else _multiples(int, bounds)


def floating(bounds: Bounds) -> Builder[Any]:
    bounds.only("float", *ORDER, "multiple_of")
    if bounds.multiple_of is not None:
        return _multiples(float, bounds)
    lo, hi = bounds.ends(float, lambda end, way: math.nextafter(end, way * math.inf))
    if math.isfinite in bounds.predicates:
        largest = math.nextafter(math.inf, 0)
        lo, hi = -largest if lo is None else max(lo, -largest), largest if hi is None else min(hi, largest)
    return within(Float(), lo, hi, (lo, hi))


def complex_number(bounds: Bounds) -> Builder[Any]:
    bounds.only("complex")
    return Record("complex", complex, (Float(), Float()), complex, lambda value: (value.real, value.imag))


def _scaled(name: str, exponents: Builder[int]) -> Builder[Any]:
    def split(value: Decimal) -> tuple[int, int]:
        exponent = value.as_tuple().exponent
        if not isinstance(exponent, int) or (value.is_signed() and not value):
            raise ValueError
        return int(value.scaleb(-exponent, _EXACT)), exponent

    parts = (integers(), exponents)
    return Record(name, Decimal, parts, lambda digits, exponent: _EXACT.scaleb(digits, exponent), split)


class _Decimals(Union):
    makes = Decimal

    def write(self, value: Any) -> bytes:
        return super().write(Decimal(exactly(value, Decimal, int)))


def decimal(bounds: Bounds) -> Builder[Any]:
    bounds.only("Decimal", *ORDER, "multiple_of")
    if bounds.multiple_of is not None:
        return _multiples(Decimal, bounds)
    # A signalling NaN is left out: it cannot even be compared or hashed.
    odd = Choice(
        "odd Decimal", [Decimal(text) for text in ("-0", "-0.00", "Infinity", "-Infinity", "NaN", "-NaN")]
    )
    parts = (_scaled("plain Decimal", integers(-6, 0)), _scaled("wide Decimal", integers(-6200, 6200)), odd)
    return _exact_within(_Decimals("Decimal", parts, (7, 2, 1)), Decimal, bounds)


def fraction(bounds: Bounds) -> Builder[Any]:
    bounds.only("Fraction", *ORDER, "multiple_of")
    if bounds.multiple_of is not None:
        return _multiples(Fraction, bounds)
    builder = Record("Fraction", Fraction, (integers(), integers(1)), Fraction, Fraction.as_integer_ratio)
    return _exact_within(builder, Fraction, bounds)


def _matching(makes: type, source: Any, bounds: Bounds) -> Builder[Any]:
    try:
        pattern = re.compile(source)
    except re.error as error:
        raise UnbuildableError(f"{source!r} is no regular expression: {error}") from None
    if type(pattern.pattern) is not makes:
        raise UnbuildableError(
            f"{pattern.pattern!r} cannot match {makes.__name__}: write a {makes.__name__} pattern"
        )
    builder, (lo, hi) = Matching(pattern), bounds.lengths
    if builder.generator.shortest > min(MAX_ROUNDS // 2, math.inf if hi is None else hi):
        raise UnbuildableError(f"each match of {pattern.pattern!r} is too long: write a shorter pattern")
    # A pattern that is given as text need only be found, as in JSON Schema.
    matches = pattern.fullmatch if pattern is source else pattern.search
    if builder.generator.exact and (lo, hi) == (0, None):
        return builder
    return Filtered(builder, lambda value: lo <= len(value) and value[:hi] == value and matches(value))


def text(bounds: Bounds) -> Builder[Any]:
    bounds.only("str", *LENGTH, "pattern")
    implied = (_PATTERN_OF_PREDICATE.get(p) for p in bounds.predicates if type(p) is type(str.isdigit))
    pattern = bounds.pattern or next(filter(None, implied), None)
    return Text(*bounds.lengths) if pattern is None else _matching(str, pattern, bounds)


def binary(bounds: Bounds) -> Builder[Any]:
    bounds.only("bytes", *LENGTH, "pattern")
    return Bytes(*bounds.lengths) if bounds.pattern is None else _matching(bytes, bounds.pattern, bounds)
