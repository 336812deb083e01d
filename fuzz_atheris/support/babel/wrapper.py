"""The methods of `babel.support.Format`, and the functions that they stand for."""

from datetime import tzinfo
from typing import Any

from babel import dates, numbers
from babel.support import Format

from fuzz_atheris.support.babel.calls import Call
from fuzz_atheris.support.cldr import compact, durations
from fuzz_atheris.support.cldr.dates import LENGTHS
from fuzz_atheris.support.cldr.numbers import Style
from fuzz_common import Draws
from fuzzloom.values import moments


def equivalent_calls(draws: Draws, how: Style, zone: tzinfo | None) -> tuple[Call, Call]:
    number, when = compact.number(draws), moments.moment(draws, 1980, 2036)
    length, places = {"format": draws.choice(LENGTHS)}, {"fraction_digits": draws.integer(0, 2)}
    methods: dict[str, tuple[tuple[Any, ...], dict[str, Any]]] = {
        "date": ((when,), length),
        "time": ((when,), length),
        "datetime": ((when,), length),
        "timedelta": ((durations.duration(draws),), durations.options(draws)),
        "decimal": ((number,), {"format": draws.choice((None, "0.0"))}),
        "percent": ((number,), {"format": draws.choice((None, "0.0%"))}),
        "scientific": ((number,), {}),
        "currency": ((number, "EUR"), {}),
        "compact_decimal": ((number,), places | {"format_type": draws.choice(("short", "long"))}),
        "compact_currency": ((number, "EUR"), places),
    }
    name = draws.choice(tuple(methods))
    arguments, options = methods[name]
    method = Call(getattr(Format(tzinfo=zone, **how.where()), name), *arguments, **options)
    if function := getattr(numbers, f"format_{name}", None):
        return method, Call(function, *arguments, **options, **how.where())
    where = {"locale": how.locale} | ({"tzinfo": zone} if name in ("time", "datetime") else {})
    return method, Call(getattr(dates, f"format_{name}"), *arguments, **options, **where)
