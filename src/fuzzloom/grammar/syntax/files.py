"""Reading a spec's files, and finding the ones that it includes."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fuzzloom.grammar.errors import GrammarError, Place
from fuzzloom.grammar.limits import MAX_SPEC_BYTES
from fuzzloom.terminal import one_line

_MAX_NAME = 4096


class SpecFile(NamedTuple):
    path: Path
    boundary: Path | None  # the folder that what it includes from beside it must not leave
    in_library: bool = False


def main_file(path: Path, confined: bool) -> SpecFile:
    return SpecFile(path, _real(path.parent) if confined else None)


def read_file(path: Path, place: Place | str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SPEC_BYTES + 1)
        check_size(len(data), place)
        return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8")
    except OSError as error:
        raise GrammarError(place, f"cannot read the spec: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        column = error.start - data.rfind(b"\n", 0, error.start)
        raise GrammarError(
            Place(str(path), line, column), "this is not UTF-8; save the spec as UTF-8"
        ) from None


def check_size(size: int, place: Place | str) -> None:
    if size > MAX_SPEC_BYTES:
        raise GrammarError(
            place, f"a spec, with all that it includes, holds at most {MAX_SPEC_BYTES:,} bytes"
        )


def library_folders() -> list[Path]:
    """Where Fandango's users keep the specs that they share among projects, in the order of searching."""
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises if there is none)
    variable = os.environ.get
    data_home = variable("XDG_DATA_HOME") or f"{home}/.local/share"
    data_folders = (variable("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    mac = sys.platform == "darwin"
    standard = [
        *[Path(home, "Library/Fandango")] * mac,
        Path(data_home, "fandango"),
        *[Path("/Library/Fandango")] * mac,
        *(Path(folder, "fandango") for folder in data_folders),
    ]
    chosen = [Path(folder) for folder in variable("FANDANGO_PATH", "").split(":") if folder]
    return chosen + [folder for folder in standard if folder.is_absolute()]


def find_include(name: str, including: list[SpecFile], place: Place) -> SpecFile:
    """`including` leads from the main spec to this one. No error tells whether a forbidden file exists."""
    if not including:
        raise GrammarError(place, f"cannot find {one_line(repr(name))}: use Grammar.load to include a file")
    confined = including[0].boundary is not None
    candidates = [file._replace(path=file.path.parent / name) for file in reversed(including)]
    candidates += [
        SpecFile(each / name, _real(each) if confined else None, True) for each in library_folders()
    ]
    problems = []
    for candidate in candidates if len(name) <= _MAX_NAME else ():
        path, boundary, in_library = candidate
        with suppress(OSError, ValueError):
            if boundary and not _real(path).is_relative_to(boundary):
                problems.append(
                    "leads out of the spec's folder: move the file into it, or use --allow-python"
                )
            elif boundary and in_library and _real(path).suffix != ".fan":
                continue  # FANDANGO_PATH may name a folder that holds other things too
            elif path.is_file():
                return candidate
            elif path.exists():  # reading a FIFO or a device may never end
                problems.append("is not a regular file")
    shown = one_line(repr(name))
    missing = f"cannot find {shown} beside the spec, in FANDANGO_PATH or in Fandango's data folders"
    raise GrammarError(place, f"{shown} {problems[0]}" if problems else missing)


def _real(path: Path) -> Path:
    """Before Python 3.13, `Path.resolve` raises on a loop of links."""
    return Path(os.path.realpath(path))
