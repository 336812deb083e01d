"""What a rule is given, and what it answers."""

import os
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple, TypeAlias

WRITE, PROCESS, SIGNAL = "write a file", "start a process", "send a signal"
NETWORK, TERMINAL, RUN = "use the network", "read the terminal", "run code"

_FOLDER = os.path.dirname(sys._getframe().f_code.co_filename) + os.sep  # noqa: PTH120


class Blocked(NamedTuple):
    """A call that did not happen."""

    action: str  # what it would have done
    detail: str
    sink: str = ""  # what fuzzed text reached, if it did
    caller: tuple[CodeType, int] | None = None  # the innermost code outside the standard library


Rule: TypeAlias = Callable[[tuple[Any, ...], FrameType], Blocked | None]


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    name = str(frame.f_globals.get("__name__", ""))
    return name.replace("_frozen_importlib", "importlib._bootstrap")


def caller_of(frame: FrameType) -> FrameType:
    for each in stack(frame):
        file = each.f_code.co_filename
        if (
            not file.startswith((_FOLDER, "<"))
            and module_of(each).partition(".")[0] not in sys.stdlib_module_names
        ):
            return each
    return frame


def is_importing(frame: FrameType) -> bool:
    return any(module_of(each).startswith("importlib._bootstrap") for each in stack(frame))


def text_of(path: Any) -> str:
    return os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else ""
