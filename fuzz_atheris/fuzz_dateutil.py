"""dateutil's parsers, recurrence rules and time zones, against models and the standard library."""

import pickle
import zoneinfo
from calendar import monthrange
from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime, timedelta, timezone
from functools import partial
from importlib.resources import files
from io import BytesIO, StringIO
from itertools import islice
from typing import Annotated, Any
from unittest.mock import patch

from annotated_types import Interval

from fuzz_common import Case, Fuzzer, Quirks, attempt, explain, instrument, raises

with instrument("dateutil"):
    from dateutil import easter, parser, rrule, tz

from fuzz_atheris.support.dates import recurrence, spellings, zones
from fuzz_atheris.support.dates.recurrence import STAMP
from fuzz_atheris.support.dates.zones import DAY

fuzzer = Fuzzer("dateutil")

Modern = Annotated[datetime, Interval(ge=datetime(1980, 1, 1), lt=datetime(2080, 1, 1))]
ZONES = sorted(files("tzdata").joinpath("zones").read_text().split())
# A year of two digits is read as the nearest to the present one, which must not come from the clock.
WORDS: Any = parser.parserinfo()
WORDS._year, WORDS._century = 2030, 2000


def parts_of(moment: Any) -> object:
    return moment.replace(tzinfo=None), moment.utcoffset()


@fuzzer.pattern(weight=10)
def written_moment(case: Case, moment: Modern, default: Modern) -> None:
    """A moment is read back from each usual spelling, and the default gives what that leaves out."""
    (day, options), clock = case.choice(list(spellings.DATES.items())), case.choice(spellings.TIMES)
    zone, offset = spellings.offset(case) if clock else ("", None)
    options = options | {"default": default, "ignoretz": case.one_in(8), "fuzzy_with_tokens": case.one_in(4)}
    if offset is not None and case.one_in(4):
        named = case.choice((timezone(offset), int(offset.total_seconds())))
        zone, options["tzinfos"] = "ABC", case.choice(({"ABC": named}, lambda *_: named))
    elif len(zone) > 1:
        zone += case.choice(("", " (ABC)"))
    template = day + (case.choice((" ", " at ", "T")) + clock if clock else "")
    source = f"{spellings.written(moment, template)} {zone}".strip()
    source = f"Due by {source} sharp" if options["fuzzy_with_tokens"] else source
    case.note(source=source, options=options)
    given = spellings.fields(moment, template)
    last = monthrange(given.get("year", default.year), given.get("month", default.month))[1]
    given.setdefault("day", min(default.day, last))
    due = given["day"] <= last and default.replace(**given)
    got: Any = attempt(partial(parser.parse, source, WORDS, **options), ValueError)
    if isinstance(got, tuple):
        got, skipped = got
        case.check(skipped[0] == "Due by " and "sharp" in skipped[-1], "skipped words are returned")
    expected = due and (due, None if options["ignoretz"] else offset)
    case.equal(not isinstance(got, Exception) and parts_of(got), expected, "a moment is read back")


@fuzzer.pattern(weight=4)
def iso_moment(case: Case, moment: datetime) -> None:
    """Each form of ISO 8601 that the manual lists is read back, whole and in its parts."""
    day, clock, gap = case.choice(spellings.ISO_DATES), case.choice(spellings.ISO_TIMES), case.choice("T _")
    (zone, offset), reader = spellings.offset(case), parser.isoparser(case.choice((None, gap)))
    due = datetime.min.replace(**spellings.fields(moment, day + clock))
    first, second = spellings.written(moment, day), spellings.written(moment, clock) + zone
    got = parts_of(reader.isoparse(first + gap + second)), reader.parse_isodate(first)
    case.equal(got, ((due, offset), due.date()), "a moment is read back", "ISO", source=first + gap + second)
    case.equal(parts_of(reader.parse_isotime(second)), (due.time(), offset), "a moment is read back", "time")


@fuzzer.pattern(weight=4, raw=True)
def iso_text(case: Case) -> None:
    """What `isoparse` accepts, the standard library reads alike, if it reads it. Other text is refused."""
    source = case.text().removesuffix("\n")
    with case.allow(ValueError):
        got = parser.isoparser("T").isoparse(source)
    if isinstance(due := attempt(lambda: datetime.fromisoformat(source), ValueError), datetime):
        case.equal(parts_of(got), parts_of(due), "both read ISO 8601 alike", source=source)
    if source[4:6].lstrip("-").startswith("W") and "24" not in source[8:]:
        cause = "week 53 of a year with 52" if "W53" in source and got.isocalendar().week == 1 else None
        case.equal(got.isocalendar().year, int(source[:4]), "a week lies in its year", cause, source=source)


@fuzzer.pattern(weight=8, raw=True)
def any_text(case: Case) -> None:
    """Text is read or refused as documented, and what can be read strictly is read alike when fuzzy."""
    read = partial(parser.parse, case.text(), WORDS, default=datetime(2001, 1, 31), ignoretz=True)
    fuzzy = attempt(lambda: read(fuzzy_with_tokens=True), parser.ParserError, OverflowError)
    with case.allow(parser.ParserError, OverflowError):
        strict = read()
    moment, skipped = fuzzy if isinstance(fuzzy, tuple) else (fuzzy, ())
    if not set("".join(skipped)) & set("aApP"):  # A second AM or PM is skipped on purpose.
        case.equal(moment, strict, "fuzzy reading changes no valid text")


@fuzzer.pattern(weight=14)
def recurrence_rule(case: Case, start: Modern) -> None:
    """A rule gives the moments that its parts name: from arguments, from text, and from its own `str`."""
    rule = recurrence.rule(case, start.replace(microsecond=0))
    # dateutil looks for the next moment until the year 9999, so it is asked for those that exist.
    due = recurrence.expand(rule, 12, quirks := Quirks(every=True))
    count = min(len(due), len(recurrence.expand(rule, 12, Quirks()))) if quirks.met else len(due)
    case.share("rules with a moment", count)
    if not count:
        return
    single = {name: values[0] for name, values in rule.parts.items() if len(values) == 1}
    made = rrule.rrule(rule.freq, start, rule.interval, rule.wkst, **rule.parts | single)  # type: ignore[arg-type]
    source = case.choice((None, rule.text, str(made)))
    got = list(islice(rrule.rrulestr(source, dtstart=start) if source else made.replace(), count))
    model, unit = partial(recurrence.expand, rule, count), recurrence.FREQUENCIES[rule.freq]
    cause = explain(got, model, unit) if quirks.met or got != due else None
    case.check(not cause, "a rule gives its moments", cause, rule=rule, source=source, got=got)


@fuzzer.pattern(weight=5)
def recurrence_set(case: Case, cache: bool, inclusive: bool) -> None:
    """A set holds its rules and dates but for those excluded, and answers as a sorted list does."""
    zone: Any = case.choice((None, tz.tzoffset("Drawn", 3600)))
    days = [datetime(2000, 2, 20, tzinfo=zone) + DAY * number for number in range(40)]
    made, lines = rrule.rruleset(cache), [f"DTSTART{';TZID=Drawn' * bool(zone)}:{days[0]:{STAMP}}"]
    held: dict[bool, set[datetime]] = {False: set(), True: set()}
    for kind in [case.choice(("rrule", "rdate", "exrule", "exdate")) for _ in case.times(1, 5)]:
        moments = days[: case.integer(1, 40) : (step := case.integer(1, 5))]
        last = moments[-1].astimezone(tz.UTC).strftime(f"{STAMP}Z") if zone else f"{moments[-1]:{STAMP}}"
        end: dict[str, Any] = case.choice(({"count": len(moments)}, {"until": moments[-1]}))
        rule = rrule.rrule(rrule.DAILY, days[0], step, **end)
        limit = f"COUNT={len(moments)}" if "count" in end else f"UNTIL={last}"
        getattr(made, kind)(rule if "rule" in kind else moments[-1])
        lines.append(f"{kind}:FREQ=DAILY;INTERVAL={step};{limit}" if "rule" in kind else f"{kind}:{last}")
        held[kind.startswith("ex")].update(moments if "rule" in kind else moments[-1:])
        made.after(case.choice(days))  # What it has cached must not outlive the next change.
    asked: Any = pickle.loads(pickle.dumps(made)) if case.one_in(4) else made
    if case.boolean():
        asked = rrule.rrulestr("\n".join(lines), cache=cache, unfold=case.boolean(), tzids={"Drawn": zone})
    due, low, high = sorted(held[False] - held[True]), case.choice(days), case.choice(days)
    later = [day for day in due if day > low or (inclusive and day == low)]
    earlier = [day for day in due if day < high or (inclusive and day == high)]
    at, ends = case.integer(-9, 9), (None, 1, 2, 5, -1, 0)
    cut = slice(case.choice(ends), case.choice(ends), case.choice(ends[:-1]))
    answers: dict[str, tuple[Callable[[], object], object]] = {
        "count": (asked.count, len(due)),
        "in": (lambda: low in asked, low in due),
        "after": (lambda: asked.after(low, inclusive), min(later, default=None)),
        "before": (lambda: asked.before(high, inclusive), max(earlier, default=None)),
        "xafter": (lambda: list(asked.xafter(low, abs(at), inclusive)), later[: abs(at)]),
        "between": (lambda: asked.between(low, high, inclusive), [day for day in later if day in earlier]),
        "index": (lambda: repr(attempt(lambda: asked[at], IndexError))[:10], "IndexError"),
        "slice": (lambda: attempt(lambda: asked[cut], ValueError), due[cut]),
    }
    if -len(due) <= at < len(due):
        answers["index"] = (lambda: asked[at], due[at])
    for name in case.shuffled(list(answers)):
        got, expected = answers[name][0](), answers[name][1]
        if name == "slice" and cut.stop == 0 and got == due[cut.start :: cut.step]:
            name = "a slice that stops at 0 has no end"
        elif isinstance(got, ValueError) and -1 in (cut.start, cut.stop):
            name = "a slice from the end is refused"
        case.equal(got, expected, "a set answers as a list", name, lines=lines, low=low, high=high, cut=cut)


@fuzzer.pattern()
def easter_sunday(case: Case, year: Annotated[int, range(1583, 4100)]) -> None:
    """The three methods agree with Gauss's rule, in the years for which they are documented."""
    julian = recurrence.easter(year, julian=True)
    due = [julian, julian + DAY * (year // 100 - year // 400 - 2), recurrence.easter(year)]
    case.equal([easter.easter(year, method) for method in (1, 2, 3)], due, "Easter is Gauss's", year=year)


def near(case: Case, change: datetime) -> datetime:
    return change + timedelta(seconds=1800 * case.choice((0, *range(-5, 6), -2000, 2000)) - case.boolean())


@fuzzer.pattern(weight=12)
def yearly_zone(case: Case, year: Annotated[int, range(2000, 2010)]) -> None:
    """A zone keeps its rule: from a TZ string, a TZif file, iCalendar, or the C library."""
    rule, form = zones.yearly(case), case.choice(("tzstr", "tzfile", "tzical", "tzlocal"))
    change = case.choice(rule.changes(range(year, year + 1)))[0]
    moment, new_year = near(case, change), (change - DAY).year != (change + DAY).year
    # The C library looks at one year's changes alone, and Python's `time` never has a negative saving.
    if form == "tzlocal" and (new_year or rule.saving < timedelta()):
        form = "tzfile"
    version = case.choice((2, 3, 0))
    last_year = case.choice((zones.FIRST_YEAR - 1, year - 1, year, 2011)) if version else 2011
    readers: dict[str, Callable[[], Any]] = {
        "tzstr": lambda: (tz.tzstr if version else tz.gettz)(str(rule)),
        "tzfile": lambda: tz.tzfile(BytesIO(rule.tzif(version, last_year))),
        "tzical": lambda: tz.tzical(StringIO("\r\n".join(rule.vtimezone()))).get(),
        "tzlocal": tz.tzlocal,
    }
    asked = moment + rule.clock(year)(moment - DAY)[0]
    with zones.as_local(rule) if form == "tzlocal" else nullcontext():
        got = zones.shown(readers[form](), moment, asked)

    def model(quirks: Quirks) -> object:
        return zones.expected(rule.clock(year, quirks if form == "tzstr" else None), moment, asked)

    cause = explain(got, model, form)
    if cause == form != "tzfile" and abs(moment - change) <= -rule.saving:
        cause = f"{form}, beside a change to or from a negative saving"
    elif cause == "tzstr" and new_year and abs(moment - change) < DAY:
        cause = "tzstr, beside a change at New Year"
    facts = {"rule": str(rule), "moment": moment, "actual": got, "expected": model(Quirks())}
    case.check(not cause, "a zone keeps its rule", cause, **facts)


@fuzzer.pattern(weight=6)
def named_zone(case: Case, day: Annotated[int, range(-36_500, 36_500)]) -> None:
    """Each zone of the database, and a pickled copy, changes as the standard library's does."""
    name, start = case.choice(ZONES), zones.EPOCH + DAY * day
    with patch("zoneinfo.TZPATH", ()), patch("zoneinfo._tzpath.TZPATH", ()):  # The machine's zones vary.
        clock, zone = zones.clock_of(zoneinfo.ZoneInfo.no_cache(name)), tz.gettz(name)
    moment = near(case, zones.next_change(clock, start, start + DAY * case.choice((180, 9000))))
    copy = pickle.loads(pickle.dumps(zone)) if case.one_in(8) else zone
    case.check(copy == zone, "a copy of a zone equals it", name=name)
    asked = moment + clock(moment - DAY)[0]
    got, due = zones.shown(copy, moment, asked), zones.expected(clock, moment, asked)
    case.equal(got, due, "a zone keeps its rule", "gettz", name=name, moment=moment)


@fuzzer.pattern()
def fixed_zone(case: Case, moment: Modern, hours: Annotated[int, range(-12, 15)]) -> None:
    """Each way to name a fixed offset gives it, and a copy is equal. tzstr documents its sign for UTC."""
    offset = timedelta(hours=hours)
    ways = tz.tzoffset("UTC", offset), tz.tzrange("UTC", offset), tz.tzstr(f"UTC{hours:+03}00")
    zone = case.choice(ways if hours else (*ways, tz.UTC))
    got = zones.shown(zone, moment, moment), pickle.loads(pickle.dumps(zone)) == zone, zone.dst(moment)
    due = zones.expected(lambda _: (offset, "UTC"), moment, moment), True, timedelta()
    case.equal(got, due, "a zone keeps its rule", "fixed", zone=zone)


@fuzzer.pattern()
def broken_zone(case: Case) -> None:
    """A TZif file that is cut short is refused, as is a VTIMEZONE that lacks a line which it needs."""
    rule = zones.yearly(case)
    data, lines = rule.tzif(2, zones.FIRST_YEAR), rule.vtimezone()
    data = data[: case.integer(0, len(data) - 1)]
    case.check(raises(lambda: tz.tzfile(BytesIO(data)), ValueError), "a broken zone is refused", data=data)
    lost = lines.pop(case.choice([at for at, line in enumerate(lines) if line[:3] not in "RRU RDA TZN"]))
    refused = raises(lambda: tz.tzical(StringIO("\r\n".join(lines))).get(), ValueError)
    case.check(refused, "a broken zone is refused", lost[:12], lines=lines)


if __name__ == "__main__":
    fuzzer.main()
