"""Arguments for NUMBER and CURRENCY. An option is often left out, so that its default is tested."""

from decimal import Decimal
from typing import Any, NamedTuple

from fuzz_atheris.support.cldr import numerals
from fuzz_common import Draws
from fuzzloom.values import decimals, text

Options = dict[str, Any]

NUMBER_PATTERN_SYNTAX = "##00,,..;@E+-%‰¤¤' "

_SYSTEMS = tuple(numerals.ZEROS)
# As written in a pattern, and as shown.
_AFFIXES = (("", ""), ("~", "~"), (" kg", " kg"), ("'#'", "#"), ("''", "'"), ("'No. '", "No. "), ("€ ", "€ "))


class Picture(NamedTuple):
    """A number pattern, by its parts."""

    least: int
    most: int
    min_whole: int = 1
    grouping: tuple[int, int] | None = None
    scale: int = 0
    positive: tuple[str, str] = ("", "")
    negative: tuple[str, str] = ("-", "")

    def digits(self, value: int | Decimal) -> Decimal:
        """The magnitude, with just the fraction digits that show."""
        shown = numerals.rounded(Decimal(value).scaleb(self.scale, numerals.EXACT), self.most).copy_abs()
        return numerals.trimmed(shown, self.least)

    def body(self, value: int | Decimal, style: numerals.Notation) -> str:
        return numerals.write_in_groups(self.digits(value), style, self.grouping, self.min_whole)

    def show(self, value: int | Decimal, style: numerals.Notation) -> str:
        prefix, suffix = self.negative if Decimal(value).is_signed() else self.positive
        return prefix + self.body(value, style) + suffix


def some_of(draws: Draws, **options: object) -> Options:
    mask = draws.integer(0, 2 ** len(options) - 1)
    return {name: value for bit, (name, value) in enumerate(options.items()) if mask >> bit & 1}


def _system(draws: Draws, locale: str) -> str:
    return draws.choice((numerals.notations(locale)[0].system, "latn", "arab", draws.choice(_SYSTEMS)))


def amount(draws: Draws, max_whole: int = 12, max_fraction: int = 6) -> int | Decimal:
    value = decimals.decimal(draws, max_whole, max_fraction)
    return value if numerals.places_of(value) else int(value)


def number_options(draws: Draws, locale: str) -> Options:
    return some_of(
        draws,
        minimum_fraction_digits=draws.integer(0, 6),
        maximum_fraction_digits=draws.integer(0, 6),
        use_grouping=draws.boolean(),
        numbering_system=_system(draws, locale),
    )


def currency_options(draws: Draws, locale: str) -> Options:
    return some_of(
        draws,
        currency_display=draws.choice(("code", "name", "symbol")),
        use_grouping=draws.boolean(),
        currency_digits=draws.boolean(),
        numbering_system=_system(draws, locale),
    )


def number_pattern(draws: Draws) -> tuple[str, Picture]:
    least = draws.integer(0, 4)
    most, min_whole = least + draws.integer(0, 3), draws.integer(1, 5)
    grouping = draws.choice((None, (3, 3), (3, 2), (4, 4), (2, 2)))
    whole = ("0" * min_whole).rjust(9, "#") if grouping else "0" * min_whole
    if grouping:
        primary, both = grouping[0], sum(grouping)
        whole = f"{whole[:-both]},{whole[-both:-primary]},{whole[-primary:]}"
    number = whole + ("." + ("0" * least).ljust(most, "#") if most else "")
    (prefix, shown_prefix), (suffix, shown_suffix) = draws.choice(_AFFIXES), draws.choice(_AFFIXES)
    unit, scale = draws.choice((("", 0), ("", 0), ("%", 2), ("‰", 3)))
    pattern, positive = prefix + number + unit + suffix, (shown_prefix, unit + shown_suffix)
    negative = ("-" + shown_prefix, positive[1])
    if draws.boolean():
        pattern, negative = f"{pattern};({number}{unit})", ("(", unit + ")")
    return pattern, Picture(least, most, min_whole, grouping, scale, positive, negative)


def any_pattern(draws: Draws, syntax: str) -> str:
    """Runs of a pattern language's own characters, and now and then any other."""
    runs = (
        text.character(draws) if draws.one_in(8) else draws.choice(syntax) * draws.choice((1, 1, 2, 3, 4, 5))
        for _ in draws.times(0, 7)
    )
    return "".join(runs)
