"""Messages with %-placeholders, judged by Python's own % operator."""

from typing import Any, NamedTuple

from fuzz_common import Draws, raises

SHAPES = ("singular", "first form", "last form", "only form")
_TWINS = {"d": "i", "f": "g"}
_SAMPLES = {"s": "text", "d": 1, "f": 1.5}


class Placeholder(NamedTuple):
    name: str
    modifiers: str
    kind: str


def placeholders(draws: Draws, named: bool, least: int = 0) -> list[Placeholder]:
    modifiers = ("", "5", "-5", "05", ".2", "+", *(() if named else ("*", ".*")))
    names = draws.shuffled(("a", "b", "n_1"))[: draws.integer(least, 3)]
    return [Placeholder(name * named, draws.choice(modifiers), draws.choice("sdf")) for name in names]


def altered(draws: Draws, some: list[Placeholder]) -> list[Placeholder]:
    """The same placeholders, reversed, one short, with equivalent conversions, or any others."""
    twins = [each._replace(kind=_TWINS.get(each.kind, each.kind)) for each in some]
    return draws.choice((some, some[::-1], some[1:], twins, placeholders(draws, draws.boolean())))


def equivalent(one: list[Placeholder], other: list[Placeholder]) -> bool:
    """Whether they take the same arguments in the same way. Named ones may come in any order."""

    def plain(some: list[Placeholder]) -> list[Placeholder]:
        return sorted(
            (each._replace(kind=_TWINS.get(each.kind, each.kind)) for each in some),
            key=lambda each: each.name,
        )

    return plain(one) == plain(other)


def spell(draws: Draws, some: list[Placeholder]) -> str:
    between = draws.choice((" ", " and ", "%% ", ""))
    return "x" + between.join(f"%{f'({name})' if name else ''}{how}{kind}" for name, how, kind in some)


def arguments(some: list[Placeholder]) -> Any:
    if some and some[0].name:
        return {each.name: _SAMPLES[each.kind] for each in some}
    return tuple(value for each in some for value in [1] * each.modifiers.count("*") + [_SAMPLES[each.kind]])


def breaks(translation: str, source: list[Placeholder]) -> bool:
    """Whether a program that formats the source would crash on the translation."""
    return raises(lambda: translation % arguments(source), TypeError, KeyError, ValueError)


def message(shape: str, msgid: str, msgstr: str) -> tuple[Any, Any]:
    """The id and the string of a message that has the translation in that place."""
    if shape == "singular":
        return msgid, msgstr
    strings = {"first form": (msgstr, msgid), "last form": (msgid, msgid, msgstr), "only form": (msgstr,)}
    return ("one" if shape == "only form" else msgid, msgid), strings[shape]
