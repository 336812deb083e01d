"""The options of fluent.runtime's NUMBER and DATETIME, which its source says are copied from ECMA-402.

A number's options are spelled out as a CLDR pattern, which Babel then applies.
"""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from babel import dates, numbers
from fluent.runtime.types import fluent_date, fluent_number

from fuzz_atheris.support.cldr import locales
from fuzz_atheris.support.cldr.currency_codes import currency_code
from fuzz_atheris.support.cldr.locales import load
from fuzz_atheris.support.fluent.runtime import programs
from fuzz_atheris.support.fluent.runtime.programs import Program, Request, pattern, program_of
from fuzz_atheris.support.fluent.runtime.reference_fluent import MAXIMUM_IS_NOT_RAISED
from fuzz_atheris.support.fluent.runtime.shapes import X
from fuzz_atheris.support.fluent.syntax.tree import CallArguments, FunctionReference, Message
from fuzz_common import Draws
from fuzzloom.values import decimals, moments

_DIGITS = re.compile(r"[#,0]+(\.[0#]+)?")
_UNGROUPED = numbers.parse_pattern("0").grouping
_STYLES = ("short", "medium", "long", "full")


@dataclass(frozen=True)
class _Asked:
    value: Any
    locale: str
    developer: dict[str, Any]  # wrapped around the argument
    translator: dict[str, Any]  # written in the message

    @property
    def options(self) -> dict[str, Any]:
        return self.developer | self.translator

    @property
    def program(self) -> Program:
        function = "DATETIME" if isinstance(self.value, date) else "NUMBER"
        call = FunctionReference(function, CallArguments((X,), programs.named_arguments(self.translator)))
        return program_of(Message("m", pattern(call)), locale=self.locale)

    @property
    def request(self) -> Request:
        wrap = fluent_date if isinstance(self.value, date) else fluent_number
        return Request("m", {"x": wrap(self.value, **self.developer) if self.developer else self.value})


class Number(_Asked):
    def expected(self) -> str:
        options, locale = self.options, load(self.locale)
        formats: Any = {
            "decimal": locale.decimal_formats[None],
            "percent": locale.percent_formats[None],
            "currency": locale.currency_formats["standard"],
        }
        usual = formats[options.get("style", "decimal")]
        spec = _DIGITS.sub(self._digits(), usual.pattern)
        if options.get("currencyDisplay") == "code":
            spec = spec.replace("\xa4", "\xa4\xa4")
        spelled = numbers.parse_pattern(spec)
        spelled.grouping = usual.grouping if options.get("useGrouping", True) else _UNGROUPED
        text: str = spelled.apply(self.value, locale, currency=options.get("currency"), currency_digits=False)
        return text

    def known_bug(self, text: str) -> str | None:
        """The bug whose trigger these options hold, if it accounts for just this text."""
        options, (_, most) = self.options, self._default_places()
        if "minimumSignificantDigits" in options and "maximumSignificantDigits" not in options:
            bug = "minimumSignificantDigits is also the maximum"
            read = self._with(maximumSignificantDigits=options["minimumSignificantDigits"])
        elif options.get("style") == "currency":
            bug = "a currency ignores the fraction digits"
            read = self._with(minimumFractionDigits=most, maximumFractionDigits=most)
        elif options.get("minimumFractionDigits", 0) > most and "maximumFractionDigits" not in options:
            bug = MAXIMUM_IS_NOT_RAISED
            rounded = replace(self, value=round(Decimal(str(self.value)), most))
            read = rounded if most else self._with(minimumFractionDigits=0)
        else:
            return None
        return bug if read.expected() == text else None

    def _with(self, **options: int) -> "Number":
        return replace(self, translator=self.translator | options)

    def _default_places(self) -> tuple[int, int]:
        if self.options.get("style") == "currency":
            return (places := numbers.get_currency_precision(self.options["currency"])), places
        return 0, 0 if self.options.get("style") == "percent" else 3

    def _digits(self) -> str:
        options = self.options
        if options.keys() & {"minimumSignificantDigits", "maximumSignificantDigits"}:
            least = options.get("minimumSignificantDigits", 1)
            return str("@" * least).ljust(options.get("maximumSignificantDigits", 21), "#")
        usual_least, usual_most = self._default_places()
        least = options.get(
            "minimumFractionDigits", min(usual_least, options.get("maximumFractionDigits", 20))
        )
        fraction = str("0" * least).ljust(options.get("maximumFractionDigits", usual_most), "#")
        return f"{'0' * options.get('minimumIntegerDigits', 1)}.{fraction}".rstrip(".")


class Moment(_Asked):
    def expected(self) -> str:
        value, options, locale = self.value, self.options, load(self.locale)
        if "timeZone" in options:
            value = value.replace(tzinfo=value.tzinfo or UTC).astimezone(
                dates.get_timezone(options["timeZone"])
            )
        day = dates.format_date(value, options.get("dateStyle", "medium"), locale)
        if "timeStyle" not in options:
            return day
        time = dates.format_time(value, options["timeStyle"], locale=locale)
        if "dateStyle" not in options:
            return time
        return str(dates.get_datetime_format(options["dateStyle"], locale)).replace("'", "").format(time, day)

    def known_bug(self, text: str) -> None:
        return None


def number(draws: Draws) -> Number:
    value = decimals.decimal(draws, 7, 6)
    developer: dict[str, Any] = {}
    if style := draws.choice(("", "percent", "currency", "decimal")):
        developer["style"] = style
    if style == "currency":
        developer |= {"currency": currency_code(draws), "currencyDisplay": draws.choice(("symbol", "code"))}
    low, span = draws.integer(0, 5), draws.integer(0, 2)
    choices = {
        "minimumFractionDigits": (low, low // 2),
        "maximumFractionDigits": (low + span, low + 2),
        "useGrouping": (0, 1),
        "minimumIntegerDigits": (low + 1, span + 1),
    }
    if draws.one_in(4):
        choices["minimumSignificantDigits"] = low + 1, 1
        choices["maximumSignificantDigits"] = low + span + 1, low + 3
    shared, translator = _shared_out(draws, choices)
    kind: Any = draws.choice((Decimal, int, float))
    return Number(kind(value), draws.choice(locales.VARIED_LOCALES), developer | shared, translator)


def moment(draws: Draws) -> Moment:
    value: date = moments.moment(draws, 1971, 2036, zone=moments.time_zone(draws))
    choices = {name: (draws.choice(_STYLES), draws.choice(_STYLES)) for name in ("dateStyle", "timeStyle")}
    if isinstance(value, datetime) and draws.one_in(4):
        value = value.date()
        del choices["timeStyle"]
    developer, translator = _shared_out(draws, choices)
    if "timeStyle" in choices and draws.boolean():
        developer["timeZone"] = draws.choice(moments.ZONES)
    return Moment(value, draws.choice(locales.VARIED_LOCALES), developer, translator)


def _shared_out(draws: Draws, choices: dict[str, tuple[Any, Any]]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each option is given by the developer, the translator, both or neither."""
    givers = {name: draws.choice((0, 1, 2, 3, 0, 0)) for name in choices}
    developer = {name: pair[0] for name, pair in choices.items() if givers[name] & 1}
    return developer, {name: pair[1] for name, pair in choices.items() if givers[name] & 2}
