"""What a spec's expressions call in place of Python's own operations, so that their cost is bounded.

An expression pays for each value that it makes, or uses inside a loop, by its size. That bounds every
operation that is linear in its arguments. The others pay beforehand, by what they would make.
"""

import builtins
import operator
import re
from collections.abc import Callable, Iterable, Iterator, MappingView, Sized
from functools import partial
from string import Formatter
from typing import Any

from fuzzloom.grammar.limits import MAX_EXPRESSION_BYTES, MAX_INTEGER_BITS, Meter
from fuzzloom.grammar.tree.api import ATTRIBUTES, PREDICATES, UPWARD, WALKING_METHODS, Symbol
from fuzzloom.grammar.tree.node import Node, receiver

_SLOT = 16  # the price of one element of a container
_WORD = 1 << 60
_CONTAINERS: tuple[Any, ...] = (list, tuple, set, frozenset, MappingView)


class TooCostly(ArithmeticError):
    pass


def _check_bits(bits: int) -> None:
    if bits > MAX_INTEGER_BITS:
        raise TooCostly(f"a number may have at most {MAX_INTEGER_BITS:,} bits")


def _plain(value: Any, like: object = None) -> Any:
    return value.coerce(like) if isinstance(value, Node) else value


def _widths(spec: str) -> int:
    return sum(int(digits) for digits in re.findall(r"\d+", spec))


def _hashing(*groups: Any) -> int:
    """Large numbers and tuples can be made to collide, which makes a set quadratic."""
    keys = [key for group in groups for key in group]
    risky = sum(not (isinstance(key, str | bytes) or (type(key) is int and abs(key) < _WORD)) for key in keys)
    return risky * risky


# The cost of calls that are not linear in their arguments. A method gets its object as the first argument.
_PRICES: dict[str, Callable[..., int]] = {
    "bytes": lambda source=0, *_, **__: source if isinstance(source, int) else 0,
    "round": lambda number, ndigits=None: (ndigits or 0) ** 2,
    "format": lambda value, spec="": _widths(spec),
    "dict": lambda pairs=(), **_: 0 if isinstance(pairs, dict) else _hashing(pair[0] for pair in pairs),
    ".to_bytes": lambda number, length=1, *_, **__: operator.index(length),
    ".join": lambda separator, items: len(separator) * len(items),
    ".replace": lambda text, old, new, count=-1: (len(text) // max(len(old), 1) + 1) * len(new),
    **dict.fromkeys((".ljust", ".rjust", ".center", ".zfill"), lambda text, width, *_: operator.index(width)),
    **dict.fromkeys(("set", "frozenset", ".union", ".intersection", ".difference"), _hashing),
    **dict.fromkeys((".issubset", ".issuperset", ".isdisjoint"), _hashing),
}
_CODECS = {"utf8", "ascii", "latin1", "iso88591", "cp1252", "cp437"} | {
    f"utf{bits}{order}" for bits in (16, 32) for order in ("", "le", "be")
}


NODE_METHODS = frozenset({"to_bits", "to_bytes", "to_int", "to_string", "value"})
TREE_METHODS = WALKING_METHODS | {"size", "contains_bits", "contains_bytes", "should_be_serialized_to_bytes"}
TREE_ATTRIBUTES = ATTRIBUTES | {"parent"}
METHODS = (
    NODE_METHODS
    | TREE_METHODS
    | {"name", "format_as_spec"}
    | frozenset(
        """as_integer_ratio bit_count bit_length capitalize casefold center count decode difference encode
    endswith find format get hex index intersection is_integer isalnum isalpha isascii isdecimal isdigit
    isdisjoint isidentifier islower isnumeric isprintable isspace issubset issuperset istitle isupper items
    join keys ljust lower lstrip partition removeprefix removesuffix replace rfind rindex rjust rpartition
    rsplit rstrip split splitlines startswith strip swapcase title union upper values zfill""".split()  # noqa: SIM905
    )
)
_LINEAR = "abs all any bool chr divmod enumerate filter float len map max min ord reversed zip"
_GROWING = "ascii bin bytes dict format frozenset hex list oct repr round set sorted str sum tuple"
_SEARCHES = (".strip", ".lstrip", ".rstrip", ".rfind", ".rindex", ".rpartition", ".rsplit")


class Guards:
    """The guarded operations of one spec. Rewritten expressions call them by name."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self.allowance = 0  # the bytes that the running expression may still handle
        self._prices = _PRICES | dict.fromkeys(_SEARCHES, self._search_price)
        self._prices.update({"sum": self._sum_price, ".format": self._format_price})
        self.from_bytes = partial(self._integer, int.from_bytes)
        # These cannot make much, given the arguments for which the rewriter chooses them.
        self.fromhex, self.to_few_bytes = bytes.fromhex, int.to_bytes
        self.small_int, self.small_bytes = int, bytes
        self.builtins: dict[str, Callable[..., Any]] = {
            **{name: getattr(builtins, name) for name in _LINEAR.split()},
            **{name: partial(self._call, name, getattr(builtins, name), ()) for name in _GROWING.split()},
            "int": partial(self._integer, int),
            **{name: partial(self._predicate, function) for name, function in PREDICATES.items()},
            "NonTerminal": lambda name: Symbol(self.paid(str.__str__(name))),
            "pow": self.power,
            "range": partial(Range, self),
        }

    def charge(self, size: int) -> None:
        if size > 0:
            self.allowance -= size
        if self.allowance < 0:
            raise TooCostly(f"an expression may handle at most {MAX_EXPRESSION_BYTES:,} bytes")
        self._meter.spend(1 + size // 256 if size > 0 else 1)

    def weigh(self, value: Any) -> int:
        if isinstance(value, str | bytes):
            return len(value)
        if isinstance(value, int):
            _check_bits(bits := value.bit_length())
            return bits * bits // 4096  # dividing and printing are quadratic
        if isinstance(value, Node):
            return len(value.read()) + _SLOT * len(value.parts)
        if isinstance(value, Symbol):
            return self.weigh(value.value())
        if isinstance(value, dict):
            return self.weigh(value.items())
        if isinstance(value, _CONTAINERS):
            self._meter.spend(len(value) // 4)
            return _SLOT * len(value) + sum(map(self.weigh, value))
        return 0

    def paid(self, value: Any) -> Any:
        if not ((type(value) is str and len(value) < 64) or (type(value) is int and -_WORD < value < _WORD)):
            self.charge(self.weigh(value))
        return value

    def each(self, items: Iterable[Any], steps: int) -> Iterable[Any]:
        """The items of a loop whose body has so many steps."""
        if type(items) in (list, str, bytes) and (count := len(items)) < 100:  # type: ignore[arg-type]
            self.charge(count * (_SLOT + steps))
            self._meter.spend(count)
            return items
        return self.metered(items, steps)

    def metered(self, items: Iterable[Any], steps: int) -> Iterator[Any]:
        for item in items:
            self.charge(_SLOT + steps)
            yield item

    def multiply(self, left: Any, right: Any) -> Any:
        if type(left) is int is type(right) and -_WORD < left < _WORD and -_WORD < right < _WORD:
            return left * right
        left, right = _plain(left), _plain(right)
        for repeated, times in (left, right), (right, left):
            if isinstance(repeated, Sized) and isinstance(times, int):
                self.charge(self.weigh(repeated) * times)
        return self.paid(left * right)

    def power(self, base: Any, exponent: Any, modulus: Any = None) -> Any:
        integers = type(base) is int is type(exponent)
        if integers and modulus is None and 0 <= base <= 256 and 0 <= exponent <= 64:
            return base**exponent
        base, exponent, modulus = _plain(base), _plain(exponent), _plain(modulus)
        if isinstance(base, int) and isinstance(exponent, int):
            if modulus is None:
                _check_bits((base.bit_length() - 1) * exponent if base and exponent > 0 else 0)
            self.charge(exponent.bit_length() * (1 + self.weigh(modulus)))
        return self.paid(pow(base, exponent, modulus))

    def shift(self, number: Any, places: Any) -> Any:
        places = operator.index(places)
        _check_bits(places)
        return self.paid(number << places)

    def remainder(self, left: Any, right: Any) -> Any:
        if type(left) is int:
            return left % right
        right = _plain(right)
        left = _plain(left, right)
        if isinstance(left, str | bytes):
            template = left if isinstance(left, str) else left.decode("latin-1")
            fields = re.findall(r"%[^a-zA-Z%]*", template)
            if any("*" in field or "(" in field for field in fields):
                raise TooCostly("* and (name) in a format are not supported")
            self.charge(sum(map(_widths, fields)))
        return self.paid(left % right)

    def _format_price(self, template: str, /, *values: object, **named: object) -> int:
        fields = [(name, spec or "") for _, name, spec, _ in Formatter().parse(template) if name is not None]
        if any("{" in spec or "." in name or "[" in name for name, spec in fields):
            raise TooCostly("a format's fields must be plain names or numbers")
        size = self.weigh(values) + self.weigh(named)
        return sum(_widths(spec) + size for _, spec in fields)

    def _sum_price(self, items: Any, start: object = 0) -> int:
        return len(items) * (self.weigh(items) + self.weigh(start)) if isinstance(start, Sized) else 0

    def _search_price(self, text: Any, other: object = None, *_: object, **named: object) -> int:
        return len(text) * (self.weigh(other) + self.weigh(named)) // 16

    def _call(self, name: str, function: Any, owner: tuple[Any, ...], /, *given: Any, **named: Any) -> Any:
        args = [list(each) if hasattr(each, "__next__") or type(each) is Range else each for each in given]
        if name in ("str", "bytes", ".encode", ".decode") and (named or len(owner) + len(args) > 1):
            codec = named.get("encoding", (*owner, *args, "utf8", "utf8")[1] if owner or args else "utf8")
            if re.sub("[-_]", "", codec.lower()) not in _CODECS:
                raise TooCostly(f"the encoding {codec!r} is not supported")
        if name in self._prices:
            self.charge(self._prices[name](*owner, *args, **named))
        return self.paid(function(*args, **named))

    def _integer(self, convert: Callable[..., int], /, *args: Any, **named: Any) -> int:
        number = convert(*args, **named)
        if not -_WORD < number < _WORD:
            self.charge(self.weigh(number))
        return number

    def method(self, owner: Any, name: str, /, *args: Any, **named: Any) -> Any:
        if isinstance(owner, Node):
            if name in NODE_METHODS:
                return self.paid(getattr(owner, name)(*args, **named))
            if name in TREE_METHODS:
                self._pay_for_tree(owner.get_root() if name in UPWARD else owner)
                self._check_arguments(name, [*args, *named.values()])
                return self.paid(getattr(owner, name)(*args, **named))
            args = tuple(map(_plain, args))
            owner = receiver(owner, name, args)
        return self._call(f".{name}", getattr(owner, name), (owner,), *args, **named)

    def attribute(self, owner: Any, name: str) -> Any:
        if not isinstance(owner, Node | Symbol):
            raise TypeError(f"only a tree has .{name}")
        self._meter.spend(2)
        return self.paid(getattr(owner, name))

    def _pay_for_tree(self, root: Node) -> None:
        """Pays for the value of each node, which in a deep tree is far more than the value of its root."""
        nodes = [root]
        for node in nodes:
            self.charge(_SLOT)
            nodes += node.children + node.sources
        for node in reversed(nodes):  # from below, so that each value is joined from those of its children
            self.charge(self.weigh(node))

    def _check_arguments(self, name: str, arguments: list[Any]) -> None:
        if not all(isinstance(each, Node | Symbol | str | bool) for each in arguments):
            raise TypeError(f"{name}() takes trees and symbols")

    def _predicate(self, function: Callable[..., Any], /, *arguments: Any) -> Any:
        for argument in arguments[:2]:
            if not isinstance(argument, Node):
                raise TypeError(f"{function.__name__}() takes trees")
            self._pay_for_tree(argument)
        for argument in arguments[2:]:
            names = isinstance(argument, list | tuple | set) and function is PREDICATES["get_index_within"]
            self._check_arguments(function.__name__, list(argument) if names else [argument])
        return function(*arguments)

    def unbound(self, name: str) -> Callable[..., Any]:
        return lambda owner, *args, **named: self.method(owner, name, *args, **named)

    def bound(self, owner: Any, name: str) -> Callable[..., Any]:
        return partial(self.method, owner, name)

    def split(self, text: Any, *args: Any) -> Any:
        """A fast path for the commonest method, which skips weighing the result."""
        if type(text) is not str:
            return self.method(text, "split", *args)
        if len(text) > 256:
            self.charge(_SLOT * len(text))
        return text.split(*args)


class Range:
    """A `range` that may be huge, as long as nothing walks through it."""

    def __init__(self, guards: Guards, /, *ends: int) -> None:
        self._guards, self._numbers = guards, range(*ends)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: int) -> int:
        return self._numbers[operator.index(index)]

    def __iter__(self) -> Iterator[int]:
        guards, numbers = self._guards, self._numbers
        return guards.metered(numbers, guards.weigh(numbers.start) + guards.weigh(numbers.stop))

    def __reversed__(self) -> Iterator[int]:
        return reversed(list(self))

    def __contains__(self, value: object) -> bool:
        number = value.to_int() if isinstance(value, Node) else value
        return number in self._numbers if isinstance(number, int) else number in list(self)
