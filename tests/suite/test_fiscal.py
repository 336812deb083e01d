from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.suite.planting import Fault, finds

fy = pytest.importorskip("fiscalyear")
Delta = pytest.importorskip("dateutil.relativedelta").relativedelta
model = pytest.importorskip("fuzz_atheris.support.fiscal")

Year, Quarter, Month, Day = fy.FiscalYear, fy.FiscalQuarter, fy.FiscalMonth, fy.FiscalDay
PLACED = "a date is in the period that the model gives"
SHIFTED = "a shifted date is the model's"
LAWS = "the laws of arithmetic hold"

FAULTS = [
    Fault(fy._FiscalMixin.fiscal_day.fget, "days + 1", "days", PLACED, "calendar_invariants"),
    Fault(fy._FiscalMixin.fiscal_month.fget, "range(1, 13)", "range(1, 12)", PLACED, "written_date"),
    Fault(Quarter.current, "today.fiscal_quarter", "1", PLACED, "current_period"),
    Fault(
        Quarter.start.fget,
        "month < START_MONTH",
        "month <= START_MONTH",
        "a period starts and ends where the model says",
        "quarter_boundaries",
    ),
    Fault(Year.isleap.fget, "< (3, 1)", "<= (3, 1)", "a leap year has 366 days", "quarter_boundaries"),
    Fault(Year.q3.fget, "year, 3", "year, 2", "q1 to q4 are the year's quarters", "quarter_boundaries"),
    Fault(fy._check_day, "2001", "2000", "exactly the valid calendars take effect", "calendar_identity"),
    Fault(
        fy.fiscal_calendar,
        "*previous_values",
        "*previous_values[:2]",
        "the earlier calendar comes back",
        "calendar_identity",
    ),
    Fault(Month.__le__, "<=", "<", "periods are ordered as their numbers", "period_contracts"),
    Fault(
        fy._Hashable.__hash__,
        "getattr(self, x)",
        "id(self)",
        "equal values have equal hashes",
        "period_contracts",
    ),
    Fault(Day.__str__, "FD{", "FM{", "a period shows its numbers", "period_contracts"),
    Fault(Year.__ne__, "raise TypeError", "return repr", "other types are refused", "period_contracts"),
    Fault(
        fy._check_fiscal_day,
        "<= max_day",
        "<= max_day + 1",
        "exactly the periods in range exist",
        "period_contracts",
    ),
    Fault(
        Month.prev_fiscal_month.fget,
        "fiscal_year -= 1",
        "pass",
        "a neighbour is the model's",
        "convenience_oracle",
    ),
    Fault(
        Quarter.__contains__, "item.end <=", "item.end <", "a period contains what lies in it", "containment"
    ),
    Fault(Delta.__add__, "month < 1", "month < 0", "IllegalMonthError", "delta_add_subtract"),
    Fault(Delta.__add__, "year -= 1", "pass", SHIFTED, "delta_add_subtract"),
    Fault(Delta.__add__, "monthrange(year, month)", "monthrange(2001, month)", SHIFTED, "delta_add_subtract"),
    Fault(Delta.__add__, "day = min(", "year = min(year, 9999); day = min(", SHIFTED, "boundary_stress"),
    Fault(Delta.__add__, "self._has_time and ", "", "whole days keep a date a date", "delta_add_subtract"),
    Fault(
        Delta.__add__,
        "month > 2",
        "month > 1",
        "absolute fields apply in the documented order",
        "policy_cross",
    ),
    Fault(Delta.__neg__, "day=self.day,", "", "operators keep absolute fields", "policy_cross"),
    Fault(Delta._fix, "> 23", "> 24", "an operator gives the carried totals", "delta_algebra"),
    Fault(Delta.weeks.fget, "int(self.days / 7.0)", "self.days // 7", LAWS, "delta_algebra"),
    Fault(
        Delta.__truediv__, "1 / float(other)", "1 / abs(other)", "an exact quotient is exact", "delta_algebra"
    ),
    Fault(
        Delta.__init__, "(years, months)", "(years,)", "only a part of a month is refused", "delta_validation"
    ),
    Fault(Delta.normalized, "24 *", "12 *", "fractions pass down to smaller units", "delta_validation"),
    Fault(
        Delta.__init__,
        "+ delta.days * 86400",
        "",
        "a difference leads from one date to the other",
        "delta_between",
    ),
    Fault(
        Delta.__init__,
        "operator.lt",
        "operator.le",
        "a difference has as many months as fit",
        "delta_between",
    ),
    Fault(
        Delta.__init__, "59 < yearday", "60 < yearday", "a year day is that day of the year", "delta_year_day"
    ),
    Fault(Delta.__repr__, "if value is not None", "if value", "a delta prints its fields", "delta_identity"),
    Fault(
        Delta.__eq__,
        "self.days == other.days",
        "True",
        "deltas are equal if their fields are",
        "delta_identity",
    ),
    Fault(
        Delta.__init__, "weekdays[weekday]", "weekdays[weekday - 1]", "weekday 0 is Monday", "delta_identity"
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "fiscal", runs=2000)


def test_a_period_that_can_be_changed_is_found(monkeypatch):
    monkeypatch.setattr(Year, "fiscal_year", Year.fiscal_year.setter(lambda self, value: None))
    assert finds("fiscal", "a period is read-only", "period_contracts")


@given(
    st.sampled_from(["same", "previous"]),
    st.dates(date(2001, 1, 1), date(2001, 12, 31)),
    st.dates(date(5, 1, 1), date(9990, 1, 1)),
    st.sampled_from(["year", "quarter", "month", "day"]),
)
def test_the_model_places_a_day_inside_the_span_of_its_period(start_year, start, day, unit):
    calendar = model.Calendar(start_year, start.month, start.day)
    first, following = calendar.span(calendar.locate(unit, day))
    assert first.date() <= day < following.date()


# Each fault changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        fy._FiscalMixin.fiscal_quarter.fget,
        "return quarter",
        "return quarter if fiscal_self in q else 0",
        PLACED,
        "calendar_invariants",
    ),
    Fault(
        Month.start.fget,
        "month, START_DAY)",
        "month, START_DAY if START_DAY < 31 else 32)",
        "a period starts and ends where the model says",
        "quarter_boundaries",
    ),
    Fault(
        Quarter.__contains__,
        "self.start <= item <= self.end",
        "int('x') if 0 < (item - self.end).total_seconds() < 1 else self.start <= item <= self.end",
        "a period contains what lies in it",
        "containment",
    ),
    Fault(
        fy.fiscal_calendar,
        "    yield",
        "    try: yield\n    except OSError: setup_fiscal_calendar(start_day=1); raise",
        "the earlier calendar comes back",
        "calendar_identity",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "fiscal", runs=2000)
