"""Telling that fuzzed text has escaped from data into a command, code, a pickle or a path.

The mutator puts a probe into the input. Each probe holds the canary in a form that is harmless text where
the target quotes it, and has a meaning of its own where the target does not.
"""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice, product
from types import CodeType

CANARY = "fuzzloom0"
_CALL = f"{CANARY}(7)"
_CLIMB = "../" * 12 + CANARY

PROBES = (
    *(f"{quote};{CANARY};{quote}" for quote in ("", "'", '"')),
    *(_CALL, f"'+{_CALL}+'", f'"+{_CALL}+"'),
    f"c{CANARY}\n{CANARY}\n.",
    _CLIMB,
)

SHELL, CODE, PICKLE, PATH = "a shell", "eval or exec", "an unpickler", "a path above its folder"
_TEXT = re.compile(rb"[ -~]+")
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh"})


def with_probes(payload: bytes) -> Iterator[bytes]:
    """The payload with each probe at the start and at the end of each of its first few texts."""
    for text in islice(_TEXT.finditer(payload), 4):
        for place, probe in product(text.span(), PROBES):
            yield payload[:place] + probe.encode() + payload[place:]


def in_command(command: str) -> bool:
    """Whether a shell would run the canary as a command."""
    words = shlex.shlex(command, posix=True, punctuation_chars=";")
    words.commenters, words.whitespace_split = "", True
    last = ""
    try:
        for word in words:
            if word == CANARY and last == ";":
                return True
            last = word
    except ValueError:  # a quote is never closed
        pass
    return False


def in_arguments(arguments: list[str]) -> bool:
    """The same, for a program that may be a shell."""
    is_shell = len(arguments) > 2 and os.path.basename(arguments[0]) in _SHELLS  # noqa: PTH119
    return is_shell and arguments[1] == "-c" and in_command(arguments[2])


def in_code(source: str, code: CodeType) -> bool:
    """Whether the code would call the canary. In a string literal it is no name."""
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return _CALL in source and (CANARY in code.co_names or any(in_code(source, each) for each in inner))


def in_path(path: str, payload: bytes, caller: CodeType) -> bool:
    """Whether the path climbs out of a folder that the target chose. One that is all fuzzed leaves none."""
    folder, climb, _ = path.partition(_CLIMB)
    if not climb:
        joined = not {"join", "joinpath"}.isdisjoint(caller.co_names)
        return joined and path == f"/{CANARY}" and _CLIMB.encode() in payload  # it was normalised
    top = folder.removeprefix(os.getcwd()).rpartition("/")[0]  # noqa: PTH109
    # Only ASCII is compared, since decoding may have changed the other bytes.
    chosen = top.isascii() and top.isprintable() and top.encode() not in payload
    return chosen and bool(top.strip("./"))
