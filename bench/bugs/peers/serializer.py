from functools import partial

from bench.bugs.peers.arguments import document
from bench.bugs.peers.entries import Entry
from fuzz_atheris.support.fluent.checks.libraries import LIBRARIES, Library
from fuzz_atheris.support.fluent.checks.writing import check_round_trips, check_serializers
from fuzz_atheris.support.fluent.syntax.tree import Message, Resource


def round_trip(library: Library, source: str) -> None:
    library.serialize(library.parse(source))


def message(text: str) -> Resource:
    return (Message("a", (text or "a",)),)


def write_message(library: Library, text: str) -> None:
    library.serialize(library.from_tree(message(text)))


ENTRIES = [
    Entry([document("parser/*.ftl")], check_round_trips, [partial(round_trip, each) for each in LIBRARIES]),
    Entry(
        [document()],
        lambda case, text: check_serializers(case, message(text)),
        [partial(write_message, each) for each in LIBRARIES],
    ),
]
