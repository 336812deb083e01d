"""The two Fluent libraries behind one face."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import fluent.syntax
import ftllexengine.syntax

from fuzz_atheris.support.fluent.checks import imitations, triggers
from fuzz_atheris.support.fluent.syntax import fluent_syntax_ast, ftllexengine_ast
from fuzz_atheris.support.fluent.syntax.quirks import (
    FLUENT_SYNTAX_QUIRKS,
    FTLLEXENGINE_DIALECT,
    FTLLEXENGINE_QUIRKS,
    Quirk,
)
from fuzz_atheris.support.fluent.syntax.scanner import Rules
from fuzz_atheris.support.fluent.syntax.tree import Resource
from fuzz_atheris.support.fluent.syntax.writer import spelled
from fuzz_common import Triggers

# It warns each time that it reaches a limit, which here is all the time.
logging.getLogger("ftllexengine.syntax.parser.core").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Library:
    name: str
    parse: Callable[[str], Any]
    serialize: Callable[[Any], str]
    to_tree: Callable[[Any], Resource]
    to_exact_tree: Callable[[Any], Resource]  # with text split as the library split it
    from_tree: Callable[[Resource], Any]
    writable: Callable[[Resource], Resource]  # the nearest tree that its serializer undertakes to write
    rules: Rules
    quirks: frozenset[Quirk]
    # The functions that it is in once for each level of nesting: what opens the level, and its frames.
    levels: dict[str, tuple[str, int]] = field(hash=False)
    imitation: imitations.Imitation
    miswrites: Triggers[Resource]
    drifts: Triggers[Resource]


FTLLEXENGINE = Library(
    name="ftllexengine",
    parse=ftllexengine.syntax.parse,
    serialize=ftllexengine.syntax.serialize,
    to_tree=ftllexengine_ast.to_normal_tree,
    to_exact_tree=ftllexengine_ast.to_tree,
    from_tree=ftllexengine_ast.from_tree,
    writable=lambda resource: resource,
    rules=Rules(max_depth=100, max_junk=100, max_name=256, max_number=1000, dialect=FTLLEXENGINE_DIALECT),
    quirks=FTLLEXENGINE_QUIRKS,
    levels={"parse_placeable": ("{", 2)},
    imitation=imitations.Ftllexengine(),
    miswrites=triggers.FTLLEXENGINE_MISWRITES,
    drifts=triggers.FTLLEXENGINE_DRIFTS,
)
FLUENT_SYNTAX = Library(
    name="fluent.syntax",
    parse=fluent.syntax.parse,
    serialize=lambda resource: fluent.syntax.serialize(resource, with_junk=True),
    to_tree=fluent_syntax_ast.to_tree,
    to_exact_tree=fluent_syntax_ast.to_tree,
    from_tree=fluent_syntax_ast.from_tree,
    writable=spelled,
    rules=Rules(),
    quirks=FLUENT_SYNTAX_QUIRKS,
    levels={"get_placeable": ("{", 6), "get_variants": ("->", 4), "get_call_arguments": ("(", 6)},
    imitation=imitations.FluentSyntax(),
    miswrites=triggers.FLUENT_SYNTAX_MISWRITES,
    drifts=triggers.FLUENT_SYNTAX_DRIFTS,
)
LIBRARIES = (FTLLEXENGINE, FLUENT_SYNTAX)
