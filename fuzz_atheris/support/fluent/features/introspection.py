"""The answers that ftllexengine's bundle gives about a name, and those that stand in the source."""

from collections.abc import Callable, Sequence
from typing import Any

from ftllexengine import FluentBundle

from fuzz_atheris.support.fluent.runtime.programs import Program
from fuzz_atheris.support.fluent.syntax.tree import FunctionReference, Message, Term, VariableReference, walk
from fuzz_common import attempt


def in_source(program: Program, name: str) -> dict[str, object]:
    entries = {type(entry): entry for entry in program.entries if entry.id == name}
    message, term = entries.get(Message), entries.get(Term)
    variables = message and _names(message, VariableReference)
    return {
        "has_message": bool(message),
        "get_message": message and name,
        "get_term": term and name,
        "has_attribute": {attribute.id for attribute in message.attributes} if message else set(),
        "get_message_variables": variables,
        "get_all_message_variables": variables,
        "introspect_message": message and (variables, _names(message, FunctionReference)),
        "introspect_term": term and (_names(term, VariableReference), _names(term, FunctionReference)),
    }


def in_bundle(bundle: FluentBundle, name: str, attributes: Sequence[str]) -> dict[str, object]:
    def unless_absent(query: Callable[[str], object]) -> Any:
        answer = attempt(lambda: query(name), KeyError)
        return None if isinstance(answer, KeyError) else answer

    def introspected(query: Callable[[str], object]) -> object:
        found = unless_absent(query)
        return found and (found.get_variable_names(), found.get_function_names())

    message, term = bundle.get_message(name), bundle.get_term(name)
    return {
        "has_message": bundle.has_message(name),
        "get_message": message and message.id.name,
        "get_term": term and term.id.name,
        "has_attribute": {attribute for attribute in attributes if bundle.has_attribute(name, attribute)},
        "get_message_variables": unless_absent(bundle.get_message_variables),
        "get_all_message_variables": bundle.get_all_message_variables().get(name),
        "introspect_message": introspected(bundle.introspect_message),
        "introspect_term": introspected(bundle.introspect_term),
    }


def _names(tree: object, kind: type[VariableReference | FunctionReference]) -> set[str]:
    return {node.id for node in walk(tree) if type(node) is kind}
