"""Date fields and patterns as UTS #35 (part 4) and Babel's manual define them."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from babel.dates import PATTERN_CHARS, format_datetime

from fuzz_atheris.support.cldr import zones
from fuzz_atheris.support.cldr.locales import VERSION
from fuzz_atheris.support.cldr.numbers import unquote
from fuzz_common import Draws, Quirks
from fuzzloom.values import text

LENGTHS = ("short", "medium", "long", "full")
_WIDTHS = {
    "12345": "GQqMLabBZxX",
    "124356": "yYuEeSA" + "g" * (VERSION >= (2, 19)),
    "12": "wdhHKkms",
    "1": "WF",
    "123": "D",
    "13456": "c",
    "1234": "zV",
    "14": "Ov",
}
FIELDS = {letter: tuple(map(int, widths)) for widths, letters in _WIDTHS.items() for letter in letters}
DATE_LETTERS = "".join(letter for letter in "dMyYwWEecDFQqLGug" if letter in FIELDS)
TIME_LETTERS = "HhKkmsSAabB"
_NAME_WIDTHS = {4: "wide", 5: "narrow", 6: "short"}
_TOKEN = re.compile(r"''|'(?:[^']|'')+'|([A-Za-z])\1*|.", re.DOTALL)
_DAYS_IN_400_YEARS = 146_097


def field(draws: Draws, letters: str) -> str:
    letter = draws.choice(letters)
    return letter * (draws.integer(1, 9) if letter in "SA" else draws.choice(FIELDS[letter]))


def week_and_year(day: date, locale: Any) -> tuple[int, int]:
    """A week belongs to the year that has its first `min_week_days` days from the end."""
    shift = 1 if day.year < 5000 else -1  # The calendar repeats, so the ends of `date` can be avoided.
    anchor = date.fromordinal(day.toordinal() + _to_anchor(day, locale) + shift * _DAYS_IN_400_YEARS)
    return (anchor.timetuple().tm_yday - 1) // 7 + 1, anchor.year - shift * 400


def _to_anchor(day: date, locale: Any) -> int:
    return int(7 - locale.min_week_days - (day.weekday() - locale.first_week_day) % 7)


def period_id(clock: time | datetime, locale: Any, kind: str | None = None) -> str:
    second = clock.hour * 3600 + clock.minute * 60 + clock.second
    rules = [(name, rule) for name, some in locale.day_period_rules.get(kind, {}).items() for rule in some]
    exact = [name for name, rule in rules if rule.get("at") == second]
    spanning = [
        name
        for name, rule in rules
        if "from" in rule and (second - rule["from"]) % 86_400 <= (rule["before"] - 1 - rule["from"]) % 86_400
    ]
    return str([*exact, *spanning, "pm" if clock.hour >= 12 else "am"][0])


def _period_name(letter: str, width: str, when: datetime, locale: Any) -> str | None:
    names = locale.day_periods["stand-alone" if letter == "b" else "format"]
    half = "pm" if when.hour >= 12 else "am"
    periods = (half,) if letter == "a" else (period_id(when, locale), half)
    widths = (width, "wide", "narrow", "abbreviated")
    return next((names[each][period] for period in periods for each in widths if period in names[each]), None)


_NUMBERS: dict[str, Callable[[Any, Any], int]] = {
    "yu": lambda when, _: when.year,
    "Y": lambda when, locale: week_and_year(when, locale)[1],
    "Qq": lambda when, _: (when.month + 2) // 3,
    "ML": lambda when, _: when.month,
    "w": lambda when, locale: week_and_year(when, locale)[0],
    "W": lambda when, locale: (when.day + _to_anchor(when, locale) + 6) // 7,
    "d": lambda when, _: when.day,
    "D": lambda when, _: when.timetuple().tm_yday,
    "F": lambda when, _: (when.day + 6) // 7,
    "g": lambda when, _: when.toordinal() - date(2000, 1, 1).toordinal() + 2_451_545,
    "ec": lambda when, locale: (when.weekday() - locale.first_week_day) % 7 + 1,
    "h": lambda when, _: (when.hour - 1) % 12 + 1,
    "H": lambda when, _: when.hour,
    "K": lambda when, _: when.hour % 12,
    "k": lambda when, _: (when.hour - 1) % 24 + 1,
    "m": lambda when, _: when.minute,
    "s": lambda when, _: when.second,
    "A": lambda when, _: (
        ((when.hour * 60 + when.minute) * 60 + when.second) * 1000 + when.microsecond // 1000
    ),
}
_NUMBER_OF = {letter: function for letters, function in _NUMBERS.items() for letter in letters}


def render_field(symbol: str, when: Any, locale: Any, quirks: Quirks) -> str | None:
    letter, count = symbol[0], len(symbol)
    width = _NAME_WIDTHS.get(count, "abbreviated")
    context = "stand-alone" if letter in "qLc" else "format"
    if letter == "G":
        return str(locale.eras[width][1])
    if letter in "abB":
        return _period_name(letter, width, when, locale)
    if letter == "S":
        return f"{when.microsecond:06}".ljust(count, "0")[:count]
    if letter == "E" or (letter in "ec" and count > 2):
        return str(locale.days[context][width][when.weekday()])
    number = _NUMBER_OF[letter](when, locale)
    if letter == "W" and not number and VERSION < (2, 17):
        return None  # It was then counted as the last week of the month before.
    if letter in "QqML" and count > 2:
        return str((locale.quarters if letter in "Qq" else locale.months)[context][width][number])
    if symbol in ("yy", "YY") or (symbol == "uu" and quirks.bug("uu is cut to two digits")):
        number %= 100
    return str(number).zfill(count)


@lru_cache(maxsize=1024)
def tokens(pattern: str) -> tuple[tuple[bool, str], ...]:
    """Each field and each piece of literal text, after whether it is a field."""
    found = (match[0] for match in _TOKEN.finditer(pattern))
    return tuple((token[0] in FIELDS, unquote(token)) for token in found)


def letters(pattern: str) -> str:
    return "".join(token[0] for is_field, token in tokens(pattern) if is_field)


def literals(pattern: str) -> str:
    return "".join(token for is_field, token in tokens(pattern) if not is_field)


def spelt_out(pattern: str) -> list[str]:
    """The fields in brackets and the literal characters: the same for patterns that mean the same."""
    return [part for is_field, token in tokens(pattern) for part in ([f"<{token}>"] if is_field else token)]


def blame_untokenized(given: list[tuple[str, Any]], output: str) -> str | None:
    """An apostrophe is doubled only in text that is quoted for the sake of a letter."""

    def spelt(kind: str, value: Any) -> str:
        if kind == "field":
            return str(value[0] * value[1])
        return str(value if PATTERN_CHARS.keys().isdisjoint(value) else "'" + value.replace("'", "''") + "'")

    has_one = any(kind == "chars" and "'" in value for kind, value in given)
    return "an apostrophe" if has_one and output == "".join(spelt(*token) for token in given) else None


def cut_at_repeats(pattern: str) -> list[list[str]]:
    """The pattern spelt out, in pieces that each have a letter at most once."""
    pieces: list[list[str]] = [[]]
    for part in spelt_out(pattern):
        if len(part) > 1 and any(earlier[:2] == part[:2] for earlier in pieces[-1]):
            pieces.append([])
        pieces[-1].append(part)
    return pieces


def render(pattern: str, when: datetime, locale: Any) -> str:
    """Babel fills in each field, since those are checked one by one elsewhere."""
    return "".join(
        format_datetime(when, token, locale=locale) if is_field else token
        for is_field, token in tokens(pattern)
    )


def render_custom(pattern: str, when: datetime, quirks: Quirks) -> str:
    output = render(pattern, when, "en")
    return (
        output.replace("\0", "'") if "\0" in pattern and quirks.bug("NUL becomes an apostrophe") else output
    )


def render_time(pattern: str, given: datetime, shown: datetime, locale: Any, quirks: Quirks) -> str:
    if shown.date() != given.date() and quirks.bug("the zone is that of the date before conversion"):
        shown = datetime.combine(given.date(), shown.timetz())
    return render(pattern, shown, locale)


def render_datetime(length: str, shown: datetime, locale: Any) -> str:
    clock, day = (
        render(table[length].pattern, shown, locale) for table in (locale.time_formats, locale.date_formats)
    )
    return glue(locale.datetime_formats.get(length) or locale.datetime_formats[None], clock, day)


def glue(frame: str, clock: str, day: str) -> str:
    """A dateTimeFormat with its two places filled."""
    return re.sub(
        r"\{([01])\}", lambda match: (clock, day)[int(match[1])], "".join(t for _, t in tokens(frame))
    )


def custom_pattern(draws: Draws) -> str:
    pieces = []
    for _ in draws.times(1, 6):
        literal = text.text(draws, 3, "'%(){} :")
        escaped = literal.replace("'", "''")
        quoted = re.search("[A-Za-z]", literal) or (literal.strip("'") and draws.boolean())
        pieces += [field(draws, "dMyEHhmsaQZ"), f"'{escaped}'" if quoted else escaped or " "]
    return "".join(pieces[draws.integer(0, 1) : len(pieces) - draws.integer(0, 1)]) or "d"


def instant(draws: Draws) -> tuple[datetime, tzinfo | None, datetime]:
    """A naive or aware datetime, perhaps a zone to show it in, and the datetime that is then shown."""
    zone = zones.zone(draws) if draws.boolean() else None
    when = zones.moment(draws, zone or UTC)
    kind = draws.integer(0, 2)
    given = when.astimezone(zones.zone(draws) if kind == 2 else UTC)
    return given.replace(tzinfo=None) if kind == 0 else given, zone, when if zone else given


def near_new_year(draws: Draws) -> date:
    return date(draws.integer(1900, 2100), 1, 1) + timedelta(draws.integer(-8, 8))
