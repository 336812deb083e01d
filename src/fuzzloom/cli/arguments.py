"""Arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError

from fuzzloom.campaign.settings import seconds_in


def duration(text: str) -> float:
    try:
        return seconds_in(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_fuzzers(parser: ArgumentParser) -> None:
    parser.add_argument(
        "fuzzers", nargs="*", metavar="NAME|PATH", help="default: this project's harnesses, else the suite"
    )
