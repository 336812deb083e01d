"""Recurrence rules, expanded by brute force: a moment counts if each part of the rule holds a name of it."""

from calendar import isleap, monthrange
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice, product
from typing import Any, NamedTuple

from dateutil.rrule import DAILY, HOURLY, MONTHLY, WEEKLY, YEARLY, weekday

from fuzz_common import Draws, Quirks

FREQUENCIES = ("YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY", "MINUTELY", "SECONDLY")
DAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
STAMP = "%Y%m%dT%H%M%S"
_SECONDS = (0, 0, 7 * 86400, 86400, 3600, 60, 1)
_PERIODS = (3, 14, 20, 70, 100, 100, 100)  # how far the model looks
_CLOCK = ("byhour", "byminute", "bysecond")


def easter(year: int, julian: bool = False) -> date:
    """By Gauss's rule, which dateutil does not use. A Julian date is given as that calendar writes it."""
    century = year // 100
    solar = century - century // 4
    m, n = (15, 6) if julian else (15 - (13 + 8 * century) // 25 + solar, 4 + solar)
    moon = (19 * (year % 19) + m) % 30
    moon -= moon == 29 or (moon == 28 and year % 19 > 10)
    return date(year, 3, 22) + timedelta(moon + (2 * (year % 4) + 4 * (year % 7) + 6 * moon + n) % 7)


class Rule(NamedTuple):
    freq: int
    dtstart: datetime
    interval: int
    wkst: int
    parts: dict[str, list[Any]]

    @property
    def text(self) -> str:
        def spelled(value: Any) -> str:
            return f"{value.n or ''}{DAYS[value.weekday]}" if isinstance(value, weekday) else str(value)

        parts = [f"{name}={','.join(map(spelled, values))}" for name, values in self.parts.items()]
        fixed = f"FREQ={FREQUENCIES[self.freq]};INTERVAL={self.interval};WKST={DAYS[self.wkst]}"
        return ";".join([fixed, *parts]).replace("byweekday", "BYDAY")


def _from_both_ends(number: int, last: int) -> list[Any]:
    return [number, number - last - 1]


def _in_year(day: date) -> list[int]:
    return _from_both_ends(day.toordinal() - date(day.year, 1, 1).toordinal() + 1, 365 + isleap(day.year))


def _in_month(day: date) -> list[int]:
    return _from_both_ends(day.day, monthrange(day.year, day.month)[1])


def _in_weeks(places: list[int]) -> list[int]:
    return [(places[0] + 6) // 7, places[1] // 7]


def _weekdays(day: date, rule: Rule) -> list[weekday]:
    places = _in_year(day) if rule.freq == YEARLY and "bymonth" not in rule.parts else _in_month(day)
    return [weekday(day.weekday(), n) for n in (None, *(_in_weeks(places) if rule.freq <= MONTHLY else ()))]


def _middle(day: date, rule: Rule) -> date:
    """A week belongs to the year of its fourth day."""
    return day + timedelta(3 - (day.weekday() - rule.wkst) % 7)


_NAMES: dict[str, Callable[[Any, Rule], list[Any]]] = {
    "bymonth": lambda day, _: [day.month],
    "bymonthday": lambda day, _: _in_month(day),
    "byyearday": lambda day, _: _in_year(day),
    "byweekno": lambda day, rule: _in_weeks(_in_year(_middle(day, rule))),
    "byeaster": lambda day, _: [day.toordinal() - easter(day.year).toordinal()],
    "byweekday": _weekdays,
    **{part: lambda moment, _, unit=part[2:]: [getattr(moment, unit)] for part in _CLOCK},
}


def rule(draws: Draws, start: datetime) -> Rule:
    """Its parts name moments soon after the start, so that it is seldom empty."""
    made = Rule(draws.integer(0, 6), start, draws.choice((1, 1, 2, 3, 7, 25, 90)), draws.integer(0, 6), {})
    step = timedelta(seconds=sum(_SECONDS[max(made.freq, DAILY) :]) * (made.freq < DAILY or made.interval))
    most = 255 if made.freq <= MONTHLY else 15
    moments = [start + step * draws.integer(0, most) for _ in draws.times(1, 3)]
    for part, names in _NAMES.items():
        if draws.one_in(4) and (made.freq == YEARLY or part not in ("byweekno", "byeaster")):
            made.parts[part] = [draws.choice(names(moment, made)) for moment in moments]
    if "byeaster" in made.parts:  # The manual does not say to which year a day beyond these belongs.
        made.parts["byeaster"] = [min(max(offset, -80), 250) for offset in made.parts["byeaster"]]
    if draws.one_in(4):
        made.parts["bysetpos"] = [draws.choice((1, -1, 2, -2, 3, 9)) for _ in draws.times(1, 2)]
    return made


def _period(rule: Rule, number: int, quirks: Quirks) -> tuple[datetime, int]:
    """A moment in its first day, and how many days it touches."""
    start, steps = rule.dtstart, number * rule.interval
    if rule.freq == YEARLY:
        return datetime(start.year + steps, 1, 1), 365 + isleap(start.year + steps)
    if rule.freq == MONTHLY:
        year, month = divmod(start.year * 12 + start.month - 1 + steps, 12)
        return datetime(year, month + 1, 1), monthrange(year, month + 1)[1]
    back = (start.weekday() - rule.wkst) % 7 if rule.freq == WEEKLY else 0
    if back and not number and "bysetpos" in rule.parts and quirks.bug("the first week begins at dtstart"):
        return start, 7 - back
    return start + timedelta(-back, steps * _SECONDS[rule.freq]), 7 if rule.freq == WEEKLY else 1


def _tests(rule: Rule, quirks: Quirks) -> list[tuple[str, list[Any]]]:
    """What a day must pass. A rule that names no day takes it from its start."""
    start, tests = rule.dtstart, {part: rule.parts[part] for part in _NAMES if part in rule.parts}
    tests = {part: values for part, values in tests.items() if part not in _CLOCK}
    if tests.keys() <= {"bymonth"} and rule.freq < DAILY:
        implied = (("bymonth", "bymonthday"), ("bymonthday",), ("byweekday",))[rule.freq]
        tests = {part: _NAMES[part](start, rule)[:1] for part in implied} | tests
    kinds = [[day for day in tests.get("byweekday", ()) if bool(day.n) == kind] for kind in (False, True)]
    both = all(kinds) and quirks.bug("a day must match both a plain and a numbered weekday")
    return [*tests.items(), *(("byweekday", kind) for kind in kinds if both)]


def _passes(day: date, rule: Rule, part: str, values: list[Any], quirks: Quirks) -> bool:
    names = _NAMES[part](day, rule)
    if part == "byweekno" and (owner := _middle(day, rule).year) != day.year:
        if owner > day.year and quirks.bug("week 1 has no number from the end in December"):
            names = [1]
        elif owner < day.year and quirks.bug("last year's weeks are counted from this year's length"):
            old, new = ((rule.wkst - date(year, 1, 1).weekday()) % 7 for year in (owner, day.year))
            names = [52 + (365 + isleap(day.year) - new) % 7 // 4, -1] if old < 4 else names
    return any(name in values for name in names)


def _occurrences(rule: Rule, quirks: Quirks) -> Iterator[datetime]:
    tests = _tests(rule, quirks)
    for number in range(_PERIODS[rule.freq]):
        first, length = _period(rule, number, quirks)
        clock = []
        for unit, part in enumerate(_CLOCK, HOURLY):
            own = _NAMES[part](first if rule.freq >= unit else rule.dtstart, rule)
            given = set(rule.parts.get(part, own))
            clock.append(sorted(given & set(own) if rule.freq >= unit else given))
        days = [first.date() + timedelta(offset) for offset in range(length)]
        for part, values in tests:
            days = [day for day in days if _passes(day, rule, part, values, quirks)]
        found = list(product(days, *clock))
        if places := rule.parts.get("bysetpos"):
            found = sorted({found[at - (at > 0)] for at in places if abs(at) <= len(found)})
        moments = (datetime.combine(day, time(*hms)) for day, *hms in found)
        yield from (moment for moment in moments if moment >= rule.dtstart)


def expand(rule: Rule, most: int, quirks: Quirks) -> list[datetime]:
    return list(islice(_occurrences(rule, quirks), most))
