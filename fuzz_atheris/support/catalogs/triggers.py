"""What sets off known bugs in a catalogue, so that entries can be tried with and without it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from fuzz_atheris.support.catalogs.entries import Entry


def _without_empty_context(entry: Entry) -> Entry:
    return replace(entry, context="none") if entry.context == "" else entry


def without_in_file_names(unwanted: str, entry: Entry) -> Entry:
    return replace(
        entry, locations=frozenset((re.sub(unwanted, "_", name), line) for name, line in entry.locations)
    )


def stages(given: list[Entry], charset: str) -> list[tuple[str | None, list[Entry]]]:
    """The entries without any trigger; then with each put back, after its name."""
    spaced = "a spaced file name" + ("" if charset == "utf-8" else " in a legacy charset")
    triggers: dict[str, Callable[[Entry], Entry]] = {
        spaced: partial(without_in_file_names, " "),
        "a tab in a file name": partial(without_in_file_names, "\t"),
        "an empty context": _without_empty_context,
        "a file name with two dashes": partial(without_in_file_names, "--"),
    }

    def without(names: Iterable[str]) -> list[Entry]:
        result = given
        for name in names:
            result = list(map(triggers[name], result))
        return list({each.key: each for each in result}.values())

    plain = without(triggers)
    armed = [(name, without(other for other in triggers if other != name)) for name in triggers]
    return [(None, plain), *[(name, some) for name, some in armed if some != plain]]
