"""A Fluent syntax tree that belongs to neither library: no spans, text as `str`, names as `str`.

No node is changed once it is made. They are not frozen only because that triples the cost of making one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from dataclasses import field as dataclass_field
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(slots=True, unsafe_hash=True)
class StringLiteral:
    value: str  # with its escapes decoded
    # With them as they were written, where the AST keeps that. Trees are compared and walked without it.
    spelling: str = dataclass_field(default="", kw_only=True, compare=False, repr=False)


@dataclass(slots=True, unsafe_hash=True)
class NumberLiteral:
    raw: str


@dataclass(slots=True, unsafe_hash=True)
class VariableReference:
    id: str


@dataclass(slots=True, unsafe_hash=True)
class MessageReference:
    id: str
    attribute: str | None = None


@dataclass(slots=True, unsafe_hash=True)
class NamedArgument:
    name: str
    value: StringLiteral | NumberLiteral


@dataclass(slots=True, unsafe_hash=True)
class CallArguments:
    positional: tuple["InlineExpression", ...] = ()
    named: tuple[NamedArgument, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class TermReference:
    id: str  # without the dash
    attribute: str | None = None
    arguments: CallArguments | None = None


@dataclass(slots=True, unsafe_hash=True)
class FunctionReference:
    id: str
    arguments: CallArguments = dataclass_field(default_factory=CallArguments)


@dataclass(slots=True, unsafe_hash=True)
class Variant:
    key: str | NumberLiteral
    value: "Pattern"
    default: bool = False


@dataclass(slots=True, unsafe_hash=True)
class SelectExpression:
    selector: "InlineExpression"
    variants: tuple[Variant, ...]


@dataclass(slots=True, unsafe_hash=True)
class Placeable:
    expression: "Expression"


@dataclass(slots=True, unsafe_hash=True)
class Attribute:
    id: str
    value: "Pattern"


@dataclass(slots=True, unsafe_hash=True)
class Message:
    id: str
    value: "Pattern | None"
    attributes: tuple[Attribute, ...] = ()
    comment: str | None = None


@dataclass(slots=True, unsafe_hash=True)
class Term:
    id: str  # without the dash
    value: "Pattern"
    attributes: tuple[Attribute, ...] = ()
    comment: str | None = None


@dataclass(slots=True, unsafe_hash=True)
class Comment:
    content: str
    level: int = 1  # the number of # signs


@dataclass(slots=True, unsafe_hash=True)
class Junk:
    content: str


InlineExpression: TypeAlias = (
    StringLiteral
    | NumberLiteral
    | VariableReference
    | MessageReference
    | TermReference
    | FunctionReference
    | Placeable
)
Expression: TypeAlias = InlineExpression | SelectExpression
Pattern: TypeAlias = tuple[str | Placeable, ...]
Entry: TypeAlias = Message | Term | Comment | Junk
Resource: TypeAlias = tuple[Entry, ...]

# The nodes whose `value` is a pattern.
PATTERN_HOLDERS = (Message, Term, Attribute, Variant)
_ABOVE_PATTERNS = frozenset(
    {*PATTERN_HOLDERS, tuple, Placeable, SelectExpression, TermReference, FunctionReference, CallArguments}
)


def walk(tree: object) -> Iterator[Any]:
    """Every node of a node or a tuple of nodes, parents first."""
    stack: list[Any] = [tree]
    while stack:
        node = stack.pop()
        if type(node) is tuple:
            stack.extend(reversed(node))
        elif fields := getattr(node, "__match_args__", None):
            yield node
            stack.extend([getattr(node, field) for field in reversed(fields)])


def name_fields(node: object) -> list[str]:
    """The fields of a node that hold an identifier, in the order of the source."""
    return [field for field in ("id", "attribute", "name", "key") if type(getattr(node, field, None)) is str]


def rewrite(tree: T, change: Callable[[Any], Any]) -> T:
    """A copy in which each node has gone through `change`, children first."""
    node: Any = tree
    if type(node) is tuple:
        node = tuple([rewrite(item, change) for item in node])
    elif fields := getattr(node, "__match_args__", None):
        node = change(type(node)(*[rewrite(getattr(node, field), change) for field in fields]))
    result: T = node
    return result


def rewrite_patterns(tree: T, change: Callable[[Pattern], Pattern]) -> T:
    """The tree with each pattern put through `change`, innermost first.

    The oracles spend much time here, so it looks only where patterns can be, and shares the rest.
    """
    node: Any = tree
    kind = type(node)
    if kind is tuple:
        node = tuple(
            [rewrite_patterns(item, change) if type(item) in _ABOVE_PATTERNS else item for item in node]
        )
    elif kind is Placeable:
        if type(node.expression) in _ABOVE_PATTERNS:
            node = Placeable(rewrite_patterns(node.expression, change))
    elif kind is Message or kind is Term:
        value = None if node.value is None else rewrite_patterns(node.value, change)
        attributes = node.attributes and rewrite_patterns(node.attributes, change)
        node = kind(node.id, None if value is None else change(value), attributes, node.comment)
    elif kind is Variant:
        node = Variant(node.key, change(rewrite_patterns(node.value, change)), node.default)
    elif kind is Attribute:
        node = Attribute(node.id, change(rewrite_patterns(node.value, change)))
    elif kind in _ABOVE_PATTERNS:
        node = kind(*[rewrite_patterns(getattr(node, field), change) for field in node.__match_args__])
    result: T = node
    return result


def joined(elements: "Pattern | list[str | Placeable]") -> Pattern:
    """The elements with neighbouring texts made one, and empty texts dropped."""
    result: list[str | Placeable] = []
    text = ""
    for element in elements:
        if isinstance(element, str):
            text += element
        else:
            result += (text, element) if text else (element,)
            text = ""
    return (*result, text) if text else tuple(result)


def replace_values(resource: Resource, old: Pattern | None, new: Pattern | None) -> Resource:
    """Each message whose value is `old` gets `new`: a value that is missing and an empty one look alike."""
    return tuple([replace(e, value=new) if type(e) is Message and e.value == old else e for e in resource])


def without_junk(resource: Resource) -> Resource:
    return tuple([entry for entry in resource if type(entry) is not Junk])


def has_junk(resource: Resource) -> bool:
    return Junk in map(type, resource)
