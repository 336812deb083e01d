"""Values to send across the bridge: ordinary ones, awkward ones, and numbers with their rendering."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NoReturn

from ftllexengine.runtime.function_bridge import FluentNumber

from fuzz_common import Draws
from fuzzloom.values import decimals
from fuzzloom.values.text import text

# What the registry turns into a Fluent error; the resolver does the same for all the rest.
WRAPPED = (TypeError, ValueError, UnicodeError, type("SubTypeError", (TypeError,), {}))
UNWRAPPED = (KeyError, ZeroDivisionError, AttributeError, RuntimeError, OSError, StopIteration, Exception)


def number(draws: Draws) -> int | Decimal:
    return decimals.decimal(draws, 30, 8) if draws.boolean() else draws.integer_near(-(10**30), 10**30)


def value(draws: Draws) -> Any:
    """A FluentValue. The false ones are common, since a careless test drops them."""
    match draws.integer(0, 7):
        case 0:
            return draws.integer(-2, 200)
        case 1 | 2:
            return text(draws, 3)
        case 3:
            return decimals.decimal(draws, 3, 3)
        case 4:
            return draws.choice((None, 0, "", False, True, (), Decimal("0.0")))
        case 5:
            return date.fromordinal(draws.integer(1, date.max.toordinal()))
        case 6:
            return FluentNumber(draws.integer(0, 9), text(draws, 2))
    return [draws.integer(0, 9)] if draws.boolean() else {"key": draws.integer(0, 9)}


def exactly(thing: object) -> str:
    """Equal only for things of the same types too: 1 is not True, nor Decimal("1.0")."""
    return repr(thing)


def shown(thing: object) -> str:
    """How a placeable shows a value."""
    if thing is None or isinstance(thing, bool):
        return {None: "", True: "true", False: "false"}[thing]
    return f"[{type(thing).__name__}]" if isinstance(thing, list | tuple | dict) else str(thing)


class Spite(Exception):
    """What an evil object raises."""


def _refuse(*args: object) -> NoReturn:
    raise Spite


@dataclass(frozen=True, slots=True)
class Awkward:
    kind: str
    value: Any
    shown: str | None  # None where only an error will do.
    may_fail: bool = False

    def __repr__(self) -> str:
        return self.kind


def _evil(*methods: str) -> Callable[[Draws], Awkward]:
    evil = type("Evil", (), {"__str__": lambda self: "evil", **dict.fromkeys(methods, _refuse)})
    mute = "__str__" in methods
    return lambda draws: Awkward(f"evil {methods[0]}", evil(), None if mute else "evil", may_fail=mute)


def _recursive(draws: Draws) -> Awkward:
    inner: list[object] = []
    outer = draws.choice((inner, {"key": inner}, (inner, inner)))
    inner.append(outer)
    return Awkward("recursive", outer, shown(outer))


def _deep(draws: Draws) -> Awkward:
    # Well under or well over Python's own limit, so that the caller's stack decides nothing.
    depth, as_dict = draws.choice((1, 30, 99, 100, 101, 300, 3000)), draws.boolean()
    nest: object = None
    for _ in range(depth):
        nest = {"key": nest} if as_dict else [nest]
    return Awkward("deep", nest, shown(nest), may_fail=depth >= 100)


def _huge_text(draws: Draws) -> Awkward:
    # A bundle's output may have a million characters; the test message adds none.
    length = draws.integer_near(0, 1_000_002, 1_000_000)
    huge, over = "x" * length, length > 1_000_000
    return Awkward("huge text", huge, None if over else huge, may_fail=over)


def _huge_integer(draws: Draws) -> Awkward:
    digits = draws.integer_near(1, 5000, 4300)
    return Awkward("huge integer", 10**digits - 1, "9" * digits, may_fail=digits > 4300)


def _plain(draws: Draws) -> Awkward:
    plain = value(draws)
    return Awkward("plain", plain, shown(plain))


_AWKWARD: tuple[Callable[[Draws], Awkward], ...] = (
    _plain,
    lambda draws: Awkward("None", None, ""),
    lambda draws: Awkward("float", draws.integer(-8, 8) / 4, None, may_fail=True),
    _evil("__str__", "__format__"),
    _evil("__hash__", "__eq__"),
    _evil("__repr__"),
    _evil("__bool__", "__len__", "__iter__"),
    *(_recursive, _deep, _huge_text, _huge_integer),
)


def awkward(draws: Draws) -> Awkward:
    return draws.choice(_AWKWARD)(draws)


@dataclass(frozen=True, slots=True)
class Rendering:
    value: int | Decimal
    text: str
    places: int
    style: str


_SEPARATORS = (
    *((",", "."), (".", ","), ("", "."), ("", ","), (" ", ","), ("\xa0", ","), ("\u202f", ",")),
    *(("'", "."), ("_", "."), ("\u066c", "\u066b"), ("\u2019", ".")),
)
_ZEROS = "000\u0660\u06f0\u0966\uff10"
# For each style, the sign that it stands for and its forms.
_STYLES = {
    "bare": ("", ("#", "+#", " # ")),
    "with a unit": ("", ("$#", "#\xa0\u20ac", "# kr.", "USD #", "#%", "# (net)")),
    "minus": ("-", ("-#", "$-#", "-#\xa0\u20ac", "\u200e-#")),
    "parentheses": ("-", ("(#)", "( # )", "$(#)")),
    "minus before a unit": ("-", ("-$#", "($#)")),
    "U+2212 minus": ("-", ("\u2212#",)),
    "unit that ends in a dot": ("", ("kr. #", "Rs.#")),
    "superscript in the unit": ("", ("# m\xb2", "m\xb2: #")),
    "no digits": ("", ("", "n/a", "-.")),
}


def rendering(draws: Draws) -> Rendering:
    """A number as some locale might write it, with zeros added or dropped at the end of its fraction."""
    style = draws.choice(("bare", "with a unit", "minus", "parentheses", *_STYLES))
    (sign, forms), (group, point) = _STYLES[style], draws.choice(_SEPARATORS)
    if group == "\u2019":
        style, sign, forms = "U+2019 between groups", "", ("#",)
    form, zero = draws.choice(forms), ord(draws.choice(_ZEROS))
    whole, fraction = decimals.whole_digits(draws, 30), decimals.digits(draws, draws.integer(0, 4))
    own, visible = (fraction + "0" * draws.integer(0, 3) for _ in range(2))
    written = f"{int(whole):,}".replace(",", group) + (point + visible if visible else "")
    written = "".join(chr(zero + unicodedata.digit(c)) if c.isdigit() else c for c in written)
    amount = Decimal(f"{sign}{whole}.{own}") if own else int(sign + whole)
    if style == "parentheses" and len((whole + fraction).strip("0")) > 28:
        style = "over 28 digits in parentheses"
    return Rendering(amount, form.replace("#", written), len(visible if "#" in form else own), style)
