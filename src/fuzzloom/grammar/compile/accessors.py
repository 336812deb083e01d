"""Accessors: the invertible ways to read a node, such as int(<a>). `encodings` lists values that fit."""

import ast
import struct
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from fuzzloom.grammar.pieces import Piece, from_bits, join
from fuzzloom.grammar.syntax.ir import Kind
from fuzzloom.grammar.tree.node import Node

_DIGITS = {2: "b", 8: "o", 10: "d", 16: "x"}


@dataclass(frozen=True)
class Digits:
    """int(<a>), or int(str(<a>), 16)"""

    base: int = 10
    bits: bool = False  # read through to_bits()

    def encodings(self, node: Node, number: int) -> Iterable[Piece]:
        if self.bits or (node.rule.kinds is Kind.BITS and self.base == 10):
            for width in (len(node.to_bits()), number.bit_length()) if number >= 0 else ():
                yield from_bits(format(number, f"0{width}b"))
            return
        plain = format(number, _DIGITS[self.base]).encode()
        yield plain
        padded = [plain.zfill(len(node.to_bytes())), plain.zfill(len(plain) + 1)]
        forms = [plain, *padded, b"+" + plain, b"0%b%b" % (_DIGITS[self.base].encode(), plain)]
        yield from list(dict.fromkeys(cased for form in forms for cased in (form, form.upper())))[1:]


@dataclass(frozen=True)
class Real:
    """float(<a>)"""

    def encodings(self, node: Node, number: float) -> Iterable[Piece]:
        return dict.fromkeys(b"%.*f" % (places, number) for places in (3, 2, 1, 6, 4, 0))


@dataclass(frozen=True)
class Binary:
    """int.from_bytes(bytes(<a>), "little"), or ord(bytes(<a>))"""

    order: Literal["big", "little"] = "big"
    signed: bool = False

    def encodings(self, node: Node, number: int) -> Iterable[Piece]:
        least = max(1, (number.bit_length() + self.signed + 7) // 8)
        widths = max(least, len(node.to_bytes())), least
        return [number.to_bytes(width, self.order, signed=self.signed) for width in widths]


@dataclass(frozen=True)
class Packed:
    """struct.unpack(">H", bytes(<a>))[0]"""

    layout: str

    def encodings(self, node: Node, number: int) -> Iterable[Piece]:
        return [struct.pack(self.layout, number)]


@dataclass(frozen=True)
class Character:
    """ord(str(<a>))"""

    def encodings(self, node: Node, number: int) -> Iterable[Piece]:
        return [node.to_piece(chr(number))]


@dataclass(frozen=True)
class Byte:
    """bytes(<a>)[0]"""

    index: int

    def encodings(self, node: Node, number: int) -> Iterable[Piece]:
        data = bytearray(node.to_bytes())
        data[self.index] = number
        return [bytes(data)]


@dataclass(frozen=True)
class Content:
    """<a>, str(<a>) or bytes(<a>); with `start` and `stop`, a stretch of it, or of its children."""

    start: int | None = None
    stop: int | None = None
    of_children: bool = False

    def encodings(self, node: Node, value: Any) -> Iterable[Piece]:
        whole = self.start is self.stop is None
        if whole and isinstance(value, int):
            return Digits().encodings(node, value)
        new = node.to_piece(value)
        if whole:
            return [new] if type(value) is bytes else dict.fromkeys([new, new.lower(), new.upper()])
        if self.of_children:
            pieces = [child.read() for child in node.children]
            pieces[self.start : self.stop] = [new]
            return [join(pieces)]
        old = node.coerce(value)
        span = range(len(old))[self.start : self.stop]
        return [node.to_piece(old[: span.start] + value + old[span.stop :])]


@dataclass(frozen=True)
class Affix:
    """str(<a>).startswith(x), str(<a>).endswith(x), or x in str(<a>)"""

    where: str

    def encodings(self, node: Node, affix: Any) -> Iterable[Piece]:
        affix = affix[0] if isinstance(affix, tuple) else affix.coerce() if isinstance(affix, Node) else affix
        old = node.coerce(affix)
        spots = {"startswith": [0], "endswith": [len(old)]}.get(self.where, [len(old) // 2, len(old), 0, 1])
        forms = [old[:at] + affix + old[at:] for at in spots]
        starts = [min(at, max(0, len(old) - len(affix))) for at in spots]
        forms += [old[:at] + affix + old[at + len(affix) :] for at in starts]
        return [node.to_piece(form) for form in [*forms, affix]]


@dataclass(frozen=True)
class Size:
    """len(bytes(<a>)), len(str(<a>)), len(<a>), or the number of nodes that a selector finds."""

    unit: Literal["bytes", "characters", "bits", "children", "nodes"]


@dataclass(frozen=True)
class Count:
    """Any other count within a node, such as len(str(<a>).split()). What makes it grow is found by trial."""

    formula: str


Accessor = Digits | Real | Binary | Packed | Character | Byte | Content | Affix | Size | Count
Access = tuple[str, Accessor]  # the name of the node, and how it is read

_FORMS = {"to_string": "str", "to_bytes": "bytes", "to_bits": "bits", "value": "node"}
_SIZES = {"node": Size("children"), "bytes": Size("bytes"), "str": Size("characters"), "bits": Size("bits")}
_NORMALISING = ("lower", "upper", "strip", "lstrip", "rstrip", "decode", "encode")


def _subject(tree: ast.expr, nodes: Collection[str]) -> tuple[str, str] | None:
    """The node whose whole value this is, and as what."""
    match tree:
        case ast.Name(name) if name in nodes:
            return name, "node"
        case ast.Call(ast.Name("str" | "bytes" as form), [ast.Name(name)], []) if name in nodes:
            return name, form
        case ast.Call(ast.Attribute(ast.Name(name), method), [], []) if name in nodes and method in _FORMS:
            return name, _FORMS[method]
    return None


def _constant(tree: ast.expr | None) -> Any:
    """The value of a literal; Ellipsis for anything else."""
    try:
        return None if tree is None else ast.literal_eval(tree)
    except (ValueError, TypeError, ArithmeticError):
        return ...


def number_access(tree: ast.expr, nodes: Collection[str], lists: Collection[str]) -> Access | None:
    def through(inner: ast.expr, default: Accessor | None = None, **by_form: Accessor) -> Access | None:
        """The accessor for the form in which `inner` reads a whole node, if it does."""
        subject = _subject(inner, nodes)
        accessor = subject and by_form.get(subject[1], default)
        return (subject[0], accessor) if subject and accessor else None

    match tree:
        case ast.Call(ast.Name("len"), [ast.Name(name)]) if name in lists:
            return name, Size("nodes")
        case ast.Call(ast.Name("len"), [ast.Attribute(ast.Name(name), "children")]) if name in nodes:
            return name, Size("children")
        case ast.Call(ast.Name("len"), [inner]):
            return through(inner, **_SIZES) or _count_access(tree, nodes, lists)
        case ast.Call(ast.Attribute(_, "count")):
            return _count_access(tree, nodes, lists)
        case ast.Call(ast.Name("int" | "float" as kind), [inner], []):
            return through(inner, Digits() if kind == "int" else Real())
        case ast.Call(ast.Attribute(inner, "to_int"), []):
            return through(inner, Digits())
        case ast.Call(ast.Name("int"), [inner, ast.Constant(int(base))]) if base in _DIGITS:
            return through(inner, Digits(base), bits=Digits(base, True))
        case ast.Call(ast.Name("ord"), [inner]):
            return through(inner, Character(), bytes=Binary())
        case ast.Call(ast.Attribute(ast.Name("int"), "from_bytes"), [inner, *rest], keywords):
            named = {keyword.arg: _constant(keyword.value) for keyword in keywords}
            little = (_constant(rest[0]) if rest else named.get("byteorder")) == "little"
            return through(inner, Binary("little" if little else "big", named.get("signed") is True))
        case ast.Subscript(ast.Call(ast.Attribute(_, "unpack") | ast.Name("unpack"), [layout, inner])):
            return through(inner, Packed(text) if isinstance(text := _constant(layout), str) else None)
        case ast.Subscript(inner, key) if isinstance(index := _constant(key), int):
            return through(inner, bytes=Byte(index))
    return None


def _count_access(tree: ast.expr, nodes: Collection[str], lists: Collection[str]) -> Access | None:
    names = [name.id for name in ast.walk(tree) if isinstance(name, ast.Name)]
    used = {name for name in names if name in nodes or name in lists}
    return (used.pop(), Count(ast.dump(tree))) if len(used) == 1 and not used & set(lists) else None


def content_access(tree: ast.expr, nodes: Collection[str]) -> Access | None:
    match tree:
        case ast.Call(ast.Attribute(inner, method)) if method in _NORMALISING:
            return content_access(inner, nodes)
        case ast.Call(ast.Name("str" | "bytes"), [ast.Subscript() as inner]):
            return content_access(inner, nodes)
        case ast.Subscript(inner, key) if (subject := _subject(inner, nodes)) and subject[1] != "bits":
            if isinstance(key, ast.Slice) and not key.step:
                ends = [_constant(key.lower), _constant(key.upper)]
            else:
                index = _constant(key)
                ends = [index, index + 1 or None] if isinstance(index, int) else [...]
            valid = all(isinstance(end, int | None) for end in ends)
            return (subject[0], Content(ends[0], ends[1], subject[1] == "node")) if valid else None
    subject = _subject(tree, nodes)
    return (subject[0], Content()) if subject and subject[1] != "bits" else None
