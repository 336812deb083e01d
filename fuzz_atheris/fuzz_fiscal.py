"""fiscalyear's calendars and dateutil's relativedelta, against a reference model."""

import operator
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Any

from fuzz_common import Case, Fuzzer, attempt, explain, instrument, raises

with instrument("fiscalyear", "dateutil"):
    import fiscalyear
    from dateutil.relativedelta import relativedelta

from fuzz_atheris.support import fiscal
from fuzz_atheris.support.fiscal import UNITS, Calendar, Imitation, Period
from fuzzloom.values import moments

fuzzer = Fuzzer("fiscal")

COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


def blame(calendar: Calendar, unit: str, found: object, ask: Callable[[Imitation], object]) -> str:
    """The known bug with which the model gives exactly this answer or error; else the unit that is wrong."""
    known = explain(found, lambda quirks: attempt(lambda: ask(Imitation(calendar, quirks)), ValueError), unit)
    return known or unit


def compare_position(case: Case, calendar: Calendar, when: Any, unit: str) -> bool:
    found = attempt(lambda: getattr(when, f"fiscal_{unit}"), ValueError)
    expected = calendar.locate(unit, when)
    right = found == expected.arguments()[-1]
    return case.check(
        right,
        "a date is in the period that the model gives",
        cause=right or blame(calendar, unit, found, lambda model: model.locate(unit, when).arguments()[-1]),
        calendar=calendar,
        when=when,
        found=found,
        expected=expected,
    )


@fuzzer.pattern(weight=15)
def calendar_invariants(case: Case) -> None:
    """A date's fiscal year, quarter, month and day follow from counting months and days."""
    calendar = fiscal.calendar(case)
    unit = case.choice(UNITS)
    when = fiscal.instant_near(case, calendar.span(fiscal.period(case, calendar, unit))[0])
    with fiscal.using(calendar):
        compare_position(case, calendar, when, unit)
    case.share("start day after the 28th", calendar.start_day > 28)


@fuzzer.pattern(weight=10)
def quarter_boundaries(case: Case) -> None:
    """Periods tile the year: each ends one second before the next starts, and a year has 365 or 366 days."""
    calendar = fiscal.calendar(case)
    period = fiscal.period(case, calendar, case.choice(("quarter", *UNITS)))
    first, following = calendar.span(period)
    with fiscal.using(calendar):
        built, year = period.build(), fiscalyear.FiscalYear(period.year)
        span = attempt(lambda: (built.start, built.end), ValueError)
        right = span == (first, following - timedelta(seconds=1))
        case.check(
            right,
            "a period starts and ends where the model says",
            cause=right
            or blame(calendar, period.unit, span, lambda model: (model.start(period), model.end(period))),
            calendar=calendar,
            period=period,
            span=span,
        )
        leap = calendar.periods_in("day", period.year) == 366
        case.check(year.isleap == leap, "a leap year has 366 days", calendar=calendar, year=period.year)
        quarters = [repr(quarter) for quarter in (year.q1, year.q2, year.q3, year.q4)]
        expected = [Period("quarter", period.year, number).spelling() for number in range(1, 5)]
        case.equal(quarters, expected, "q1 to q4 are the year's quarters")


@fuzzer.pattern(weight=5)
def calendar_identity(case: Case) -> None:
    """A calendar is set whole or not at all, keeps what is omitted, and lasts for its with-block."""
    outer = fiscal.calendar(case)
    drawn = (
        case.choice(("same", "previous", "Same", "")),
        case.integer(0, 13),
        case.integer_near(0, 32, 29, 31),
    )
    given = {name: value for name, value in zip(Calendar._fields, drawn, strict=True) if not case.one_in(4)}
    inner = outer._replace(**given)  # type: ignore[arg-type]
    valid = (
        inner.start_year in ("same", "previous")
        and 1 <= inner.start_month <= 12
        and 1 <= inner.start_day <= fiscal.month_length(2001, inner.start_month)
    )
    ending = case.choice(("set up", "return", "exception"))
    seen = []

    def switch() -> None:
        if ending == "set up":
            fiscalyear.setup_fiscal_calendar(**given)
            seen.append(fiscal.active_calendar())
            return
        with fiscalyear.fiscal_calendar(**given):
            seen.append(fiscal.active_calendar())
            if ending == "exception":
                raise InterruptedError

    with fiscal.using(outer):
        refused = isinstance(attempt(switch, ValueError, InterruptedError), ValueError)
        after = fiscal.active_calendar()
    right = (refused, seen) == ((False, [inner]) if valid else (True, []))
    case.check(right, "exactly the valid calendars take effect", outer=outer, given=given, seen=seen)
    if not valid or ending != "set up":
        cause = "refusal" if not valid else ending if after == inner else "a third calendar"
        case.check(after == outer, "the earlier calendar comes back", cause, outer=outer, after=after)


@fuzzer.pattern(weight=12)
def delta_add_subtract(case: Case) -> None:
    """Months are added first and clamp to the month's end; subtracting adds the negation."""
    fields, start = fiscal.relative_fields(case), fiscal.date_or_moment(case)
    delta = relativedelta(**fields)
    results = {"add": (start + delta, 1), "reflected": (delta + start, 1), "subtract": (start - delta, -1)}
    for name, (result, sign) in results.items():
        right = fiscal.as_datetime(result) == fiscal.shifted(start, fields, sign)
        case.check(right, "a shifted date is the model's", name, start=start, fields=fields, result=result)
    if not fields.keys() & {"hours", "minutes", "seconds", "microseconds"}:
        case.check(
            type(start + delta) is type(start), "whole days keep a date a date", start=start, delta=delta
        )
    case.share(
        "clamped", fiscal.clamped(start.year, start.month - 1 + fiscal.totals(fields)[0], 31).day < start.day
    )


@fuzzer.pattern(weight=12)
def delta_algebra(case: Case) -> None:
    """A delta is a pair of totals, months and microseconds, and the operators act on each."""
    factor = case.integer(-60, 60) or 1
    one, other = fiscal.relative_fields(case), fiscal.relative_fields(case)
    a, b = relativedelta(**one), relativedelta(**other)
    (months, rest), (other_months, other_rest) = fiscal.totals(one), fiscal.totals(other)
    sizes = fiscal.totals({name: abs(amount) for name, amount in fiscal.amounts(a).items()})
    results = {
        "constructor": (a, (months, rest)),
        "add": (a + b, (months + other_months, rest + other_rest)),
        "subtract": (a - b, (months - other_months, rest - other_rest)),
        "add a timedelta": (a + timedelta(microseconds=other_rest), (months, rest + other_rest)),
        "negate": (-a, (-months, -rest)),
        "abs": (abs(a), sizes),
        "multiply": (a * factor, (months * factor, rest * factor)),
        "normalized": (a.normalized(), (months, rest)),
    }
    for name, (result, expected) in results.items():
        right = fiscal.totals(fiscal.amounts(result)) == expected and fiscal.is_carried(result)
        case.check(
            right, "an operator gives the carried totals", name, a=a, b=b, factor=factor, result=result
        )
    laws = {
        "commutative": a + b == b + a,
        "double negation": operator.neg(-a) == a,
        "difference": a - b == a + -b,
        "reflected product": factor * a == a * factor,
        "truth": bool(a) == any(fiscal.amounts(a).values()),
        "weeks": a.weeks == (a.days // 7 if a.days > 0 else -(-a.days // 7)),
    }
    for name, holds in laws.items():
        case.check(holds, "the laws of arithmetic hold", name, a=a, b=b, factor=factor)
    name, amount = next(iter(one.items()))
    product = relativedelta(**{name: amount * factor})
    if name != "weeks" and getattr(product, name) == amount * factor:
        quotient = fiscal.amounts(product / factor)
        truncated = dict.fromkeys(quotient, 0) | {name: int(amount * factor * (1 / factor))}
        case.check(
            quotient[name] == amount,
            "an exact quotient is exact",
            cause="rounded reciprocal" if quotient == truncated else "other",
            product=product,
            factor=factor,
            quotient=quotient,
        )


@fuzzer.pattern(weight=8)
def policy_cross(case: Case) -> None:
    """Absolute fields are the policy (day=31 keeps to a month's end): they replace, and outlast sums."""
    policy, other = fiscal.absolute_fields(case), fiscal.absolute_fields(case)
    fields, start = policy | fiscal.relative_fields(case), fiscal.date_or_moment(case)
    a, b = relativedelta(**fields), relativedelta(**other)
    for sign, result in (1, start + a), (-1, start - a):
        right = fiscal.as_datetime(result) == fiscal.shifted(start, fields, sign)
        case.check(
            right, "absolute fields apply in the documented order", start=start, delta=a, result=result
        )
    results = {
        "add": (a + b, policy | other),
        "subtract": (a - b, other | policy),
        "add a timedelta": (a + timedelta(1), policy),
        "negate": (-a, policy),
        "abs": (abs(a), policy),
        "multiply": (a * 2, policy),
        "normalized": (a.normalized(), policy),
    }
    for name, (delta, expected) in results.items():
        kept = fiscal.settings(delta) == expected
        case.check(kept, "operators keep absolute fields", name, a=a, b=b, result=delta)


@fuzzer.pattern(weight=5)
def delta_validation(case: Case) -> None:
    """Years and months must be whole, a year day at most 366, and the other operand a date or a number."""
    whole, quarters = case.integer(-30, 30), case.integer(0, 3)
    unit = case.choice(("years", "months", "days", "hours", "minutes", "seconds"))
    fields: dict[str, Any] = {unit: whole + quarters / 4}
    delta = attempt(lambda: relativedelta(**fields).normalized(), ValueError)
    ambiguous = bool(quarters) and unit in ("years", "months")
    case.check(isinstance(delta, ValueError) == ambiguous, "only a part of a month is refused", fields=fields)
    if isinstance(delta, relativedelta):
        amounts = fiscal.amounts(delta)
        right = fiscal.totals(amounts) == fiscal.totals(fields) and all(n == int(n) for n in amounts.values())
        case.check(right, "fractions pass down to smaller units", fields=fields, delta=delta)
        stranger: Any = case.choice((None, [1], object(), {}))
        for call in operator.add, operator.sub, operator.mul, operator.truediv:
            refused = raises(partial(call, delta, stranger), TypeError)
            case.check(
                refused and delta != stranger, "other types are refused", call.__name__, other=stranger
            )
        refused = raises(lambda: relativedelta(date.max, whole or 1), TypeError)  # type: ignore[arg-type]
        case.check(refused, "other types are refused", "difference")


@fuzzer.pattern(weight=8)
def period_contracts(case: Case) -> None:
    """Periods compare, hash and print as their numbers do, are read-only, and exist only in range."""
    calendar, unit = fiscal.calendar(case), case.choice(UNITS)
    one = fiscal.period(case, calendar, unit)
    other = case.choice((one, fiscal.period(case, calendar, unit, one.year + case.integer(-1, 1))))
    last = calendar.periods_in(unit, one.year)
    edge = case.choice((one._replace(number=case.integer_near(-1, last + 2, 1, last)), Period(unit, 0)))
    edge = case.choice((edge, Period(unit, 10_000)))
    with fiscal.using(calendar):
        a, b = one.build(), other.build()
        for compare in COMPARISONS:
            right = compare(a, b) == compare(one, other)
            case.check(right, "periods are ordered as their numbers", f"{unit} {compare.__name__}", a=a, b=b)
        case.check(one != other or hash(a) == hash(b), "equal values have equal hashes", unit, a=a)
        label = {"year": "", "quarter": " Q{}", "month": " FM{}", "day": " FD{}"}[unit].format(one.number)
        shown = (repr(a), str(a), a.fiscal_year, getattr(a, f"fiscal_{unit}"))
        expected = (one.spelling(), f"FY{one.year}{label}", one.year, one.arguments()[-1])
        case.equal(shown, expected, "a period shows its numbers", unit, period=one)
        frozen = raises(lambda: setattr(a, f"fiscal_{unit}", 1), AttributeError)
        case.check(frozen, "a period is read-only", unit)
        strict = raises(lambda: a == one.year, TypeError) and raises(lambda: a != one.year, TypeError)
        case.check(strict, "other types are refused", unit)
        valid = edge.year == one.year and (unit == "year" or 1 <= edge.number <= last)
        right = raises(edge.build, ValueError) != valid
        case.check(right, "exactly the periods in range exist", unit, calendar=calendar, period=edge)


@fuzzer.pattern(weight=8)
def convenience_oracle(case: Case) -> None:
    """The prev_ and next_ shortcuts of dates and periods give the model's neighbours."""
    calendar, unit, step = fiscal.calendar(case), case.choice(UNITS), case.choice((1, -1))
    period = fiscal.period(case, calendar, unit)
    when = fiscal.instant_near(case, calendar.span(period)[0])
    shortcut = f"{'next' if step > 0 else 'prev'}_fiscal_{unit}"
    with fiscal.using(calendar):
        sources = [(period.build(), period)]
        if compare_position(case, calendar, when, "year") and compare_position(case, calendar, when, unit):
            sources.append((when, calendar.locate(unit, when)))
        for source, own in sources:
            found, expected = repr(getattr(source, shortcut)), calendar.neighbour(own, step).spelling()
            case.equal(found, expected, "a neighbour is the model's", shortcut, source=source)
        if unit == "day":
            wider = case.choice(("quarter", "month"))
            number = attempt(lambda: getattr(period.build(), f"fiscal_{wider}"), ValueError)
            first = calendar.span(period)[0]
            right = number == calendar.locate(wider, first).number
            case.check(
                right,
                "a date is in the period that the model gives",
                cause=right
                or blame(calendar, wider, number, lambda model: model.locate(wider, first).number),
                calendar=calendar,
                day=period,
                found=number,
            )


@fuzzer.pattern(weight=3, raw=True)
def written_date(case: Case) -> None:
    """A calendar and a date, written as "same 04-06 2024-02-29", give the model's periods."""
    calendar, when = fiscal.read(case.text())
    with fiscal.using(calendar):
        for unit in UNITS:
            compare_position(case, calendar, when, unit)


@fuzzer.pattern(weight=1)
def current_period(case: Case) -> None:
    """The current period is the one that holds today, as read before or after the call."""
    calendar, unit = fiscal.calendar(case), case.choice(UNITS)
    with fiscal.using(calendar):
        before, found, after = date.today(), attempt(fiscal.CLASSES[unit].current, ValueError), date.today()
    right = repr(found) in [calendar.locate(unit, day).spelling() for day in (before, after)]
    cause = right or blame(calendar, unit, repr(found), lambda model: model.locate(unit, before).spelling())
    case.check(right, "a date is in the period that the model gives", cause, calendar=calendar, found=found)


@fuzzer.pattern(weight=5)
def boundary_stress(case: Case) -> None:
    """Near years 1 and 9999 the answer is the model's, and a refusal only where a date is out of range."""
    year = case.integer_near(1, 9999)
    start = fiscal.date_or_moment(case, year, year)
    fields = fiscal.relative_fields(case, scale=case.choice((3, 3000, 200_000)))
    expected = attempt(lambda: fiscal.shifted(start, fields), ValueError, OverflowError)
    result = attempt(lambda: fiscal.as_datetime(start + relativedelta(**fields)), ValueError, OverflowError)
    right = isinstance(result, Exception) if isinstance(expected, Exception) else result == expected
    case.check(right, "a shifted date is the model's", "far", start=start, fields=fields, result=result)
    case.share("out of range", isinstance(expected, Exception))
    calendar = fiscal.calendar(case)
    with fiscal.using(calendar):
        built = fiscalyear.FiscalYear(year)
        case.check(built.fiscal_year == year, "a period shows its numbers", "far", year=year)
        # Placing a date builds the fiscal years around it, which must be in range themselves.
        if 1 < year < 9997:
            when = fiscalyear.FiscalDate(start.year, start.month, start.day)
            compare_position(case, calendar, when, case.choice(UNITS))


@fuzzer.pattern(weight=8)
def containment(case: Case) -> None:
    """A period contains the dates, moments and shorter periods that lie between its ends."""
    calendar, depth = fiscal.calendar(case), case.integer(0, 3)
    outer = fiscal.period(case, calendar, UNITS[depth])
    unit = case.choice((None, *UNITS[depth:], None))
    when = fiscal.instant_near(case, case.choice(calendar.span(outer)))
    inner = calendar.locate(unit, when) if unit else when
    with fiscal.using(calendar):
        item = inner.build() if unit else when
        found = attempt(lambda: item in outer.build(), ValueError)
    right = found == (calendar.locate(outer.unit, when) == outer)
    case.check(
        right,
        "a period contains what lies in it",
        cause=right or blame(calendar, outer.unit, found, lambda model: model.contains(outer, inner)),
        calendar=calendar,
        outer=outer,
        item=item,
        found=found,
    )


@fuzzer.pattern(weight=6)
def delta_between(case: Case) -> None:
    """The difference of two dates is the most whole months that fit, and then the rest."""
    start = fiscal.date_or_moment(case)
    end: date = fiscal.shifted(start, fiscal.relative_fields(case))
    end = case.choice((end, date(end.year, end.month, end.day), fiscal.date_or_moment(case)))
    delta = relativedelta(end, start)
    first, last = fiscal.as_datetime(start), fiscal.as_datetime(end)
    amounts = fiscal.amounts(delta)
    arrives = fiscal.shifted(start, amounts) == last and fiscal.is_carried(delta)
    case.check(arrives, "a difference leads from one date to the other", start=start, end=end, delta=delta)
    months, step = fiscal.totals(amounts)[0], 1 if last >= first else -1
    reached, beyond = (fiscal.shifted(start, {"months": count}) for count in (months, months + step))
    most = reached <= last < beyond if step > 0 else beyond < last <= reached
    case.check(most, "a difference has as many months as fit", start=start, end=end, delta=delta)


@fuzzer.pattern(weight=4)
def delta_year_day(case: Case) -> None:
    """yearday counts from 1 January; nlyearday does so as if there were no 29 February."""
    start, number = moments.calendar_date(case), case.integer_near(1, 368, 31, 59, 60, 334, 365, 366)
    name = case.choice(("yearday", "nlyearday"))
    fields: dict[str, Any] = {name: number}
    result = attempt(lambda: start + relativedelta(**fields), ValueError)
    year = start.year if name == "yearday" else 2001
    day = date(year, 1, 1) + timedelta(min(number, 365 + fiscal.is_leap(year)) - 1)
    right = isinstance(result, ValueError) if number > 366 else result == day.replace(year=start.year)
    case.check(right, "a year day is that day of the year", name, start=start, number=number, result=result)


@fuzzer.pattern(weight=4)
def delta_identity(case: Case) -> None:
    """Deltas print their fields, and are equal and hash alike if those are, where MO means MO(+1)."""
    fields = fiscal.absolute_fields(case) | fiscal.relative_fields(case)
    a, b = relativedelta(**fields), relativedelta(**fiscal.with_one_change(case, fields))
    one, other = (fiscal.amounts(delta) | fiscal.settings(delta) for delta in (a, b))
    shown = [f"{name}={value:+}" for name, value in one.items() if name.endswith("s") and value]
    shown += [f"{name}={value!r}" for name, value in one.items() if not name.endswith("s")]
    printed = repr(a).removeprefix("relativedelta(")[:-1].split(", ")
    case.check(sorted(printed) == sorted(shown or [""]), "a delta prints its fields", a=a, fields=fields)
    case.check(bool(a) == bool(shown), "the laws of arithmetic hold", "truth", a=a)
    for both in one, other:
        if day := both.get("weekday"):
            both["weekday"] = (day.weekday, day.n or 1)
    case.check((a == b) == (one == other), "deltas are equal if their fields are", a=a, b=b)
    right = one != other or hash(a) == hash(b)
    respelt = not right and hash(a) == hash(b + relativedelta(weekday=a.weekday)) and a.weekday != b.weekday
    cause = "a weekday with and without +1" if respelt else "relativedelta"
    case.check(right, "equal values have equal hashes", cause, a=a, b=b)
    number, weeks = case.integer(0, 6), case.integer(-9, 9)
    case.check(
        relativedelta(weekday=number).weekday == fiscal.WEEKDAYS[number], "weekday 0 is Monday", number=number
    )
    days, a.weeks = a.days - 7 * a.weeks, weeks
    case.check(a.days == days + 7 * weeks, "the laws of arithmetic hold", "setting weeks", a=a, weeks=weeks)


if __name__ == "__main__":
    fuzzer.main()
