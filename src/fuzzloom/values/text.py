"""Text that tends to break text handling."""

import string

from fuzzloom.values.reader import Reader

# What `str.splitlines` takes for the end of a line; most formats mean only the first two.
LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
SPACES = " \t\xa0\u1680\u2003\u2007\u2009\u202f\u205f\u3000"
INVISIBLE = "\x00\x01\x1b\x7f\xad\u061c\u200b\u200c\u200d\u200e\u200f\u202e\u2060\u2068\u2069\ufeff"
# `isdigit`, `isdecimal` and `int` disagree about these.
ODD_DIGITS = "\u0660\u0669\u06f5\u0967\uff10\uff19\xb2\xbd\u2460\u2167\U0001d7d8"
# Changing case or normalising changes their length, or makes them ASCII.
SHAPE_SHIFTERS = "\xdf\u0130\u0131\u017f\u212a\u01c5\ufb01\u0301\xe9\uff21\u03c2"
# Where an encoding changes its width, and the code points beside the surrogates.
PLANE_EDGES = "\x80\xff\u0100\u07ff\u0800\ud7ff\ue000\ufffd\uffff\U00010000\U0001f600\U0010ffff"

_PLAIN = string.ascii_lowercase + string.ascii_uppercase + string.digits
_HOSTILE = (string.punctuation, LINE_BREAKS, SPACES, INVISIBLE, ODD_DIGITS, SHAPE_SHIFTERS, PLANE_EDGES)
_SURROGATES = range(0xD800, 0xE000)


def hostile_character(draws: Reader) -> str:
    return draws.choice(draws.choice(_HOSTILE))


def odd_blanks(draws: Reader) -> str:
    """A few characters that `str.strip` would take away, some of them ordinary."""
    kinds = (LINE_BREAKS, SPACES, " \t\r\n")
    return "".join([draws.choice(draws.choice(kinds)) for _ in range(draws.integer(1, 3))])


def character(draws: Reader, special: str = "") -> str:
    """Any Unicode scalar value: about half plain, the rest from `special` (a format's syntax) or hostile."""
    kind = draws.integer(0, 255)
    if kind < 2 * len(_PLAIN):
        return _PLAIN[kind % len(_PLAIN)]
    if kind < 184:
        return draws.choice(special or string.punctuation)
    if kind < 248:
        return hostile_character(draws)
    code = draws.integer(0, 0x10FFFF if kind % 2 else 0xFFFF)
    return "\ufffd" if code in _SURROGATES else chr(code)


def text(draws: Reader, max_length: int, special: str = "", *, min_length: int = 0) -> str:
    return "".join([character(draws, special) for _ in range(draws.integer(min_length, max_length))])


def word(draws: Reader, max_length: int, alphabet: str = string.ascii_lowercase) -> str:
    """At least one character of `alphabet`."""
    return "".join([draws.choice(alphabet) for _ in range(draws.integer(1, max_length))])
