"""What sets off known bugs in a catalogue, so that entries can be tried with and without it."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fuzz_atheris.support.catalogs.entries import Entry
from fuzz_common import Triggers


def _without_empty_context(given: list[Entry]) -> list[Entry]:
    named = [replace(each, context="none") if each.context == "" else each for each in given]
    return list({each.key: each for each in named}.values())


def without_in_file_names(unwanted: str, given: list[Entry]) -> list[Entry]:
    return [
        replace(each, locations=frozenset((re.sub(unwanted, "_", name), at) for name, at in each.locations))
        for each in given
    ]


def stages(given: list[Entry], charset: str) -> list[tuple[str | None, list[Entry]]]:
    spaced = "a spaced file name" + ("" if charset == "utf-8" else " in a legacy charset")
    removers: dict[str, Callable[[list[Entry]], list[Entry]]] = {
        spaced: partial(without_in_file_names, " "),
        "a tab in a file name": partial(without_in_file_names, "\t"),
        "an empty context": _without_empty_context,
        "a file name with two dashes": partial(without_in_file_names, "--"),
    }
    return Triggers(removers).stages(given)
