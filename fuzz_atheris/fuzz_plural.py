"""ftllexengine's select_plural_category, against CLDR's rules worked out on the digits, and against Babel."""

import decimal
from decimal import Decimal

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.runtime.plural_rules", "ftllexengine.core"):
    from ftllexengine.core.locale_utils import clear_locale_cache, get_babel_locale
    from ftllexengine.runtime.plural_rules import select_plural_category

from ftllexengine.runtime.functions import number_format

from fuzz_atheris.support.cldr import plurals
from fuzz_atheris.support.cldr.locales import ALL_LOCALES, load, locale_code
from fuzz_atheris.support.fluent.localized.locale_codes import MAX_CODE_LENGTH, bad_locale, respelled
from fuzz_atheris.support.fluent.localized.plural_selection import (
    RICH_LOCALES,
    Query,
    beside_a_tie,
    check_query,
    query,
    read_queries,
    resolved,
    rich_locale,
)
from fuzzloom.values import decimals

fuzzer = Fuzzer("plural", warn_above={"other": 0.8})

ROUNDINGS = (decimal.ROUND_UP, decimal.ROUND_DOWN, decimal.ROUND_HALF_UP, decimal.ROUND_FLOOR)


@fuzzer.pattern(weight=15)
def category_validity(case: Case) -> None:
    """Any number has the category that CLDR's rules give it, and that Babel does."""
    locale, ordinal, number = rich_locale(case), case.boolean(), decimals.decimal(case, 7, 3)
    asked = Query(number, locale, None, ordinal)
    check_query(case, asked)
    expected = (load(locale).ordinal_form if ordinal else load(locale).plural_form)(number)
    case.equal(asked.ask(locale), expected, "the category is Babel's", asked=asked)


@fuzzer.pattern(weight=15)
def precision_sensitivity(case: Case) -> None:
    """With a precision, the category is that of the number as shown: padded, or rounded half to even."""
    locale, precision = rich_locale(case), case.choice((0, 1, 2, 0, 3, 6))
    asked = query(case, locale)._replace(precision=precision)
    check_query(case, asked._replace(number=beside_a_tie(case, precision)) if case.boolean() else asked)


@fuzzer.pattern(weight=12)
def locale_coverage(case: Case) -> None:
    """Every locale follows its own rules, at the values that they name."""
    locale = case.choice(ALL_LOCALES)
    for _ in range(3):
        check_query(case, query(case, locale))


@fuzzer.pattern(weight=8)
def locale_fallback(case: Case) -> None:
    """A code is trimmed. If it is then ill-formed, over 1,000 characters or unknown, root's rules apply."""
    kind, asked = case.integer(0, 4), query(case, rich_locale(case))
    if kind < 2:
        check_query(case, asked._replace(locale="root"), bad_locale(case))
    elif kind == 2:
        padding = case.choice(" \t\n\xa0") * case.integer_near(1, 1200, MAX_CODE_LENGTH)
        check_query(case, asked, case.choice((padding + asked.locale, asked.locale + padding)))
    else:
        # Babel does not know a language in just any region, but it drops a variant of any length.
        long_variant = "cy_GB_".ljust(MAX_CODE_LENGTH + case.integer(-2, 2), "v")
        code = long_variant if kind == 3 else asked.locale.partition("_")[0] + "_AQ"
        check_query(case, Query(case.integer(0, 3), resolved(code), None, asked.ordinal), code)


@fuzzer.pattern(weight=12)
def determinism(case: Case) -> None:
    """The answer does not depend on the calls before it, or on the thread's rounding mode."""
    locale, precision = rich_locale(case), case.integer(0, 2)
    asked = Query(beside_a_tie(case, precision), locale, precision, case.one_in(4))
    first = asked.ask(locale)
    check_query(case, asked._replace(ordinal=not asked.ordinal))
    check_query(case, asked._replace(precision=None))
    with decimal.localcontext(rounding=case.choice(ROUNDINGS)):
        second = asked.ask(locale)
    case.check(first == second, "the same call gives the same category", asked=asked, both=(first, second))


@fuzzer.pattern(weight=10)
def number_type_variety(case: Case) -> None:
    """Equal numbers differ only by the digits that they show. A float is refused or read as it prints."""
    asked = query(case, rich_locale(case))
    whole = int(asked.number)
    equals: list[int | Decimal] = [whole, Decimal(whole), Decimal(f"{whole}.0"), Decimal(whole).normalize()]
    for number in case.shuffled(equals):
        check_query(case, asked._replace(number=number))
    tenths = whole + Decimal(case.integer(1, 9)) / 10
    with case.allow(TypeError):
        got = select_plural_category(float(tenths), asked.locale)  # type: ignore[arg-type]
    case.check(got == plurals.category(tenths, asked.locale), "a float is read as it prints", tenths=tenths)


@fuzzer.pattern(weight=12)
def boundary_numbers(case: Case) -> None:
    """At and beside each value, range end and modulus of a rule, the category is CLDR's."""
    asked = query(case, case.choice(RICH_LOCALES))
    for step in (0, 1, -1):
        check_query(case, asked._replace(number=asked.number + step))


@fuzzer.pattern(weight=8)
def cache_consistency(case: Case) -> None:
    """However it is spelled, a locale has one cache entry of its own, even after eviction."""
    clear_locale_cache()
    start = case.integer(0, len(ALL_LOCALES) - 3)
    neighbours = case.choice((ALL_LOCALES[start : start + 3], ("pt", "pt_PT", "pt_BR")))
    for _ in case.times(2, 5):
        locale = case.choice(neighbours)
        check_query(case, query(case, locale))
        cached = get_babel_locale(respelled(case, locale))
        same = cached is get_babel_locale(locale) and str(cached) == locale
        case.check(same, "the spellings of a locale share its cache entry", locale=locale, cached=cached)
        if case.one_in(64):
            for other in ALL_LOCALES[start % 8 :: 8]:
                get_babel_locale(other)


@fuzzer.pattern(weight=5)
def extreme_inputs(case: Case) -> None:
    """NaN and infinity are "other". Huge, tiny and very precise numbers follow the rules like any other."""
    kind, asked = case.integer(0, 4), query(case, rich_locale(case))
    number: int | Decimal
    if kind == 0:
        number = decimals.non_finite(case)
    elif kind == 1:
        number = int(asked.number) + 10 ** case.integer_near(6, 60, 16, 28)
    elif kind == 2:
        number = decimals.scientific_decimal(case, 400)
    elif kind == 3:
        number = decimals.decimal(case, 30, 30)
    else:
        number, asked = asked.number, asked._replace(precision=case.integer_near(0, 100, 20, 27))
    check_query(case, asked._replace(number=number))


@fuzzer.pattern(weight=3, raw=True)
def raw_bytes(case: Case) -> None:
    """Any line, such as "lv-LV 10.5 precision=2 ordinal", gives the category of its locale or of root."""
    for asked, code in read_queries(case.text()):
        check_query(case, asked, code)


@fuzzer.pattern(weight=5)
def agrees_with_number(case: Case) -> None:
    """Given the precision that NUMBER reports, the category is that of the text that NUMBER shows."""
    locale, least, most = locale_code(case), case.integer(0, 2), case.integer(0, 3)
    value = beside_a_tie(case, most) + 1 if case.boolean() else query(case, locale).number
    shown = number_format(
        value, "en", minimum_fraction_digits=least, maximum_fraction_digits=most, use_grouping=False
    )
    got = select_plural_category(shown.value, locale, shown.precision)
    expected = select_plural_category(Decimal(str(shown)), locale)
    case.equal(got, expected, "the category fits the text shown", shown=shown, locale=locale)


if __name__ == "__main__":
    fuzzer.main()
