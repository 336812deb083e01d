import zoneinfo
from datetime import date, timedelta
from io import BytesIO
from itertools import product
from random import Random

import pytest
from dateutil import easter, rrule, tz
from dateutil.parser import _parser, isoparser
from dateutil.tz import _common, _tzfile

from fuzz_atheris.support.dates import recurrence, zones
from fuzz_common import Draws
from tests.suite.planting import Fault

Parser, Ical = _parser.parser, tz.tzical
READ, RULE, SET = "a moment is read back", "a rule gives its moments", "a set answers as a list"
ZONE, BROKEN = "a zone keeps its rule", "a broken zone is refused"

FAULTS = [
    Fault(Parser._adjust_ampm, "hour = 0", "pass", READ, "written_moment"),
    Fault(_parser._ymd.resolve_ymd, "dayfirst and self[2] <= 12", "False", READ, "written_moment"),
    Fault(Parser._recombine_skipped, "i > 0", "False", "skipped words are returned", "written_moment"),
    Fault(
        Parser._parse,
        "res.year = year",
        "res.year = 1999 if fuzzy else year",
        "fuzzy reading changes no valid text",
        "any_text",
    ),
    Fault(isoparser._parse_tzstr, "mult = -1", "mult = 1", READ, "iso_moment"),
    Fault(isoparser._parse_tzstr, "mult = 1", "mult = -1", "both read ISO 8601 alike", "iso_text"),
    Fault(isoparser._calculate_weekdate, "(week - 1)", "(week + 51)", "a week lies in its year", "iso_text"),
    Fault(rrule.rrule._iter, "divmod(pos-1,", "divmod(pos-2,", RULE, "recurrence_rule"),
    Fault(rrule.rrule.__str__, "if self._wkst:", "if False:", RULE, "recurrence_rule"),
    Fault(rrule.rrulebase.before, "i >= dt", "i > dt", SET, "recurrence_set"),
    Fault(rrule.rruleset._iter, "self._exdate.sort()", "self._exdate.clear()", SET, "recurrence_set"),
    Fault(easter.easter, "e = 10", "e = 11", "Easter is Gauss's", "easter_sunday"),
    Fault(_common.tzrangebase.is_ambiguous, "end <= dt", "end < dt", ZONE, "yearly_zone"),
    Fault(_tzfile._DayOffset.year_to_epoch, "d -= 1", "pass", ZONE, "yearly_zone"),
    Fault(Ical._parse_offset, "int(s[2:]) * 60", "0", ZONE, "yearly_zone"),
    Fault(tz.tzlocal._isdst, "not dt.fold", "dt.fold", ZONE, "yearly_zone"),
    Fault(tz.tzfile.fromutc, "fold=1", "fold=0", ZONE, "named_zone"),
    Fault(tz.tzfile.__reduce_ex__, "self._tz_str", "b'UTC0'", "a copy of a zone equals it", "named_zone"),
    Fault(tz.tzstr.__init__, "*= -1", "*= 1", ZONE, "fixed_zone"),
    Fault(Ical._parse_rfc, "if not tzid:", "if False:", BROKEN, "broken_zone"),
]


@pytest.fixture(autouse=True)
def no_cached_zones(monkeypatch):
    """A cached zone would hide a fault, or keep it for later tests."""
    monkeypatch.setattr(type(tz.tzstr), "__call__", lambda kind, *given: kind.instance(*given))
    monkeypatch.setattr(tz, "gettz", tz.gettz.nocache)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "dateutil", runs=1000)


# Each changes the wrong answer of the known bug with that cause.
BESIDE_KNOWN_BUGS = {
    "a plain and a numbered weekday": Fault(
        rrule._iterinfo.rebuild, "if first <= i <= last:", "if (i := i - 7) > 0:"
    ),
    "after the time is added": Fault(tz.tzstr._delta, "x.week > 0", "x.week < 0"),
}


@pytest.mark.parametrize("cause", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_answer(monkeypatch, cause):
    assert BESIDE_KNOWN_BUGS[cause].shows_beside(monkeypatch, "dateutil", cause)


def test_the_model_has_easter_in_the_years_of_gausss_exceptions():
    assert [recurrence.easter(year) for year in (1954, 1981)] == [date(1954, 4, 18), date(1981, 4, 19)]


def test_the_standard_library_reads_our_tzif_files_as_we_mean_them():
    rng = Random(0)
    for rule in (zones.yearly(Draws(rng.randbytes(30))) for _ in range(30)):
        theirs, ours = (
            zones.clock_of(zoneinfo.ZoneInfo.from_file(BytesIO(rule.tzif(2, 2011)))),
            rule.clock(2004),
        )
        for (change, _), seconds in product(rule.changes(range(2004, 2005)), (-1, 0)):
            moment = change + timedelta(seconds=seconds)
            assert theirs(moment) == ours(moment)
