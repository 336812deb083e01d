import fluent.syntax
import ftllexengine.syntax

from bench.bugs.peers.arguments import document
from bench.bugs.peers.entries import Entry
from fuzz_atheris.support.fluent.checks.reading import check_parsers

ENTRIES = [Entry([document("parser/*.ftl")], check_parsers, [ftllexengine.syntax.parse, fluent.syntax.parse])]
