"""Ways to write a moment, as templates for `strftime`."""

import re
from datetime import datetime, timedelta
from typing import Any

from fuzz_common import Draws

_DAY_FIRST, _YEAR_FIRST = {"dayfirst": True}, {"yearfirst": True}
_PLAIN = "%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%Y%m%d|%m/%d/%Y|%m-%d-%y|%m/%d|%Y-%m|%m/%Y|%B %d, %Y|%a, %d %b %Y|%b %d|"
_PLAIN += "%A %b. %dth %Y|%d-%b-%Y|%b-%d-%y|%d%b%Y|%d %b %y|%Y %b %d|%Y.%b.%d|%B %Y|%B of %Y"
# Each with the options that leave it one reading.
DATES: dict[str, dict[str, Any]] = {
    **{each: {} for each in _PLAIN.split("|")},
    **dict.fromkeys(("%d.%m.%Y", "%d/%m/%y", "%d/%m"), _DAY_FIRST),
    **dict.fromkeys(("%y-%m-%d", "%y%m%d", "%y %b %d"), _YEAR_FIRST),
    "%Y-%d-%m": _DAY_FIRST | _YEAR_FIRST,
}
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S,%f", "%I:%M %p", "%I:%M:%S%p", "%I %p", "%I%p")
TIMES = ("", *_CLOCKS, "%Hh%Mm%Ss", "%Hh%M", "%Hh", "%H%M%S.%f")
ISO_DATES = ("%Y-%m-%d", "%Y%m%d", "%G-W%V-%u", "%GW%V%u", "%Y-%j", "%Y%j")
ISO_TIMES = ("%H", "%H:%M", "%H%M", "%H:%M:%S", "%H%M%S", "%H:%M:%S.%f", "%H%M%S,%f", "%H:%M:%S.%f999")
_FIELDS = {"year": "YyG", "month": "mbBVj", "day": "duj", "hour": "HI", "minute": "M", "second": "S"}


def written(moment: datetime, template: str) -> str:
    """Years have four digits, which `strftime` does not promise."""
    years = template.replace("%Y", f"{moment.year:04}").replace("%G", f"{moment.isocalendar().year:04}")
    return moment.strftime(years)


def fields(moment: datetime, template: str) -> dict[str, Any]:
    """Those that the template gives. Seconds with no fraction have a fraction of zero."""
    given = {
        name: getattr(moment, name) for name, codes in _FIELDS.items() if re.search(f"%[{codes}]", template)
    }
    return given | ({"microsecond": moment.microsecond * ("%f" in template)} if "second" in given else {})


def offset(draws: Draws) -> tuple[str, timedelta | None]:
    sign, hours, minutes = draws.choice("+-"), draws.integer(0, 23), draws.integer(0, 59)
    form = draws.choice(("", "Z", "{0}{1:02}", "{0}{1:02}{2:02}", "{0}{1:02}:{2:02}"))
    span = timedelta(hours=hours * ("{1" in form), minutes=minutes * ("{2" in form))
    return form.format(sign, hours, minutes), (-span if sign == "-" else span) if form else None
