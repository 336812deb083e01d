"""The part of a derivation tree that constraints look at. The rest of an output stays flat bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import Any

from fuzzloom.grammar.errors import NOWHERE
from fuzzloom.grammar.limits import MAX_INTEGER_BITS, Meter
from fuzzloom.grammar.pieces import Piece, from_bits, join, to_bits
from fuzzloom.grammar.syntax.ir import Kind, Literal, Ref, Regex, Rule
from fuzzloom.grammar.tree.api import DerivationTree
from fuzzloom.grammar.tree.earley import parse

# These rules belong to no grammar, so no time limit applies to them.
_NO_LIMIT = Meter(inf)
_SLICE = Rule("slice", NOWHERE, _NO_LIMIT, kinds=~Kind(0), open=True, branching=True)
_TERMINALS = {kind: Rule("terminal", NOWHERE, _NO_LIMIT, kinds=kind, terminal=True) for kind in Kind}
_new = object.__new__
_NOT_TEXT = Kind.BYTES | Kind.BITS
_SMALL_NUMBERS: dict[Piece | None, int] = {b"%d" % number: number for number in range(300)}  # int() is slower


class Node(DerivationTree):
    """One occurrence of a symbol. To an expression it behaves as a tree of Fandango does."""

    __slots__ = ("_reparse", "cached", "frozen", "holder", "kids", "owner", "parts", "rule")
    _reparse: Node  # not set until it is needed

    def __init__(self, rule: Rule, parts: list[Any]) -> None:
        self.rule = rule
        self.parts = parts  # pieces, and nodes if the rule is branching
        self.holder: Node | None = None  # the node that has it among its kids
        self.owner: object = None  # the constraint that last set it
        self.frozen = False  # inside the result of a generator
        self.cached: Piece | None = None
        self.kids: Sequence[Node] = ()  # the nodes among its parts, and a generator's arguments
        if rule.branching:
            self.kids = kids = [part for part in parts if type(part) is Node]
            for kid in kids:
                kid.holder = self
        else:
            self.cached = parts[0] if len(parts) == 1 else join(parts)

    def read(self) -> Piece:
        value = self.cached
        if value is None:
            pieces, pending = [], [iter(self.parts)]
            while pending:
                for part in pending[-1]:
                    if type(part) is not Node:
                        pieces.append(part)
                    elif part.cached is not None:
                        pieces.append(part.cached)
                    else:
                        pending.append(iter(part.parts))
                        break
                else:
                    pending.pop()
            value = self.cached = join(pieces)
        return value

    def release(self) -> Piece:
        """Returns the final value, and unlinks parents so that reference counting can free the nodes."""
        nodes = [self]
        for node in nodes:
            node.holder = None
            nodes += node.kids
        return self.cached or self.read()

    def pieces(self) -> list[Piece]:
        """Its pieces as they were made, traces included."""
        pieces, pending = [], self.parts[::-1]
        while pending:
            part = pending.pop()
            if type(part) is Node:
                pending += part.parts[::-1]
            else:
                pieces.append(part)
        return pieces

    def subtree(self) -> list[Node]:
        """It and the nodes below it, breadth first, which is the order of Fandango's lists."""
        nodes = [self]
        for node in nodes:
            if node.kids and (node is self or not node.rule.transparent):
                for kid in node.kids:
                    if kid.rule.transparent:
                        nodes += kid._with_own_kids()
                    else:
                        nodes.append(kid)
        return nodes

    def _with_own_kids(self) -> list[Node]:
        """It and, if it is transparent, the nodes that count as children of its parent."""
        if not self.rule.transparent:
            return [self]
        return [self, *[node for kid in self.kids for node in kid._with_own_kids()]]

    def kids_named(self, name: str) -> list[Node]:
        found = []
        for kid in self.kids:
            if kid.rule.name == name:
                found.append(kid)
            elif kid.rule.transparent:
                found += kid.kids_named(name)
        return found

    @property
    def children(self) -> list[Node]:
        if self.rule.terminal:
            return []
        parts = self.parts if self.rule.open else self._reparsed().parts
        children = []
        for part in parts:
            if type(part) is Node:
                children += part.children if part.rule.transparent else [part]
        return children

    def _reparsed(self) -> Node:
        """A copy for reading, in which every child is a node."""
        if not (hasattr(self, "_reparse") and self._reparse.read() == self.read()):
            self._reparse = self._parse()
            for kid in self._reparse.kids:
                kid.holder = self
        return self._reparse

    def _parse(self) -> Node:
        match = parse(self.rule, self.read(), as_written=True)
        if match is None:
            raise ValueError(f"{self.rule.name} does not match its rule")
        levels: list[list[Any]] = [[]]
        for (expr, _, pieces), entering in match.events():
            if isinstance(expr, Ref | Regex | Literal) and entering:
                levels.append([])
            if entering:
                levels[-1] += pieces
            elif isinstance(expr, Ref):
                parts = levels.pop()
                levels[-1].append(node := _detached(_opened(expr.rule), parts))
                for kid in node.kids:
                    kid.holder = node
            elif isinstance(expr, Regex | Literal):
                parts = levels.pop()
                levels[-1].append(Node(_TERMINALS[expr.kind], parts))
        return _detached(_opened(self.rule), levels[0])

    def _kinds(self) -> Kind:
        """The kinds of the terminals that it really holds."""
        kinds, pending = Kind(0), [self]
        while pending:
            node = pending.pop()
            node.rule.meter.spend(2)
            if len(node.rule.kinds) <= 1 or node.rule.terminal:
                kinds |= node.rule.kinds
            else:
                pending += node.children
        return kinds

    def to_bytes(self) -> bytes:
        value = self.cached or self.read()
        if type(value) is not bytes and isinstance(value, str):
            raise ValueError(f"{self.rule.name} is not a whole number of bytes")
        return value

    def to_string(self) -> str:
        value = self.cached
        if type(value) is not bytes:
            value = self.to_bytes()
        return value.decode() if value.isascii() or self.is_text() else value.decode("latin-1")

    def to_bits(self) -> str:
        return to_bits(self.read())

    def to_int(self) -> int:
        if self.rule.has_bits and self.is_bits():
            bits = self.to_bits()
            if len(bits) > MAX_INTEGER_BITS:
                raise OverflowError(f"{self.rule.name} has too many bits for a number")
            return int(bits or "0", 2)
        return self.to_decimal()

    def to_decimal(self) -> int:
        value = self.cached
        if value in _SMALL_NUMBERS:
            return _SMALL_NUMBERS[value]
        return int(value if type(value) is bytes and value.isdigit() else self.to_string())

    def may_hold(self, value: bytes) -> bool:
        """False only if no node below it has this value. Among bits, one may begin inside a byte."""
        return Kind.BITS in self.rule.kinds or value in self.to_bytes()

    def is_text(self) -> bool:
        kinds = self.rule.kinds
        return not kinds & _NOT_TEXT or (Kind.UNICODE in kinds and not self._kinds() & _NOT_TEXT)

    def is_bits(self) -> bool:
        return Kind.BITS in self.rule.kinds and self._kinds() is Kind.BITS

    def value(self) -> Node:
        """A node that equals any other with the same value."""
        kinds = Kind.BITS if self.is_bits() else Kind.UNICODE if self.is_text() else Kind.BYTES
        return Node(_TERMINALS[kinds], [self.read()])

    def contains_bits(self) -> bool:
        return Kind.BITS in self._kinds()

    def contains_bytes(self) -> bool:
        return Kind.BYTES in self._kinds()

    def should_be_serialized_to_bytes(self) -> bool:
        return bool(self._kinds() & _NOT_TEXT)

    def _listed_value(self) -> Node:
        return _ListedValue(self.value().rule, [self.read()])

    def coerce(self, other: object = None) -> Any:
        """Its value in the type of `other`, or else in its own."""
        if isinstance(other, int):
            return self.to_int()
        if isinstance(other, str | bytes):
            return self.to_string() if isinstance(other, str) else self.to_bytes()
        return self.to_int() if self.is_bits() else self.to_string() if self.is_text() else self.to_bytes()

    def to_piece(self, value: object) -> Piece:
        """Encodes `value` as a node of this rule would hold it."""
        if type(value) is bytes:
            return value
        if isinstance(value, Node):
            return value.read()
        if isinstance(value, str):
            binary = self.rule.kinds & _NOT_TEXT and Kind.UNICODE not in self.rule.kinds
            return value.encode("latin-1" if binary else "utf-8")
        if isinstance(value, int) and self.rule.kinds is Kind.BITS and value >= 0:
            return from_bits(format(value, f"0{len(self.to_bits())}b"))
        if isinstance(value, int):
            return b"%d" % value
        if isinstance(value, bytes | bytearray):
            return bytes(value)
        raise TypeError(f"a symbol holds str, bytes or int, not {type(value).__name__}")

    __bytes__ = to_bytes
    __str__ = __repr__ = to_string
    __int__ = __index__ = to_int

    def __float__(self) -> float:
        return float(self.to_int() if self.is_bits() else self.to_string())

    def __len__(self) -> int:
        return len(self.children)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.children)

    def __getitem__(self, key: int | slice) -> Node:
        return _detached(_SLICE, self.children[key]) if isinstance(key, slice) else self.children[key]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Node):
            return self.rule.name == other.rule.name and self.read() == other.read()
        if isinstance(other, int | str | bytes):
            return bool(self.coerce(other) == other)
        raise TypeError(f"cannot compare {self.rule.name} with {type(other).__name__}")

    def __ne__(self, other: object) -> bool:
        # Stricter than Fandango, for which two different symbols always differ.
        return self.read() != other.read() if isinstance(other, Node) else not self == other

    def __hash__(self) -> int:
        return hash((self.rule.name, self.read()))


class _ListedValue(Node):
    """A value in a list of all sorts of values. It just differs from what it cannot be read as."""

    __slots__ = ()
    __hash__ = Node.__hash__

    def __eq__(self, other: object) -> bool:
        try:
            return super().__eq__(other)
        except ValueError:
            return False


def leaf(rule: Rule, value: Piece) -> Node:
    """As `Node(rule, [value])` for a rule that is not branching, in half the time."""
    node = _new(Node)
    node.rule, node.parts, node.cached = rule, [value], value
    node.holder = node.owner = None
    node.frozen, node.kids = False, ()
    return node


def _opened(rule: Rule) -> Rule:
    return Rule(rule.name, rule.place, rule.meter, kinds=rule.kinds, transparent=rule.transparent, open=True)


def _detached(rule: Rule, parts: list[Any]) -> Node:
    """A read-only node whose children keep their real parent."""
    node = Node(_TERMINALS[Kind.BYTES], [b""])
    node.rule, node.parts, node.cached = rule, parts, None
    node.kids = [part for part in parts if type(part) is Node]
    node.frozen = True
    return node


def receiver(node: Node, method: str, arguments: Sequence[object]) -> Any:
    """The str, bytes or int on which a node's method is really called."""
    owners = [sample for sample in (0, "", b"") if hasattr(sample, method)]
    if len(owners) == 1:
        return node.coerce(owners[0])
    return node.coerce(arguments[0] if arguments and method in _BY_ARGUMENT else None)


def _forwarded(method: str) -> Callable[..., Any]:
    def call(node: Node, *arguments: Any) -> Any:
        values = [argument.coerce() if isinstance(argument, Node) else argument for argument in arguments]
        return getattr(receiver(node, method, values), method)(*values)

    return call


def _dunders(names: str) -> list[str]:
    return [f"__{name}__" for name in names.split()]


_BY_ARGUMENT = {
    *_dunders("add radd sub rsub mod rmod floordiv rfloordiv truediv rtruediv xor rxor rand divmod"),
    *_dunders("lshift rlshift rshift rrshift lt le gt ge contains"),
    *("count", "find", "rfind", "index", "rindex", "partition", "rpartition"),
    *("startswith", "endswith", "removeprefix", "removesuffix"),
}
_BY_OWN_TYPE = {
    *_dunders("mul rmul and or ror pow rpow neg pos abs invert"),
    *(name for name in dir(str) if name.startswith(("is", "split")) or name.endswith(("strip", "just"))),
    *("lower", "upper", "title", "capitalize", "casefold", "swapcase", "center", "zfill", "rsplit"),
    *("hex", "bit_count", "bit_length"),
}
for _method in _BY_ARGUMENT | _BY_OWN_TYPE:
    setattr(Node, _method, _forwarded(_method))

# What an index finds where there is no such child. No constraint holds for it.
MISSING = Node(Rule("missing", NOWHERE, _NO_LIMIT, terminal=True), [b""])
MISSING.frozen = True
