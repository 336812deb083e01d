"""Known bugs in reading numbers: the exact answer that they give together, and which one to blame for it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, DefaultContext, InvalidOperation
from typing import NamedTuple

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.numerals import GROUPING_SPACES, Notation
from fuzz_common import Triggers

LOST_APOSTROPHES = "Babel drops pairs of apostrophes"

_NUMERIC_RUN = re.compile(r"[-+()\d.,'_ \xa0\u202f\u066b\u066c]+")


class Refusal(NamedTuple):
    code: str
    reason: str = ""

    def matches(self, errors: Sequence[Exception]) -> bool:
        diagnostic = getattr(errors[0], "diagnostic", None) if len(errors) == 1 else None
        return diagnostic is not None and diagnostic.code.name == self.code and self.reason in str(errors[0])


class Imitation(NamedTuple):
    """The value that the known bugs give a text, and in which notation; or the words of their refusal."""

    value: Decimal | None
    style: Notation | None = None
    reason: str = ""


def imitate(source: str, locale: str) -> Imitation:
    """Where the groups get past the guard, the separators are dropped and Decimal decides the rest."""
    source, reason = numerals.without_bidi(source), "is not a valid decimal number"
    for style in numerals.notations(locale):
        if _is_stopped(source, locale, style):
            reason = "group separators not at standard digit-boundary positions"
            continue
        any_space = style.group in GROUPING_SPACES and style.group not in source
        bare = re.sub(f"[{GROUPING_SPACES}]" if any_space else re.escape(style.group), "", source)
        with suppress(InvalidOperation):
            return Imitation(Decimal(bare.replace(style.decimal, ".")), style)
    return Imitation(None, reason=reason)


def _is_stopped(source: str, locale: str, style: Notation) -> bool:
    """The guard knows only a system's own separators, and judges only groups that are all digits."""
    own = numerals.symbols_of(locale, style.system)
    if "group" not in own:
        return False
    groups = source.partition(own.get("decimal", "."))[0].lstrip("+-").strip().split(style.group)
    judged = len(groups) > 1 and all(map(str.isdigit, groups))
    return judged and groups != numerals.groups_of("".join(groups), style)


def guessed_precision(value: int | Decimal, text: str) -> int:
    """The fraction digits of the first run of digits and ASCII signs that can be read as the value.

    Any other character cuts the number short. If no run fits, the text is ignored.
    """
    for run in map(str.strip, _NUMERIC_RUN.findall(text)):
        for point in (*re.findall("[.,\u066b]", run), None):
            literal = "".join(["." if c == point else c for c in run if c == point or c.isdecimal()])
            if not re.fullmatch(r"\d+\.?\d*|\.\d+", literal):
                continue
            read = Decimal(literal)
            if re.match(r"[^\d+]*-", run):
                read = read.copy_negate()
            elif run[0] + run[-1] == "()":
                read = DefaultContext.copy().minus(read)
            if read == value:
                return len(re.split(r"\D", run.rpartition(point)[2])[0]) if point else 0
    return numerals.places_of(Decimal(value))


def triggers(locale: str) -> Triggers[str]:
    styles = numerals.notations(locale)

    def plain_exponent(source: str) -> str:
        for style in styles:
            source = source.replace(style.exponent, "E") if style.exponent != "e" else source
        return source

    def no_apostrophes(source: str) -> str:
        return source.replace("'", "") if re.search(r"\d{7}'", source) else source

    def no_lone_point(source: str) -> str:
        groups_with_point = len(styles) > 1 and styles[-1].group == "."
        lone = source.count(".") == 1 and styles[-1].decimal not in source
        return source.replace(".", "") if groups_with_point and lone else source

    return Triggers(
        {
            "the locale's exponent symbol": plain_exponent,
            "the locale's minus sign": lambda source: source.replace("\u2212", "-"),
            LOST_APOSTROPHES: no_apostrophes,
            "a Latin group separator beside another numbering system": no_lone_point,
        }
    )


def loophole(source: str, locale: str) -> str | None:
    """The known way in which a malformed text gets past the library's guard."""
    source, style = numerals.without_bidi(source), imitate(source, locale).style
    if style is None:
        return None
    if "_" in source:
        return "underscore"
    if style.group not in source:
        stands_in = style.group in GROUPING_SPACES and any(space in source for space in GROUPING_SPACES)
        return "grouped with another kind of space" if stands_in else None
    if "group" not in numerals.symbols_of(locale, style.system):
        return "numbering system with no separators of its own"
    whole, _, fraction = source.partition(style.decimal)
    if style.group in whole and not all(map(str.isdigit, whole.lstrip("+-").split(style.group))):
        return "group that is empty or not all digits"
    return "group separator in the fraction" if style.group in fraction else None
