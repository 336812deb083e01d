"""ftllexengine's select_plural_category against the model in `plurals`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, DefaultContext, DivisionImpossible, InvalidOperation
from itertools import chain
from typing import Any, NamedTuple

from babel import Locale, UnknownLocaleError
from ftllexengine.runtime.plural_rules import select_plural_category

from fuzz_atheris.support.cldr import numerals, plurals
from fuzz_atheris.support.cldr.locales import locale_code
from fuzz_atheris.support.fluent.localized.locale_codes import MAX_CODE_LENGTH, WELL_FORMED, renamed
from fuzz_common import Case, Draws, Quirks, attempt
from fuzzloom.values import decimals

# One of each family of cardinal or ordinal rules that has more than two categories or looks at the fraction.
RICH_LOCALES = (
    *("en", "ru", "ar", "pl", "lv", "cy", "lt", "cs", "fr", "sl", "ga", "gd", "br", "kw", "mt", "he", "ro"),
    *("hr", "is", "mk", "fil", "pt", "pt_PT", "da", "si", "gv", "hsb", "shi", "it", "ka", "az", "hi", "sq"),
)

_LINE = re.compile(
    r"(.*?)(?: (-?[0-9]{1,60}(?:\.[0-9]{1,60})?))?(?: precision=([0-9]{1,2}))?( ordinal)?", re.S
)
_MAX_LINES = 8


class Query(NamedTuple):
    number: int | Decimal
    locale: str  # as Babel spells it
    precision: int | None = None
    ordinal: bool = False

    def shown(self) -> Decimal:
        number = Decimal(self.number)
        return (
            number
            if self.precision is None or not number.is_finite()
            else numerals.rounded(number, self.precision)
        )

    def category(self) -> str:
        shown = self.shown()
        return plurals.category(shown, self.locale, ordinal=self.ordinal) if shown.is_finite() else "other"

    def ask(self, code: str) -> str:
        """The library's answer. Arguments at their defaults are left out, so that the defaults are tested."""
        options: dict[str, Any] = {"ordinal": True} if self.ordinal else {}
        if self.precision is not None:
            options["precision"] = self.precision
        return select_plural_category(self.number, code, **options)


def rich_locale(draws: Draws) -> str:
    return locale_code(draws) if draws.one_in(4) else draws.choice(RICH_LOCALES)


def query(draws: Draws, locale: str) -> Query:
    """A number that the locale's rules are likely to single out."""
    ordinal, precision = draws.one_in(4), draws.choice((None, None, None, None, 0, 1, 2, 3))
    number = plurals.number_near_rules(draws, plurals.rules_of(locale, ordinal))
    form = draws.integer(0, 7)
    if form > 5:
        number = number.copy_negate()
    whole = form % 2 == 0 and not numerals.places_of(number)
    return Query(int(number) if whole else number, locale, precision, ordinal)


def beside_a_tie(draws: Draws, precision: int) -> Decimal:
    """A small number that is halfway between two with this precision, or nearly so."""
    tail = draws.choice(("5", "50", "49", "51", "4999999", "5000001", "9"))
    return Decimal(f"{draws.choice('++-')}{draws.integer(0, 23)}.{decimals.digits(draws, precision)}{tail}")


def read_queries(source: str) -> list[tuple[Query, str]]:
    """Lines such as "lv-LV 10.5 precision=2 ordinal", each with its locale code as written."""
    queries = []
    for match in filter(None, map(_LINE.fullmatch, source.removesuffix("\n").split("\n")[:_MAX_LINES])):
        code, number, precision, ordinal = match.groups()
        places = int(precision) if precision else None
        queries.append((Query(Decimal(number or 1), resolved(code), places, bool(ordinal)), code))
    return queries


def resolved(code: str) -> str:
    """The locale whose rules apply to a code."""
    code = code.strip()
    if len(code) <= MAX_CODE_LENGTH and WELL_FORMED.fullmatch(code):
        with suppress(UnknownLocaleError, ValueError):
            return str(Locale.parse(code.replace("-", "_").lower()))
    return "root"


def check_query(case: Case, asked: Query, code: str | None = None) -> None:
    """`code` is how the locale is given to the library; by default, in any spelling."""
    code = renamed(case, asked.locale) if code is None else code
    expected, got = asked.category(), attempt(lambda: asked.ask(code), InvalidOperation)
    case.count(expected)
    case.share("other", expected == "other")
    cause = None if got == expected else _known_fault(asked, got)
    case.observe((str(asked), code), str(got))
    evidence = {"asked": asked, "code": code, "expected": expected, "actual": got}
    case.check(got == expected, "the category is CLDR's", cause, **evidence)


def _known_fault(asked: Query, got: object) -> str | None:
    shown = asked.shown()
    if not shown.is_finite() or repr(got) != repr(_imitate(asked)):
        return None
    if isinstance(got, Exception) or len(shown.as_tuple().digits) > DefaultContext.prec:
        return "more than 28 digits"
    return "Babel does not count the zeros that begin a fraction"


def _imitate(asked: Query) -> str | InvalidOperation:
    """What the known bugs make of a finite number. Decimal keeps 28 digits, or refuses."""
    shown, rules = asked.shown(), plurals.rules_of(asked.locale, asked.ordinal)
    if asked.precision is None and isinstance(asked.number, int):
        return asked.category()
    if asked.precision is not None and len(shown.as_tuple().digits) > DefaultContext.prec:
        return InvalidOperation([InvalidOperation])
    number = plurals.operands(DefaultContext.copy().abs(shown), Quirks(every=True))
    for relation in _consulted(rules, number):
        if relation.operand == "n" and 0 < relation.modulus * 10**DefaultContext.prec <= number.i:
            return InvalidOperation([DivisionImpossible])
    return plurals.evaluate(rules, number)


def _consulted(rules: plurals.Rules, number: plurals.Operands) -> Iterator[plurals.Relation]:
    """The relations that are looked at, from left to right, until the category is clear."""
    for both in chain.from_iterable(rules.values()):
        for relation in both:
            yield relation
            if not plurals.holds(((relation,),), number):
                break
        else:
            return
