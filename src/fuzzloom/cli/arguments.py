"""Types of arguments that several commands take."""

import re
from argparse import ArgumentTypeError

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def duration(text: str) -> float:
    """Seconds, from 90, 90s, 10m, 1.5h or 1h30m."""
    part = r"(\d+(?:\.\d+)?)([smhd]|$)"
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(part, text))
    if not re.fullmatch(f"(?:{part})+", text) or seconds <= 0:
        raise ArgumentTypeError(f"{text!r} is not a length of time, such as 90s, 10m or 1h30m")
    return seconds


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)
