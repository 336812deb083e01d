"""Finding what a flag names."""

import importlib
from collections.abc import Mapping
from typing import Any, TypeVar

from fuzzloom.errors import FuzzloomError, MissingLibraryError

T = TypeVar("T")


def look_up(kind: str, name: str, table: Mapping[str, T]) -> T:
    if name not in table:
        raise FuzzloomError(f"there is no {kind} {name!r}. The {kind}s are: {', '.join(table)}")
    return table[name]


def library(module: str, extra: str = "suite") -> Any:
    """Import a library that only some executors and mutators need."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingLibraryError(
            f"this needs {module} ({error}). Install it with: pip install 'fuzzloom[{extra}]'"
        ) from None
