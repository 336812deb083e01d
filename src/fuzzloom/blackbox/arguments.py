"""What argparse cannot parse by itself."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence


def take_command_after_dashes(parser: ArgumentParser, *, verbatim: str | None = None) -> None:
    """Put all that follows `--` in `args.command`; argparse would mix it with the positionals.

    The option `verbatim` takes the next word as its value, even one that starts with a dash.
    """
    parse = parser.parse_known_args

    def parse_own_part(args: Sequence[str], namespace: Namespace | None) -> tuple[Namespace, list[str]]:
        own, words = [], iter(args)
        for word in words:
            if word == "--":
                break
            own.append(f"{word}={next(words, '')}" if word == verbatim else word)
        parsed, unknown = parse(own, namespace or Namespace())
        parsed.command = list(words)
        return parsed, unknown

    parser.parse_known_args = parse_own_part  # type: ignore[method-assign, assignment]


def exit_codes(text: str) -> list[int]:
    codes = text.split(",")
    if not all(code.isdecimal() and int(code) < 256 for code in codes):
        raise ArgumentTypeError(f"{text!r} is not an exit code from 0 to 255, or several with commas")
    return [int(code) for code in codes]


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)
