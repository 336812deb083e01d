"""Values as Python source. Whatever they hold stays data, and none of the target's code is run."""

import builtins
import gc
import keyword
import math
import pprint
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType
from typing import Any, NamedTuple

from fuzzloom.values.reader import Refused

MAX_CHARACTERS = 1 << 20
_MAX_DEPTH = 90  # Python's parser takes 200 brackets, and one level may open two
_MAX_DECIMAL_BITS = 2000  # Python can be told to refuse a longer decimal number
_MAX_SHOWN = 300


class Literal(NamedTuple):
    text: str
    is_exact: bool = True  # if not, the text only describes the value
    imports: tuple[str, ...] = ()  # the statements that it needs


class _Call(NamedTuple):
    positional: Sequence[object] = ()
    named: Mapping[str, object] = {}
    callee: object = None  # by default, the value's class


def _of(*positional: object, **named: object) -> _Call:
    return _Call(
        positional, {name: value for name, value in named.items() if value is not None and value != 0}
    )


def _moment(value: Any, *day: int) -> _Call:
    clock = [value.hour, value.minute, value.second, value.microsecond]
    while len(clock) > 2 and not clock[-1]:
        clock.pop()
    return _of(*day, *clock, tzinfo=value.tzinfo, fold=value.fold)


# By name, so that a harness need not import these modules. Each takes a value of exactly that class.
_STANDARD: dict[str, Callable[[Any], _Call]] = {
    "builtins.complex": lambda value: _of(value.real, value.imag),
    "builtins.bytearray": lambda value: _of(bytes(value)),
    "builtins.memoryview": lambda value: _of(bytes(value)),
    "builtins.range": lambda value: _of(value.start, value.stop, value.step),
    "builtins.slice": lambda value: _of(value.start, value.stop, value.step),
    "builtins.list_iterator": lambda value: _Call(value.__reduce__()[1], callee=iter),
    "collections.deque": lambda value: _Call([list(value), value.maxlen][: 1 if value.maxlen is None else 2]),
    "collections.OrderedDict": lambda value: _of(dict(value)),
    "collections.Counter": lambda value: _of(dict(value)),
    "collections.ChainMap": lambda value: _of(*value.maps),
    "datetime.date": lambda value: _of(value.year, value.month, value.day),
    "datetime.time": _moment,
    "datetime.datetime": lambda value: _moment(value, value.year, value.month, value.day),
    "datetime.timedelta": lambda v: _of(days=v.days, seconds=v.seconds, microseconds=v.microseconds),
    "datetime.timezone": lambda value: _of(*value.__getinitargs__()),
    "decimal.Decimal": lambda value: _of(str(value)),
    "fractions.Fraction": lambda value: _of(value.numerator, value.denominator),
    "zoneinfo.ZoneInfo": lambda value: _of(value.key),
    "_io.BytesIO": lambda value: _of(value.getvalue()),
    "_io.StringIO": lambda value: _of(value.getvalue()),
    "re.Pattern": lambda value: _Call((value.pattern, value.flags), callee=sys.modules["re"].compile),
    **dict.fromkeys(
        (
            *("uuid.UUID", "ipaddress.IPv4Address", "ipaddress.IPv6Address"),
            *("pathlib.PosixPath", "pathlib.PurePosixPath", "pathlib.PureWindowsPath"),
        ),
        lambda value: _of(str(value)),
    ),
}


def is_name(text: object) -> bool:
    return type(text) is str and text.isidentifier() and text.isprintable() and not keyword.iskeyword(text)


class Writer:
    """`names` are those of the module in which the text will stand. What they lack is imported."""

    def __init__(self, names: dict[str, object] | None = None) -> None:
        self._names = names or {}
        self._imported: dict[str, object] = {}
        self._describes = True
        self.known: dict[int, Literal] = {}  # by id, for objects that do not tell how they were made

    def write(self, value: object) -> Literal:
        return self._literal(lambda: self._any(value))

    def write_exactly(self, value: object) -> Literal | None:
        """None if it could only be described, which for a large object would take long."""
        self._describes = False
        literal, self._describes = self.write(value), True
        return literal if literal.is_exact else None

    def write_call(
        self, callee: object, positional: Sequence[object], named: Mapping[str, object]
    ) -> Literal:
        return self._literal(lambda: self._call(callee, _Call(positional, named)))

    def _literal(self, spell: Callable[[], str]) -> Literal:
        self._is_exact, self._room = True, MAX_CHARACTERS
        self._imports: set[str] = set()
        self._enclosing: set[int] = set()
        try:
            text = spell()
        except (Exception, Refused):  # such as a stack that was nearly full already
            text = self._described("a value that cannot be shown")
        return Literal(text, self._is_exact, tuple(sorted(self._imports)))

    def _any(self, value: Any) -> str:
        if self._room < 0 or id(value) in self._enclosing or len(self._enclosing) > _MAX_DEPTH:
            self._is_exact = False
            return "..."
        if (text := _atom(value)) is not None:
            self._room -= len(text) + 2
            return text
        self._room -= 2
        self._enclosing.add(id(value))
        text = self._compound(value)
        self._enclosing.remove(id(value))
        return text

    def _compound(self, value: Any) -> str:
        kind = type(value)
        if kind is list:
            return f"[{self._each(value)}]"
        if kind is tuple:
            return f"({self._each(value)}{',' * (len(value) == 1)})"
        if kind is dict:
            return "{" + ", ".join(f"{self._any(key)}: {self._any(v)}" for key, v in value.items()) + "}"
        if kind is set or kind is frozenset:
            members = "{" + ", ".join(sorted(map(self._any, value))) + "}" if value else ""
            return members if members and kind is set else f"{kind.__name__}({members})"
        if issubclass(kind, type | FunctionType | BuiltinFunctionType):
            return self._name(value)
        if issubclass(kind, Enum):
            member = value._name_
            named = is_name(member) and kind._member_map_.get(member) is value
            return f"{self._name(kind)}.{member}" if named else self._call(kind, _of(value._value_))
        if known := self.known.get(id(value)):
            self._is_exact &= known.is_exact
            self._imports.update(known.imports)
            self._room -= len(known.text)
            return known.text
        return self._standard(value) or self._instance(value)

    def _standard(self, value: Any) -> str | None:
        kind = type(value)
        name = f"{str(kind.__module__).partition('.')[0]}.{kind.__qualname__}"
        if name == "datetime.timezone" and value is kind.utc:
            return f"{self._name(kind)}.utc"
        if name in _STANDARD:
            return self._call(kind, _STANDARD[name](value))
        if name == "collections.defaultdict":
            factory = value.default_factory
            is_ours = str(getattr(factory, "__module__", "")).startswith("fuzzloom.values")
            default = f"lambda: {self._any(factory())}" if is_ours else self._any(factory)
            return f"{self._name(kind)}({default}, {self._any(dict(value))})"
        # Its only referent is the mapping. Any other way to that would run the mapping's own code.
        if name == "builtins.mappingproxy":
            return f"{self._bind('types', 'MappingProxyType', kind)}({self._each(gc.get_referents(value))})"
        return None

    def _instance(self, value: Any) -> str:
        kind, state = type(value), _state(value)
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return self._call(kind, _Call((), dict(zip(kind._fields, tuple.__iter__(value), strict=False))))
        if _is_plain_record(kind) and state.keys() == {field.name for field in fields(kind)}:
            return self._call(kind, _Call((), state))
        for base in (int, float, str, bytes, list, tuple, dict, set, frozenset):
            if issubclass(kind, base):
                if (kind.__new__, kind.__init__) == (base.__new__, base.__init__):
                    return self._call(kind, _of(_plain(base, value)))
                return self._described(f"{_title(kind)} {self._any(_plain(base, value))}")
        state = state if self._describes else {}
        inside = "".join(f" {name}={self._any(item)}" for name, item in state.items() if is_name(name))
        return self._described(_title(kind) + inside)

    def _each(self, values: Iterable[object]) -> str:
        return ", ".join(map(self._any, values))

    def _call(self, default: object, call: _Call) -> str:
        named = {name: item for name, item in call.named.items() if is_name(name)}
        self._is_exact &= len(named) == len(call.named)
        arguments = [*map(self._any, call.positional), *(f"{n}={self._any(v)}" for n, v in named.items())]
        return f"{self._name(call.callee or default)}({', '.join(arguments)})"

    def _described(self, text: str) -> str:
        self._is_exact = False
        return f"<{text}>"

    def _name(self, thing: Any) -> str:
        """Of a class or a function, as its `repr` would spell it."""
        module, path = str(thing.__module__), str(thing.__qualname__).split(".")
        # The public place, such as `io` for `_io`, or a package that exports the class of its own module.
        for home in dict.fromkeys((module.partition(".")[0].lstrip("_"), module)):
            outer = found = getattr(sys.modules.get(home), "__dict__", {}).get(path[0])
            for name in path[1:]:
                found = getattr(found, name, None)
            if found is thing and all(map(is_name, [*path, *home.split(".")])):
                if home == "datetime" and self._names.get(home, sys.modules[home]) is sys.modules[home]:
                    self._imports |= set() if home in self._names else {"import datetime"}
                    return f"datetime.{path[0]}"
                return ".".join([self._bind(home, path[0], outer), *path[1:]])
        self._is_exact = False
        return _title(thing)

    def _bind(self, module: str, name: str, thing: object) -> str:
        alias, visible = name, ChainMap(self._names, vars(builtins))
        while visible.get(alias, thing) is not thing or self._imported.get(alias, thing) is not thing:
            alias += "_"
        if alias not in visible:
            self._imported[alias] = thing
            self._imports.add(f"from {module} import {name}" + (f" as {alias}" if alias != name else ""))
        return alias


def _atom(value: Any) -> str | None:
    kind = type(value)
    if kind is int and value.bit_length() > _MAX_DECIMAL_BITS:
        return hex(value)
    if kind is float and not math.isfinite(value):
        return f"float('{'-' if math.copysign(1, value) < 0 else ''}{abs(value)}')"
    is_plain = value is None or kind is int or kind is str or kind is bool or kind is float or kind is bytes
    return repr(value) if is_plain else None


def _is_plain_record(kind: Any) -> bool:
    """Whether its constructor keeps each field as it is given."""
    if not is_dataclass(kind) or hasattr(kind, "__post_init__"):
        return False
    code = getattr(kind.__init__, "__code__", None)  # type: ignore[misc]
    return bool(code and code.co_filename.startswith("<")) and all(field.init for field in fields(kind))


def _plain(base: Any, value: object) -> object:
    """An instance of a subclass as one of `base`, past any method that the subclass overrides."""
    if base in (int, float, str, bytes):
        return base.__getnewargs__(value)[0]
    return dict(dict.items(value)) if base is dict else base(base.__iter__(value))  # type: ignore[arg-type]


def _title(thing: Any) -> str:
    return str(thing.__name__) if is_name(thing.__name__) else ascii(str(thing.__name__))


def _state(value: object) -> dict[str, object]:
    """Its attributes, read past any property or `__getattr__`."""
    state: dict[str, object] = {}
    for base in reversed(type(value).__mro__):
        for name, slot in vars(base).items():
            if type(slot) is MemberDescriptorType and not name.startswith("__"):
                with suppress(AttributeError):
                    state[name] = slot.__get__(value)
    with suppress(AttributeError):
        state |= object.__getattribute__(value, "__dict__")
    return state


def pretty(value: object) -> str:
    """As evidence. Unlike a `Writer`, this asks the value itself first."""
    try:
        return pprint.pformat(value, width=100, sort_dicts=False)
    except Exception:
        return Writer().write(value).text


def shown(value: object) -> str:
    """The same on one short line."""
    try:
        text = repr(value)
    except Exception:
        text = Writer().write(value).text
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "..."


class Verbatim:
    """Evidence that is text already, and is stored as a .txt file whatever the fuzzer's suffix."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text
