"""A run's result: what it printed, without what differs between runs of a healthy program."""

import os
import re
import tempfile
from functools import cache

from fuzzloom.blackbox.outcome import Outcome

# None can backtrack far, since the text is hostile.
_NOISE = (
    rb"\btmp\.?\w{6,10}\b",  # names from mktemp and tempfile
    rb"\b\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:[.,]\d{1,9})?)?",
    rb"\b\d{1,2}:\d\d:\d\d(?:[.,]\d{1,9})?",
    rb" {0,12}\b(?:\d{1,4}m)?\d[\d.]{0,24}(?:e-\d\d?)? ?"
    rb"(?:[num]?s|\xc2\xb5s|[num]?secs?|(?:milli)?seconds?)\b",
    rb"\b(?i:time|timestamp|elapsed|took|duration|pid)[\"']?[ :=]{1,12}\d[\d.]{0,24}(?:e-\d\d?)?",
    rb"==\d{1,8}==|\[\d{1,8}\]:|: {1,8}\d{1,8} (?:Segm|Abort|Kill)",  # process ids: sanitizers, syslog, bash
    rb"={3,}",  # pytest's rules, which fill up the line around a duration
    rb"\b0x[0-9a-fA-F]{9,16}\b|\.\.\.x?[0-9a-f]{1,16}>",  # an address, whole or cut short
)


@cache
def _usual() -> re.Pattern[bytes]:
    folders = b"|".join(re.escape(os.fsencode(name)) for name in (tempfile.gettempdir(), "/tmp"))
    return re.compile(b"|".join((rb"(?:%s)/[^\s:'\"]*" % folders, *_NOISE)))


def without_ignored(output: bytes, ignore: tuple[str, ...]) -> bytes:
    for pattern in ignore:
        output = re.sub(pattern.encode(), b" _", output, flags=re.MULTILINE)
    return output


def denoised(output: bytes, ignore: tuple[str, ...]) -> bytes:
    return _usual().sub(b" _", without_ignored(output, ignore))


def result_of(outcome: Outcome, ignore: tuple[str, ...]) -> bytes:
    """The symbol whose entropy is measured: standard output, else standard error, and the exit code."""
    printed = denoised(outcome.stdout or outcome.stderr, ignore)
    return b"[exit %d]\n%s" % (outcome.code, printed) if outcome.code else printed
