"""Arguments that several commands take."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from fuzzloom.campaign.settings import seconds_in
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.sanitizer import RUNTIMES, VARIABLE


def duration(text: str) -> float:
    try:
        return seconds_in(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_limits(parser: ArgumentParser) -> None:
    """A finding's own limits can be a stranger's, so only the user can raise these."""
    add = parser.add_argument
    add("--timeout", type=duration, metavar="TIME", help="for one input (default: 10s; 50s for a command)")
    add(
        "--rss-limit-mb", type=positive, default=Limits.growth_mb, metavar="MB", help="(default: %(default)s)"
    )


def limits_in(args: Namespace, seconds: float = Limits.seconds) -> Limits:
    return Limits(args.timeout or seconds, args.rss_limit_mb)


def add_fuzzers(parser: ArgumentParser) -> None:
    parser.add_argument(
        "fuzzers", nargs="*", metavar="NAME|PATH", help="default: this project's harnesses, else the suite"
    )


def add_sanitizer(parser: ArgumentParser, purpose: str) -> None:
    def choose(name: str) -> str:
        os.environ[VARIABLE] = name  # each process that loads a harness follows it
        return name

    parser.add_argument("--sanitizer", type=choose, choices=RUNTIMES, help=purpose)


def exit_codes(text: str) -> list[int]:
    codes = text.split(",")
    if not all(code.isdecimal() and int(code) < 256 for code in codes):
        raise ArgumentTypeError(f"{text!r} is not an exit code from 0 to 255, or several with commas")
    return [int(code) for code in codes]


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)
