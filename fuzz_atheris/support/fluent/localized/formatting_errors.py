"""What ftllexengine's built-in functions do with arguments that may be beyond Babel."""

from collections.abc import Callable
from typing import NamedTuple

from ftllexengine.diagnostics import ErrorCategory, FrozenFluentError

from fuzz_common import Case, attempt


class Fallback(NamedTuple):
    """What an error should carry."""

    function: str
    text: str


def check_like_babel(
    case: Case, call: Callable[[], object], babel: Callable[[], str], fallback: Fallback, **evidence: object
) -> None:
    """Babel's text; or, where Babel gives up, a formatting error."""
    expected, got = attempt(babel, Exception), attempt(call, FrozenFluentError)
    case.share("refused", isinstance(got, Exception))
    if isinstance(expected, Exception):
        check_formatting_error(case, got, fallback, **evidence)
    else:
        case.check(
            str(got) == expected, "the text is Babel's", expected=expected, actual=str(got), **evidence
        )


def is_formatting_error(got: object, fallback: Fallback) -> bool:
    return (
        isinstance(got, FrozenFluentError)
        and got.category is ErrorCategory.FORMATTING
        and got.fallback_value == fallback.text
        and f"{fallback.function}()" in str(got)
        and got.parse_type == fallback.function.lower()
    )


def check_formatting_error(case: Case, got: object, fallback: Fallback, **evidence: object) -> None:
    case.check(
        is_formatting_error(got, fallback),
        "what cannot be formatted raises a formatting error with a fallback",
        got=got,
        fallback=fallback,
        **evidence,
    )
