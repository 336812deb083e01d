"""Which of the project's fuzzers a campaign runs: `--exclude` and `--shard`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import short_name
from fuzzloom.project.discovery import harness_paths

T = TypeVar("T")


def without(harnesses: list[Path], excluded: Sequence[str]) -> list[Path]:
    """A name that fits no fuzzer is an error, since it is likely a typing mistake."""
    left_out: set[Path] = set()
    for name in excluded:
        matches = [
            path
            for path in harnesses
            if any(fnmatchcase(each, name) for each in (short_name(path), path.stem, path.name))
        ]
        try:
            left_out.update(matches or harness_paths([name]))
        except FuzzloomError as error:
            raise FuzzloomError(f"cannot exclude: {error}") from None
    if left_out.issuperset(harnesses):
        raise FuzzloomError(f"excluding {', '.join(excluded)} leaves no fuzzer to run")
    return [path for path in harnesses if path not in left_out]


def shard(items: list[T], index: int, count: int) -> list[T]:
    """Every machine sorts alike, so the shards cover each item once. `index` counts from 1."""
    return items[index - 1 :: count]
