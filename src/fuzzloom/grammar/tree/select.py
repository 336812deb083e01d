"""Finding the nodes that a selector matches."""

from fuzzloom.grammar.syntax.selectors import Child, Descendant, Selector
from fuzzloom.grammar.tree.node import MISSING, Node

Bindings = dict[str, Node]  # the node that each quantified variable stands for
Index = dict[str, list[Node]]  # the nodes of each symbol


def select(selector: Selector, index: Index, bindings: Bindings) -> list[Node]:
    nodes = [bindings[selector.root]] if selector.bound else index.get(selector.root, [])
    for step in selector.steps:
        if isinstance(step, Child) and len(nodes) == 1:
            nodes = nodes[0].kids_named(step.name)
        elif isinstance(step, Child):
            nodes = [child for node in nodes for child in node.kids_named(step.name)]
        elif isinstance(step, Descendant):
            nodes = [below for node in nodes for below in node.subtree() if below.rule.name == step.name]
        else:
            nodes = [_item(node, step) for node in nodes]
    return nodes


def _item(node: Node, key: int | slice) -> Node:
    try:
        return node[key]
    except IndexError:
        return MISSING


def index_of(root: Node) -> Index:
    index: Index = {}
    for node in root.subtree():
        name = node.rule.name
        if name in index:
            index[name].append(node)
        else:
            index[name] = [node]
    return index
