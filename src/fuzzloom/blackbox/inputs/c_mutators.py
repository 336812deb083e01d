"""Mutators that know C's syntax, through tree-sitter, and keep a well-formed file well-formed."""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import Any

from fuzzloom.blackbox.names import library

_ASSIGNMENTS = b"= += -= *= /= %= &= |= ^= <<= >>=".split()
_PREFIXES = b"- + ! ~".split()
_LOOPS = ("for_statement", "while_statement", "do_statement")
_IN_A_BLOCK = ("compound_statement", "case_statement")


@cache
def c_parser() -> Any:
    tree_sitter = library("tree_sitter", "c")
    return tree_sitter.Parser(tree_sitter.Language(library("tree_sitter_c", "c").language()))


def _pick(data: bytes, random: Random, wanted: Callable[[Any], bool]) -> Any:
    found, unvisited = [], [c_parser().parse(data).root_node]
    while unvisited:
        node = unvisited.pop()
        unvisited += node.named_children
        if wanted(node):
            found.append(node)
    return random.choice(found) if found else None


def _replaced(data: bytes, node: Any, text: bytes) -> bytes:
    return data[: node.start_byte] + text + data[node.end_byte :]


def _is_statement(node: Any) -> bool:
    """One that another can follow, and that defines no label."""
    return (
        node.type.endswith("_statement")
        and node.type not in ("labeled_statement", "case_statement")
        and node.parent.type in _IN_A_BLOCK
    )


def assignment(data: bytes, random: Random) -> bytes:
    node = _pick(data, random, lambda node: node.type == "assignment_expression")
    if node is None:
        return data
    operator = node.child_by_field_name("operator")
    return _replaced(data, operator, random.choice([new for new in _ASSIGNMENTS if new != operator.text]))


def duplicate_statement(data: bytes, random: Random) -> bytes:
    node = _pick(data, random, _is_statement)
    return _replaced(data, node, node.text + b"\n" + node.text) if node else data


def jump(data: bytes, random: Random) -> bytes:
    """Put a jump that is allowed there before a statement."""
    node = _pick(data, random, _is_statement)
    if node is None:
        return data
    label = b"skip_%d" % random.getrandbits(24)
    choices = [b"goto %s; %s %s:;" % (label, node.text, label)]
    above = node
    while above := above.parent:
        if above.type in (*_LOOPS, "switch_statement"):
            choices.append(b"break; " + node.text)
        if above.type in _LOOPS:
            choices.append(b"continue; " + node.text)
    return _replaced(data, node, random.choice(choices))


def unary(data: bytes, random: Random) -> bytes:
    """Change ++ or --, or put a unary operator before a value."""
    node = _pick(
        data, random, lambda node: node.type in ("update_expression", "unary_expression", "number_literal")
    )
    if node is None:
        return data
    if node.type == "update_expression":
        operand = node.child_by_field_name("argument").text
        return _replaced(data, node, random.choice((b"(++%s)", b"(--%s)", b"(%s++)", b"(%s--)")) % operand)
    return _replaced(data, node, b"(%s(%s))" % (random.choice(_PREFIXES), node.text))
