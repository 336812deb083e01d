"""Time zones with yearly rules, written in each form that dateutil reads, and what their clocks show."""

import os
import struct
import time
from calendar import isleap, monthrange
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, NamedTuple
from unittest.mock import patch

from dateutil import tz

from fuzz_atheris.support.dates.recurrence import DAYS, STAMP
from fuzz_common import Draws, Quirks

Clock = Callable[[datetime], tuple[timedelta, str | None]]  # the offset and the name at a moment in UTC

DAY, MINUTE, EPOCH = timedelta(1), timedelta(minutes=1), datetime(1970, 1, 1)
FIRST_YEAR = 1996


def _hours(span: timedelta) -> str:
    hours, minutes = divmod(abs(span) // MINUTE, 60)
    return "-" * (span < timedelta()) + (f"{hours}:{minutes:02}" if minutes else f"{hours}")


class Change(NamedTuple):
    """As in the TZ variable: Mm.w.d; Jn, which skips 29 February; or n, which counts from 0."""

    kind: str
    month: int
    week: int  # 5 is the last
    weekday: int  # 0 is Sunday
    time: timedelta

    @property
    def number(self) -> int:
        return (self.month - 1) * 30 + self.week * 7 + self.weekday - 6

    def on(self, year: int, slip: int = 0) -> datetime:
        if self.kind == "M":
            first, length = monthrange(year, self.month)
            days = range((self.weekday - slip - first - 1) % 7 + 1, length + 1, 7)
            return datetime(year, self.month, days[: self.week][-1]) + self.time
        skipped = isleap(year) and self.number > 59
        return datetime(year, 1, 1) + DAY * (self.number + (skipped - 1 if self.kind else 0)) + self.time

    def __str__(self) -> str:
        day = f"M{self.month}.{self.week}.{self.weekday}" if self.kind == "M" else f"{self.kind}{self.number}"
        return day if self.time == timedelta(hours=2) else f"{day}/{_hours(self.time)}"


class Yearly(NamedTuple):
    standard: timedelta
    saving: timedelta
    start: Change
    end: Change

    def changes(self, years: range, quirks: Quirks | None = None) -> list[tuple[datetime, bool]]:
        """When in UTC, and whether summer time begins."""
        found = []
        for change, saved, begins in (self.start, DAY * 0, True), (self.end, self.saving, False):
            slip = (change.time - saved).days
            slip *= bool(slip and quirks and quirks.bug("the weekday is sought after the time is added"))
            found += [(change.on(year, slip) - self.standard - saved, begins) for year in years]
        return sorted(found)

    def clock(self, year: int, quirks: Quirks | None = None) -> Clock:
        changes = self.changes(range(year - 2, year + 2), quirks)
        summer = self.standard + self.saving, "SUM"
        return lambda at: summer if max(c for c in changes if c[0] <= at)[1] else (self.standard, "WIN")

    def __str__(self) -> str:
        summer = "" if self.saving == timedelta(hours=1) else _hours(-self.standard - self.saving)
        return f"WIN{_hours(-self.standard)}SUM{summer},{self.start},{self.end}"

    def tzif(self, version: int, last_year: int) -> bytes:
        """The changes up to that year are listed. From version 2 on, the rule follows them."""
        changes, second = self.changes(range(FIRST_YEAR, last_year + 1)), timedelta(seconds=1)
        summer = self.standard + self.saving
        types = struct.pack(">lbblbb", self.standard // second, 0, 0, summer // second, 1, 4) + b"WIN\0SUM\0"
        head = struct.pack(">4sB15x6l", b"TZif", version and 48 + version, 0, 0, 0, len(changes), 2, 8)
        times, kinds = [(at - EPOCH) // second for at, _ in changes], bytes(begins for _, begins in changes)
        old, new = (head + struct.pack(f">{len(times)}{size}", *times) + kinds + types for size in "lq")
        return old + new + f"\n{self}\n".encode() if version else old

    def vtimezone(self) -> list[str]:
        lines, offsets = ["BEGIN:VTIMEZONE", "TZID:Drawn"], [self.standard, self.standard + self.saving]
        for kind, name, change in ("DAYLIGHT", "SUM", self.start), ("STANDARD", "WIN", self.end):
            old, new = (f"{'+-'[o < DAY * 0]}{EPOCH + abs(o):%H%M}" for o in offsets)
            first, *later = (change.on(year).strftime(STAMP) for year in range(FIRST_YEAR, 2012))
            day = f"{change.week if change.week < 5 else -1}{DAYS[change.weekday - 1]}"
            ruled = change.kind == "M" and DAY * 0 <= change.time < DAY
            rule = f"RRULE:FREQ=YEARLY;BYMONTH={change.month};\r\n BYDAY={day}"
            lines += [f"BEGIN:{kind}", f"DTSTART:{first}", rule if ruled else f"RDATE:{','.join(later)}"]
            lines += [f"TZOFFSETFROM:{old}", f"TZOFFSETTO:{new}", f"TZNAME:{name}", f"END:{kind}"]
            offsets.reverse()
        return [*lines, "END:VTIMEZONE"]


def yearly(draws: Draws) -> Yearly:
    def change(month: int) -> Change:
        kind, minutes = draws.choice(("M", "M", "J", "")), draws.choice((120, 180, 60, 0, 150, 1410, 1440))
        return Change(kind, month % 12 + 1, draws.integer(1, 5), draws.integer(0, 6), MINUTE * minutes)

    standard, saving = 15 * draws.integer(-48, 52), draws.choice((60, 60, 60, 30, 120, -60))
    start = change(month := draws.integer(0, 11))
    return Yearly(MINUTE * standard, MINUTE * saving, start, change(month + draws.integer(3, 9)))


def clock_of(zone: tzinfo) -> Clock:
    def read(moment: datetime) -> tuple[timedelta, str | None]:
        local = moment.replace(tzinfo=UTC).astimezone(zone)
        return local.replace(tzinfo=None) - moment, local.tzname()

    return read


def next_change(clock: Clock, low: datetime, high: datetime) -> datetime:
    """A second at which the clock changes, if it differs at the two ends."""
    while half := timedelta(seconds=(high - low).total_seconds() // 2):
        low, high = (low + half, high) if clock(low + half) == clock(low) else (low, low + half)
    return high


def expected(clock: Clock, moment: datetime, asked: datetime) -> dict[str, object]:
    """What follows from the clock: at a moment in UTC, and for a local time that a change may skip."""
    before, (offset, name), after = clock(moment - DAY)[0], clock(moment), clock(moment + DAY)[0]

    def readings(wall: datetime) -> list[datetime]:
        return sorted({wall - each for each in (before, offset, after) if clock(wall - each)[0] == each})

    return {
        "time": (moment + offset, readings(moment + offset).index(moment), offset, name),
        "ambiguous": len(readings(moment + offset)) > 1,
        "resolved": asked if readings(asked) else asked + after - before,
    }


def shown(zone: Any, moment: datetime, asked: datetime) -> dict[str, object]:
    local = moment.replace(tzinfo=tz.UTC).astimezone(zone)
    return {
        "time": (local.replace(tzinfo=None), local.fold, local.utcoffset(), local.tzname()),
        "ambiguous": tz.datetime_ambiguous(local),
        "resolved": tz.resolve_imaginary(asked.replace(tzinfo=zone)).replace(tzinfo=None),
    }


@contextmanager
def as_local(rule: Yearly) -> Iterator[None]:
    """Python would guess the offsets from this year's January and July, so they are given too."""
    west = [-int(offset.total_seconds()) for offset in (rule.standard, rule.standard + rule.saving)]
    try:
        with patch.dict(os.environ, TZ=str(rule)):
            time.tzset()
        vars(time).update(timezone=west[0], altzone=west[1], daylight=1, tzname=("WIN", "SUM"))
        yield
    finally:
        time.tzset()
