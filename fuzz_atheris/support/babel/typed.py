"""Numbers, dates and times as people type them, and what Babel's parsers should make of them."""

import re
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from typing import Any

from fuzz_atheris.support.cldr.dates import LENGTHS, letters, tokens
from fuzz_atheris.support.cldr.locales import VERSION
from fuzz_atheris.support.cldr.numbers import Style, render
from fuzz_atheris.support.cldr.numerals import GROUPING_SPACES, write
from fuzz_common import Draws, Quirks
from fuzzloom.values import decimals, text

_DATE_FIELDS = (("y", "yyyy", "yy"), ("M", "MM", "L"), ("d", "dd"))
_TIME_FIELDS = (("H", "HH", "h a", "K a", "k"), ("m", "mm"), ("s", "ss"))


def number(value: Decimal, how: Style, separator: str | None = None) -> str:
    """The value with all its digits, in the locale's grouping and symbols."""
    return write(value, how.symbols if separator is None else how.symbols._replace(group=separator))


def separator(draws: Draws, how: Style, strict: bool) -> str:
    """The locale's group separator, none, or a space that may stand for it."""
    return draws.choice((how.symbols.group, "", *(GROUPING_SPACES if takes_any_space(how, strict) else "")))


def foreign_spaces(draws: Draws, value: int, how: Style) -> str:
    """An integer in groups of three, parted by spaces that are not the locale's separator."""
    others = [space for space in GROUPING_SPACES if space != how.symbols.group]
    return re.sub(",", lambda _: draws.choice(others), f"{value:,}")


def takes_any_space(how: Style, strict: bool) -> bool:
    """Since 2.15, a lenient parser takes one space for another."""
    return how.symbols.group in GROUPING_SPACES and not strict and VERSION >= (2, 15)


def _with_paired_quotes(value: Decimal, how: Style) -> str:
    """What strict mode takes for the proper form: each pair of apostrophes is lost, as if it quoted."""
    bugs = Quirks(("quotes are paired after the number is filled in", "the minus sign is ASCII"))
    return render(value, how.pattern("decimal"), replace(how, quantize=False), bugs)


def blame_refusal(source: str, value: Decimal, how: Style, strict: bool, read: object) -> str:
    if not strict:
        return "lenient"
    proper = _with_paired_quotes(value, how)
    refusal = f"{source!r} is not a properly formatted decimal number. Did you mean {proper!r}?"
    return "two apostrophes" if source.count("'") > 1 and str(read) == refusal else "strict"


def blame_acceptance(source: str, value: Decimal, how: Style, read: object) -> str:
    point = how.symbols.decimal
    trimmed = source.rstrip("0").removesuffix(point) if point in source else source
    known = number(value, how).count("'") > 1 and trimmed == _with_paired_quotes(value, how)
    return "two apostrophes" if known and read == value else "strict"


def date_format(draws: Draws, locale: Any) -> tuple[str, str]:
    """A pattern with no names in it, and the `format` with which `parse_date` should read it."""
    kind = draws.integer(0, 7)
    if kind >= 6 and VERSION >= (2, 17):
        return (_numeric_pattern(draws, _DATE_FIELDS),) * 2
    length = LENGTHS[kind % 2]
    pattern = locale.date_formats[length].pattern
    return pattern if kind != 5 and _is_numeric(pattern) else draws.choice(("yyyy-MM-dd", "yyyyMMdd")), length


def time_format(draws: Draws, locale: Any) -> tuple[str, str]:
    """A pattern, and the `format` with which `parse_time` should read it."""
    kind = draws.integer(0, 7)
    if kind >= 6 and VERSION >= (2, 17):
        return (_numeric_pattern(draws, _TIME_FIELDS),) * 2
    return locale.time_formats[LENGTHS[kind % 2]].pattern, LENGTHS[kind % 2]


def _numeric_pattern(draws: Draws, fields: tuple[tuple[str, ...], ...]) -> str:
    """One of each group of fields, in any order, between separators."""
    between = draws.choice((".", "/", "-", " ", ":", ". "))
    return between.join(draws.choice(some) for some in draws.shuffled(fields))


def _is_numeric(pattern: str) -> bool:
    return not any(is_field and token[0] in "ML" and len(token) > 2 for is_field, token in tokens(pattern))


def year_read_back(year: int, pattern: str) -> int:
    """Two digits stand for a year from 79 years ago to 20 ahead; before 2.19, for one from 2000 on."""
    if (True, "yy") not in tokens(pattern):
        return year
    earliest = date.today().year - 79 if VERSION >= (2, 19) else 2000
    return earliest + (year - earliest) % 100


def _misleading(pattern: str, searched: str) -> bool:
    """Whether these letters come in another order in the pattern's text than among its fields."""

    def order(source: str) -> list[str]:
        return list(dict.fromkeys(letter for letter in source.lower() if letter in searched))

    return order(pattern) != order(letters(pattern))


def date_like_text(draws: Draws) -> str:
    """A few numbers of any length between separators, as a user might type them."""
    numbers = [decimals.digits(draws, draws.choice((2, 1, 4, 2, 8, 20))) for _ in draws.times(0, 4)]
    return draws.choice(("/", ".", "-", ":", " ")).join(numbers) + text.text(draws, 3, "apm ")


def blame_date(pattern: str) -> str:
    return "a letter in quotes" if _misleading(pattern, "ymd") else "date"


def _read_naively(pattern: str, written: str) -> time | str:
    """The time or the refusal, if every number is a field, no hour is 24, and only English names a period."""
    order = re.sub("[^hms]", "", letters(pattern).lower().replace("k", "h")) + "s" * ("s" not in pattern)
    fields = dict(zip(order, map(int, re.findall(r"\d+", written)), strict=False))
    hour = fields["h"]
    if "a" in letters(pattern) and "pm" in written.lower():
        hour += 12 * (hour != 12)
    elif "a" in letters(pattern) and "am" in written.lower() and hour == 12:
        hour = 0
    try:
        return time(hour, fields["m"], fields.get("s", 0))
    except ValueError:
        return f"'{written}' does not represent a valid time for format '{pattern}'"


def blame_time(pattern: str, written: str, read: object) -> str:
    if _misleading(pattern, "hms"):
        return "a letter in quotes"
    if str(read) == str(_read_naively(pattern, written)):
        if "k" in letters(pattern):
            return "hour 24"
        if {*"aB"} & {*letters(pattern)}:
            return "a day period that is not AM or PM"
    if not isinstance(read, time):
        return "a time with seconds" if "s" in letters(pattern) else "a time without seconds"
    return "12-hour time" if "a" in letters(pattern) else "time"


def numbers_in(source: str) -> set[int]:
    """What could be a day or a minute: ISO 8601 needs no separator, and a minute may be missing."""
    return {0, *map(int, re.findall(r"\d+", source)), *map(int, re.findall(r"\d\d$", source))}
