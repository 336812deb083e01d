"""Requests on either side of what ftllexengine's bundle accepts."""

import re
from typing import Any

from fuzz_atheris.support.fluent.runtime.programs import Request
from fuzz_atheris.support.fluent.syntax.builders import gen_ftl_identifier
from fuzz_common import Draws
from fuzzloom.values import text

TRAILING_NEWLINE = "newline after a name"

_IDENTIFIER = re.compile(r"[a-zA-Z][a-zA-Z0-9_-]{0,255}")
_NOT_TEXT = (1, b"m", ("m",), 0, True)


def doubtful_request(draws: Draws) -> tuple[Request, str | None]:
    """A request for the message `m`, and what is wrong with it, if anything."""
    wrong: Any = draws.choice(_NOT_TEXT)
    match draws.integer(0, 7):
        case 0:
            return Request(draws.choice(("", wrong))), "message id"
        case 1:
            not_a_mapping: Any = draws.choice((wrong, [("x", 1)], "x", []))
            return Request("m", not_a_mapping), "arguments"
        case 2:
            return Request("m", {"x": 1, wrong: 1}), "type of a name"
        case 3:
            return Request("m", None, wrong), "attribute"
        case 4:
            key = draws.choice((wrong, "any text"))
            nested: object = {"x": 1, key: 1}
            for _ in draws.times(0, 3):
                nested = draws.choice(([1, nested], (nested,), {"x": 1, "y": nested}))
            return Request("m", {"x": 1, "y": nested}), "nested key" if key is wrong else None
        case 5:
            name = "n" * draws.integer(255, 257)
        case _:
            name = gen_ftl_identifier(draws)
            position = draws.integer(0, len(name))
            name = name[:position] + text.text(draws, 1, "_-$. \n") + name[position + draws.integer(0, 1) :]
    problem = TRAILING_NEWLINE if _IDENTIFIER.fullmatch(name.removesuffix("\n")) else "name"
    return Request("m", {"x": 1, name: 1}), None if _IDENTIFIER.fullmatch(name) else problem
