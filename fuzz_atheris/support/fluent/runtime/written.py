"""A program from a source that the fuzzer wrote itself, as each library's own parser reads it."""

import re
from collections.abc import Sequence

from fuzz_atheris.support.cldr.locales import VARIED_LOCALES
from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX, FTLLEXENGINE
from fuzz_atheris.support.fluent.runtime import arguments
from fuzz_atheris.support.fluent.runtime.bundles import Bundle, LexBundle
from fuzz_atheris.support.fluent.runtime.programs import Definition, Program
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_common import Case, Draws

# The work can be exponential in the references, and other patterns see to the limits on size and depth.
_MAX_CHARACTERS = 600
_MAX_BRACKETS = 30
_MAX_REFERENCES = 12
_MAX_DIGITS = 12
# No tree can hold such an escape; what the parsers make of it is for fuzz_parser.
_NO_CODE_POINT = re.compile(r"\\U(?!0|10)")


def read(case: Case, library: type[Bundle]) -> tuple[Program, dict[str, object]]:
    """The program, and a value for each of its variables."""
    program, draws = program_in(case.text(), library), Draws(case.data[::-1])
    case.share("written resources with entries", program.entries)
    program = program.but(locale=draws.choice(VARIED_LOCALES), isolating=draws.boolean())
    return program, {name: arguments.simple_value(draws) for name in variables(program.entries)}


def program_in(source: str, library: type[Bundle]) -> Program:
    """Empty if the source is out of bounds."""
    source = source[:_MAX_CHARACTERS]
    if source.count("{") + source.count("(") > _MAX_BRACKETS or _NO_CODE_POINT.search(source):
        source = ""
    syntax = FTLLEXENGINE if library is LexBundle else FLUENT_SYNTAX
    resource = syntax.to_tree(syntax.parse(source))
    nodes = list(tree.walk(resource))
    references = sum([isinstance(node, tree.MessageReference | tree.TermReference) for node in nodes])
    if references > _MAX_REFERENCES or not all(map(_in_bounds, nodes)):
        source, resource = "", ()
    entries = [entry for entry in resource if isinstance(entry, tree.Message | tree.Term)]
    return Program(entries, source, junk=sum([isinstance(entry, tree.Junk) for entry in resource]))


def variables(entries: Sequence[Definition]) -> list[str]:
    return sorted({node.id for node in tree.walk(tuple(entries)) if type(node) is tree.VariableReference})


def _in_bounds(node: object) -> bool:
    """The references know only the options that an Author writes."""
    if isinstance(node, tree.FunctionReference):
        return node.id == "SHOW" or not node.arguments.named
    return not isinstance(node, tree.NumberLiteral) or len(node.raw) <= _MAX_DIGITS
