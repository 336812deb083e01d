"""The calls into Python's own library that test their arguments, and what each one asks of them."""

import struct
from collections.abc import Callable, Iterator
from datetime import time
from decimal import Decimal
from enum import EnumType
from itertools import chain
from types import BuiltinFunctionType, FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any, TypeAlias

from fuzzloom.tracing.records import Record, Test
from fuzzloom.tracing.snapshots import MAX_TEXT, Members, class_names, snapshot, window

# Takes a way to get the Members of a container, then the method's owner if it has one, then the arguments.
Reader: TypeAlias = Callable[..., Record | None]
MembersOf: TypeAlias = Callable[[object], Members | None]

_CLASSES_OF_TEXT = {
    "isdigit": "int",
    "isdecimal": "int",
    "isnumeric": "int",
    "isalpha": "letters",
    "isalnum": "letters",
    "isidentifier": "letters",
    "islower": "letters",
    "isupper": "capitals",
    "isspace": "blank",
}
WITHOUT_ARGUMENTS = frozenset({*_CLASSES_OF_TEXT, "split", "splitlines"})
_EXAMPLES = {id(type(example)): snapshot(example) for example in ("a", 1, 1.5, True, [1], {"a": 1})}


def _prefix(members: MembersOf, text: object, part: object, start: object = 0, *_: object) -> Record:
    return Test.PREFIX, window(text, start), snapshot(part)


def _suffix(members: MembersOf, text: object, part: object, *_: object) -> Record:
    return Test.SUFFIX, window(text, -MAX_TEXT), snapshot(part)


def _search(members: MembersOf, owner: object, part: object, start: object = 0, *_: object) -> Record:
    if (text := window(owner, start)) is not None:
        return Test.CONTAINS, text, snapshot(part)
    return _lookup(members, owner, part)


def _cut(members: MembersOf, owner: object, *arguments: object) -> Record:
    """Texts and regexes both have `split`."""
    if (text := window(owner)) is None:
        return _regex(members, owner, *arguments[:1])
    return Test.CONTAINS, text, (snapshot(arguments[0]) if arguments else None) or " "


def _lines(members: MembersOf, text: object, *_: object) -> Record:
    return Test.CONTAINS, window(text), "\n"


def _lookup(members: MembersOf, container: object, key: object, *_: object) -> Record:
    return Test.MEMBER, snapshot(key), members(container)


def _regex(members: MembersOf, pattern: object, text: object = None, start: object = 0, *_: object) -> Record:
    if (
        type(pattern) is str or type(pattern) is bytes
    ):  # a function of `re`, whose third argument is no offset
        return Test.REGEX, window(text), pattern
    return Test.REGEX, window(text, start), snapshot(pattern)


def _substitute(members: MembersOf, pattern: object, new: object, text: object = None, *_: object) -> Record:
    return _regex(members, pattern, text)


def _glob(members: MembersOf, text: object, pattern: object) -> Record:
    import fnmatch  # the caller has loaded it

    return Test.REGEX, window(text), fnmatch.translate(window(pattern))


def _parsed_as(name: str) -> Reader:
    return lambda members, text, *_: (Test.FORMAT, window(text), name)


def _of_class(name: str) -> Reader:
    return lambda members, owner, text, *_: (Test.FORMAT, window(text), name)


def _integer(members: MembersOf, text: object, base: object = 10) -> Record:
    return Test.FORMAT, window(text), "int" if snapshot(base) != 16 else "hex"


def _iso(members: MembersOf, owner: type, text: object) -> Record:
    return Test.FORMAT, window(text), "%H:%M:%S" if issubclass(owner, time) else "%Y-%m-%d"


def _strptime(members: MembersOf, *arguments: object) -> Record:
    return Test.FORMAT, window(arguments[-2]), window(arguments[-1])


def _unpack(members: MembersOf, layout: Any, buffer: object, start: object = 0, *_: object) -> Record:
    size = layout.size if type(layout) is struct.Struct else struct.calcsize(window(layout))
    return Test.SIZE, window(buffer, start), size


def _equal(members: MembersOf, first: object, second: object) -> Record:
    return Test.EQUAL, snapshot(first), snapshot(second)


def _instance(members: MembersOf, value: object, kinds: Any) -> Record:
    kind = kinds[0] if type(kinds) is tuple else kinds
    return Test.TYPE, snapshot(value), _EXAMPLES.get(id(kind))


def _attribute(members: MembersOf, owner: object, name: object, *_: object) -> Record:
    names = chain.from_iterable(_namespaces(owner))
    return Test.MEMBER, snapshot(name), Members(n for n in names if type(n) is str and not n.endswith("__"))


def _namespaces(owner: Any) -> Iterator[Any]:
    kind = owner if issubclass(type(owner), type) else type(owner)
    for names in map(class_names, type.__dict__["__mro__"].__get__(kind)):
        yield names
        if kind is not owner and type(own := names.get("__dict__")) in (
            GetSetDescriptorType,
            MemberDescriptorType,
        ):
            yield dict.keys(own.__get__(owner))


def _named(reader: Reader, names: str) -> dict[str, Reader]:
    return dict.fromkeys(names.split(), reader)


# Native methods, whatever their owner: each reader makes nothing of an owner of another type.
_METHODS: dict[str, Reader] = {
    **_named(_prefix, "startswith removeprefix lstrip"),
    **_named(_suffix, "endswith removesuffix rstrip"),
    **_named(_search, "find rfind index rindex count"),
    **_named(_cut, "split rsplit partition rpartition replace strip"),
    **_named(_lookup, "get pop __getitem__ __contains__"),
    **_named(_regex, "match fullmatch search findall finditer"),
    **_named(_substitute, "sub subn"),
    **_named(_unpack, "unpack unpack_from"),
    **{method: _parsed_as(name) for method, name in _CLASSES_OF_TEXT.items()},
    "splitlines": _lines,
    "fromhex": _of_class("hex"),
    "fromisoformat": _iso,
    "strptime": _strptime,
}
_FUNCTIONS: dict[str, dict[str, Reader]] = {
    "builtins": {**_named(_attribute, "getattr hasattr"), "isinstance": _instance},
    "re": {
        **_named(_regex, "match fullmatch search findall finditer split"),
        **_named(_substitute, "sub subn"),
    },
    "fnmatch": _named(_glob, "fnmatch fnmatchcase"),
    "json": {"loads": _parsed_as("json")},
    "base64": {
        **_named(_parsed_as("base64"), "b64decode standard_b64decode urlsafe_b64decode decodebytes"),
        "b32decode": _parsed_as("base32"),
    },
    "binascii": {"a2b_base64": _parsed_as("base64"), **_named(_parsed_as("hex"), "unhexlify a2b_hex")},
    "zlib": {"decompress": _parsed_as("zlib")},
    "gzip": {"decompress": _parsed_as("gzip")},
    "_struct": _named(_unpack, "unpack unpack_from"),
    "_hashlib": {"compare_digest": _equal},
    "_operator": {"eq": _equal, "ne": _equal, "_compare_digest": _equal, "contains": _search},
    "math": {"isclose": _equal},
    "time": {"strptime": _strptime},
    "ipaddress": _named(_parsed_as("address"), "ip_address ip_network IPv4Address"),
    "urllib.parse": {
        **_named(_parsed_as("url"), "urlparse urlsplit"),
        **_named(_parsed_as("query"), "parse_qs parse_qsl"),
    },
    "uuid": {"UUID": _parsed_as("uuid")},
}
_CLASSES: dict[int, Reader] = {
    id(int): _integer,
    id(float): _parsed_as("float"),
    id(Decimal): _parsed_as("float"),
}


def reader_for(callee: Any) -> tuple[Reader, list[object]] | None:
    """How to read a call of `callee`, and the owner that goes in front of its arguments."""
    kind = type(callee)
    if kind is FunctionType:
        module, name = callee.__module__, callee.__name__
    elif issubclass(kind, BuiltinFunctionType):
        module, name = callee.__module__, callee.__name__
        if module is None:
            return (_METHODS[name], [callee.__self__]) if name in _METHODS else None
    elif issubclass(kind, EnumType):
        return _lookup, [callee]
    elif kind is type:
        if id(callee) in _CLASSES:
            return _CLASSES[id(callee)], []
        module, name = getattr(callee, "__module__", None), callee.__name__
    else:
        return None
    readers = _FUNCTIONS.get(module) if type(module) is str else None
    return (readers[name], []) if readers and name in readers else None
