"""Values to pass to a message, and functions for it to call."""

from collections import OrderedDict, UserList, deque
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, timezone
from decimal import Decimal
from types import MappingProxyType
from typing import Any, NoReturn, TypeAlias

from ftllexengine import FluentNumber

from fuzz_atheris.support.fluent.syntax.builders import PLURAL_CATEGORIES, SYNTAX_CHARACTERS
from fuzz_common import Draws
from fuzzloom.values import decimals, moments, text

Arguments: TypeAlias = Mapping[str, Any]

# Variant keys. Strings are often drawn from the same list, so that they select something.
WORDS = ("x", *PLURAL_CATEGORIES, "X", "y", "true", "false", "None", "NaN")


def simple_value(draws: Draws) -> str | int:
    """What every Fluent implementation prints and selects by in the same way."""
    match draws.integer(0, 3):
        case 0:
            return draws.choice(WORDS)
        case 1:
            return draws.integer(0, 3)
        case 2:
            return draws.integer(0, 255)
    return text.text(draws, 6, SYNTAX_CHARACTERS)


def value(draws: Draws) -> Any:
    """Any value that a bundle is documented to take."""
    match draws.integer(0, 15):
        case 8:
            return draws.integer_near(-(10**15), 10**15)
        case 9:
            return Decimal(draws.integer(0, 3)).quantize(Decimal(10) ** -draws.integer(0, 2))
        case 10:
            return decimals.decimal(draws, 5, 5)
        case 11:
            return draws.choice((None, True, False, ""))
        case 12:
            return moments.calendar_date(draws)
        case 13:
            return moments.moment(draws, 1900, 2100, zone=moments.time_zone(draws))
        case 14:
            number = decimals.decimal(draws, 1, 2) if draws.boolean() else draws.integer(0, 3)
            return FluentNumber(number, str(simple_value(draws)), draws.choice((None, 0, 1, 2)))
        case 15:
            return container(draws, 0)
    return simple_value(draws)


def hostile_value(draws: Draws) -> Any:
    """A value at the edge of what a bundle takes, or past it."""
    match draws.integer(0, 8):
        case 0 | 1:
            return decimals.non_finite(draws)
        case 2:
            return draws.choice((1.0, float("inf"), float("nan"), -0.0, 0.5))
        case 3:
            return 10 ** draws.integer_near(0, 5000, 19, 28, 4300)
        case 4:
            return decimals.scientific_decimal(draws, 400)
        case 5:
            return FluentNumber(decimals.decimal(draws, 32, 2), "n", draws.integer(0, 32))
        case 6:
            return draws.choice(WORDS) + chr(draws.integer(0xD800, 0xDFFF))
        case 7:
            return container(draws, 2)
    return draws.choice((None, b"x", 1j, range(2), ...))


_SEQUENCES: tuple[Callable[[Any], Any], ...] = (list, tuple, deque, UserList)
_MAPPINGS: tuple[Callable[[Any], Any], ...] = (dict, OrderedDict, MappingProxyType)


def container(draws: Draws, depth: int) -> Any:
    """A sequence, mapping or set, with up to `depth` more inside one another."""
    kind, count = draws.integer(0, 4), draws.choice((1, 2, 0, 3))
    if kind == 4:
        return draws.choice((set, frozenset))([draws.integer(0, 7) for _ in range(count)])
    items = [
        container(draws, depth - 1) if depth and draws.boolean() else simple_value(draws)
        for _ in range(count)
    ]
    if kind % 2:
        return draws.choice(_MAPPINGS)({draws.choice(WORDS): item for item in items})
    return draws.choice(_SEQUENCES)(items)


class Ordinal(int):
    """An int that prints in its own way, as the members of an `(int, Enum)` do."""

    def __str__(self) -> str:
        return f"#{Decimal(self)}"


def look_alike(draws: Draws, original: Any) -> Any:
    """A value that equals `original`, hashes or prints like it, or differs from it in one detail."""
    options: list[Any]
    match original:
        case str():
            options = [original.swapcase(), original + " ", original + "\0", original[:-1], [original], None]
        case None:
            options = ["", "None", 0, False, (), []]
        case int() if abs(original) < 2**64:
            number = int(original)
            options = [bool(number), Decimal(number), Decimal(f"{number}.0"), str(number), number, -number]
            options += number + 2**61 - 1, number + 2**64, float(number), Ordinal(number), ("__int__", number)
            options.append(FluentNumber(number, str(number)))
        case Decimal() if original.is_finite():
            options = [original.normalize(), original * Decimal("1.0"), int(original), original.copy_negate()]
            options += str(original), original.next_plus()
        case Decimal():
            options = [decimals.non_finite(draws), str(original)]
        case datetime():
            options = [original.date(), original.replace(microsecond=1), original.replace(tzinfo=None)]
            if (offset := original.utcoffset()) is not None:
                options += original.astimezone(UTC), original.replace(tzinfo=timezone(offset, "local"))
        case date():
            options = [datetime(original.year, original.month, original.day), original.isoformat()]
            options.append(original.replace(day=1))
        case FluentNumber(amount, shown, precision):
            options = [FluentNumber(amount, shown + "0", precision), amount, shown]
            options += [FluentNumber(other, shown, precision) for other in (amount + 1, Decimal(amount))]
            options.append(FluentNumber(amount, shown, (precision or 0) + 1))
        case Mapping():
            pairs = list(original.items())
            options = [{key: look_alike(draws, item) for key, item in pairs}, dict(reversed(pairs)), pairs]
            options += [kind(dict(pairs)) for kind in _MAPPINGS]
            options.append({key + "x": item for key, item in pairs})
        case set() | frozenset():
            options = [set(original), frozenset(original), {bool(item) for item in original}, [*original]]
        case Sequence():
            items = list(original)
            options = [[look_alike(draws, item) for item in items], items[::-1], [items], items[:-1]]
            options += [kind(items) for kind in _SEQUENCES]
        case _:
            options = [original]
    return draws.choice(options)


def describe(item: object) -> str:
    """Text that is the same for a value and for fluent.runtime's subclass of it."""
    match item:
        case str():
            return item
        case bool() | None | FluentNumber():
            return repr(item)
        case int() | Decimal():
            return str(Decimal(item))
        case float():
            return repr(float(item))
        case date():
            return item.isoformat()
        case Mapping():
            return "<" + ",".join([f"{key}:{describe(item[key])}" for key in sorted(item)]) + ">"
        case Sequence():
            return "(" + ",".join(map(describe, item)) + ")"
    return "?"


def echo(item: object, /) -> object:
    return item


def show(*positional: object, **named: object) -> str:
    return describe(positional) + describe(named)


def fail(*positional: object, **named: object) -> NoReturn:
    """ftllexengine tells a rejected argument from any other exception."""
    raise ValueError("rejected") if positional else KeyError("broken")


FUNCTIONS: dict[str, Callable[..., Any]] = {"ECHO": echo, "SHOW": show, "FAIL": fail}
