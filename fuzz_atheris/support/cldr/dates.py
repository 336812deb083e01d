"""Date fields and patterns as UTS #35 (part 4) and Babel's manual define them."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from babel.dates import format_datetime

from fuzz_atheris.support import text, values
from fuzz_atheris.support.cldr import zones
from fuzz_atheris.support.cldr.numbers import by_plural, unquote
from fuzz_atheris.support.cldr.quirks import Quirks
from fuzz_atheris.support.cldr.release import VERSION
from fuzz_common import Draws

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
_UNITS = {"year": 365 * 86_400, "month": 30 * 86_400, "week": 604_800, "day": 86_400}
UNITS = _UNITS | {"hour": 3600, "minute": 60, "second": 1}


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


def render(pattern: str, when: datetime, locale: Any) -> str:
    """Babel fills in each field, since those are checked one by one elsewhere."""
    return "".join(
        format_datetime(when, token, locale=locale) if is_field else token
        for is_field, token in tokens(pattern)
    )


def render_time(pattern: str, given: datetime, shown: datetime, locale: Any, quirks: Quirks) -> str:
    if shown.date() != given.date() and quirks.bug("the zone is that of the date before conversion"):
        shown = datetime.combine(given.date(), shown.timetz())
    return render(pattern, shown, locale)


def glue(frame: str, clock: str, day: str) -> str:
    """A dateTimeFormat with its two places filled."""
    return re.sub(
        r"\{([01])\}", lambda match: (clock, day)[int(match[1])], "".join(t for _, t in tokens(frame))
    )


def custom_pattern(draws: Draws) -> str:
    pieces = []
    for _ in range(draws.integer(1, 6)):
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


def altered_skeleton(draws: Draws, skeleton: str) -> str:
    """The skeleton with other widths, equivalent letters, or one more field."""
    fields = [
        token if draws.boolean() else field(draws, token[0])
        for is_field, token in tokens(skeleton)
        if is_field
    ]
    altered = "".join(fields) + draws.choice(("", "", "a", "b", "G", "Q"))
    return altered.replace(*draws.choice((("", ""), ("H", "k"), ("h", "K"), ("v", "z"))))


@lru_cache(maxsize=4096)
def _field_widths(skeleton: str) -> dict[str, int]:
    return {token[0]: len(token) for is_field, token in tokens(skeleton) if is_field}


def closest_skeletons(skeleton: str, options: list[str]) -> list[str]:
    """Those with the same fields that differ least: first in a month's being text, then in widths."""
    for letter, stand_in in ("z", "v"), ("k", "H"), ("K", "h"), ("a", ""), ("b", ""):
        if not any(letter in option for option in options):
            skeleton = skeleton.replace(letter, stand_in)
    wanted = _field_widths(skeleton)
    distances = {
        option: sum(
            256 if letter == "M" and (count > 2) != (widths[letter] > 2) else abs(count - widths[letter])
            for letter, count in wanted.items()
        )
        for option in options
        if (widths := _field_widths(option)).keys() == wanted.keys()
    }
    return [option for option in distances if distances[option] == min(distances.values())]


def greatest_difference(start: datetime, end: datetime, formats: Any) -> str | None:
    """The letter of the largest calendar field that differs, as an interval format names it."""
    half = "B" if "B" in formats else "a"
    hour = "h" if "h" in formats else "H"
    differences = {
        "y": start.year != end.year,
        "M": start.month != end.month,
        "d": start.day != end.day,
        half if half in formats else hour: start.hour // 12 != end.hour // 12,
    }
    differences[hour] = start.hour != end.hour
    differences["m"] = start.minute != end.minute
    return next((letter for letter, differs in differences.items() if differs), None)


def render_interval(start: datetime, end: datetime, skeleton: str | None, locale: Any) -> str | None:
    """None if the skeleton has no pattern for the greatest difference."""
    formats = locale.interval_formats[skeleton]
    if skeleton is None:
        ends = [format_datetime(when, locale=locale) for when in (start, end)]
        return ends[0] if ends[0] == ends[1] else str(formats).format(*ends)
    pieces = formats.get(greatest_difference(start, end, formats))
    return pieces and "".join(render(*pair, locale) for pair in zip(pieces, (start, end), strict=False))


def duration(draws: Draws) -> timedelta:
    """Often at the point where the next unit takes over, or where a count is rounded."""
    size = draws.choice(tuple(UNITS.values()))
    count = draws.choice((1, 0.85, 1.5, 2.5, 0, draws.integer(0, 120), 1.1, 0.5))
    return timedelta(seconds=round(size * count) + draws.choice((0, -1, 1, 0.5))) * draws.choice((1, -1))


def render_duration(seconds: float, options: dict[str, Any], locale: Any) -> str | None:
    smallest, length = options["granularity"], options["format"]
    unit = next(
        u for u, size in UNITS.items() if u == smallest or abs(seconds) / size >= options["threshold"]
    )
    count = round(abs(seconds) / UNITS[unit]) or int(unit == smallest and seconds != 0)
    tables = []
    if options["add_direction"]:
        fields = locale._data["date_fields"]
        relative = fields.get(f"{unit}-{length}") or fields.get(unit) or {}
        tables.append(relative.get("future" if seconds >= 0 else "past"))
    tables += [
        locale._data["unit_patterns"].get(f"duration-{unit}", {}).get(each) for each in (length, "short")
    ]
    frames = (by_plural(table, count, locale) for table in tables if table)
    return next((frame.replace("{0}", str(count)) for frame in frames if frame), None)


def numeric_pattern(draws: Draws, fields: tuple[tuple[str, ...], ...]) -> str:
    """One of each group of fields, in any order, between separators."""
    separator = draws.choice((".", "/", "-", " ", ":", ". "))
    return separator.join(draws.choice(group) for group in draws.shuffled(fields))


def is_numeric(pattern: str) -> bool:
    return not any(is_field and token[0] in "ML" and len(token) > 2 for is_field, token in tokens(pattern))


def year_read_back(year: int, pattern: str) -> int:
    """Two digits stand for a year from 79 years ago to 20 ahead; before 2.19, for one from 2000 on."""
    if (True, "yy") not in tokens(pattern):
        return year
    earliest = date.today().year - 79 if VERSION >= (2, 19) else 2000
    return earliest + (year - earliest) % 100


def misleading(pattern: str, searched: str) -> bool:
    """Whether a search of the pattern's text for these letters finds them in another order than its fields."""

    def order(source: str) -> list[str]:
        return list(dict.fromkeys(letter for letter in source.lower() if letter in searched))

    return order(pattern) != order(letters(pattern))


def blame_time(pattern: str, written: str, read: object, expected: time) -> str:
    if misleading(pattern, "hms"):
        return "a letter in quotes"
    half_a_day_off = isinstance(read, time) and read.replace(hour=(read.hour + 12) % 24) == expected
    if half_a_day_off and not re.search("[ap]m", written.lower()):
        return "a day period that is not AM or PM"
    return "12-hour time" if half_a_day_off else "time"


def date_like_text(draws: Draws) -> str:
    """A few numbers of any length between separators, as a user might type them."""
    numbers = [values.digits(draws, draws.choice((2, 1, 4, 2, 8, 20))) for _ in range(draws.integer(0, 4))]
    return draws.choice(("/", ".", "-", ":", " ")).join(numbers) + text.text(draws, 3, "apm ")
