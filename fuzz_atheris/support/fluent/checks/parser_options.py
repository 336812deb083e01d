"""Checks of the parsers' limits and of their other ways in."""

import re
import sys
from dataclasses import replace
from itertools import chain
from typing import Any

import fluent.syntax
from ftllexengine import UNLIMITED
from ftllexengine.syntax import FluentParserV1, Junk, Resource, parse_stream

from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX, FTLLEXENGINE, Library
from fuzz_atheris.support.fluent.checks.reading import check_parser
from fuzz_atheris.support.fluent.syntax import reference, tree
from fuzz_atheris.support.fluent.syntax.compare import difference, meaning
from fuzz_atheris.support.fluent.syntax.shapes import Level, nested
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzz_common import Case, Quirks, attempt, raises

_REPORTED_LIMITS = {"max_source_size": 10_000_000, "max_nesting_depth": FTLLEXENGINE.rules.max_depth}
_TOO_DEEP = "PARSE_NESTING_DEPTH_EXCEEDED"
_PLAIN_JUNK = "PARSE_JUNK", "Parse error"


def limited(*, max_depth: int = 100, max_junk: int = 100) -> Library:
    """ftllexengine with limits of our choosing."""
    parser = FluentParserV1(max_nesting_depth=max_depth, max_parse_errors=max_junk)
    rules = replace(FTLLEXENGINE.rules, max_depth=max_depth, max_junk=max_junk)
    return replace(FTLLEXENGINE, parse=parser.parse, rules=rules)


def check_depth_limit(case: Case, library: Library, nesting: list[Level], junk_follows: bool) -> None:
    """One level too many makes junk of that message alone, and its annotation says why."""
    source = write((tree.Message("deep", nested(nesting)),)) + "broken\n" * junk_follows + "next = { 1 }\n"
    reading = check_parser(case, library, source)
    if not (reading and reading.is_right):
        return
    limit = library.rules.max_depth
    # Only a placeable sets the parser's flag, and nothing clears it.
    is_flagged = len(nesting) > limit and nesting[limit] not in ("function", "term")
    known = (_TOO_DEEP, f"Nesting depth limit exceeded (max: {limit})") if is_flagged else _PLAIN_JUNK
    for entry in reading.native.entries:
        if isinstance(entry, Junk):
            is_deep = entry.content.startswith("deep")
            actual = [(note.code, note.message) for note in entry.annotations]
            if actual == [known]:
                cause = "missing for a call" if is_deep else "left over from an earlier entry"
            else:
                cause = "missing" if is_deep else "given for no reason"
            evidence = {"source": source, "limit": limit, "actual": actual}
            is_right = (actual[0][0] == _TOO_DEEP) == is_deep
            case.check(is_right, "only junk that is too deep says so", cause, **evidence)


def refuses_size(source: str, *, stream: bool, **limits: int) -> bool:
    """Whether ftllexengine turns the source down as too long."""
    parser = FluentParserV1(**limits)
    read = (lambda: list(parser.parse_stream(lines_of(source)))) if stream else lambda: parser.parse(source)
    return raises(read, ValueError)


def check_limit_is_validated(case: Case) -> None:
    option = case.choice(
        ("max_source_size", "max_parse_errors", "max_stream_line_length", "max_nesting_depth")
    )
    limit: Any = case.integer(-1, 2)
    if option != "max_nesting_depth":
        limit = case.choice((limit, limit, True, 1.0, UNLIMITED))
    options = {option: limit}
    outcome = attempt(lambda: FluentParserV1(**options), TypeError, ValueError)
    if limit is UNLIMITED:
        expected: type = FluentParserV1
    else:
        expected = TypeError if type(limit) is not int else FluentParserV1 if limit > 0 else ValueError
    case.check(type(outcome) is expected, "a limit is a positive integer", option, limit=limit)
    if isinstance(outcome, FluentParserV1):
        for name, default in _REPORTED_LIMITS.items():
            given = options.get(name, default)
            is_kept = getattr(outcome, name) == (sys.maxsize if given is UNLIMITED else given)
            case.check(is_kept, "a parser reports the limit in force", name, options=options)


def lines_of(source: str) -> list[str]:
    return re.findall("[^\n]*\n|[^\n]+", source)


def check_stream(case: Case, source: str) -> None:
    """`parse_stream` over a file's lines agrees with `parse`, or with the grammar where `parse` does not."""
    source = re.sub("\r(?!\n)", "\n", source)  # as reading a file in text mode does
    streamed = FTLLEXENGINE.to_tree(Resource(tuple(parse_stream(lines_of(source)))))
    whole = FTLLEXENGINE.to_tree(FTLLEXENGINE.parse(source))
    wrong = difference(meaning(whole), meaning(streamed))
    cause = None
    if wrong and meaning(streamed) != meaning(reference.parse(source, FTLLEXENGINE.rules)):
        blocks = re.split(r"(?:\A|\n)(?: *(?:\n|\Z))+", source.replace("\r\n", "\n"))
        trees = [reference.parse(block, FTLLEXENGINE.rules, Quirks(FTLLEXENGINE.quirks)) for block in blocks]
        unexplained = difference(tuple(chain.from_iterable(trees)), streamed)
        cause = unexplained.cause if unexplained else "a blank line inside an entry ends it"
    case.check(
        not cause, "a stream gives the entries of the whole source", cause, source=source, actual=streamed
    )


def check_fluent_syntax_options(case: Case, source: str) -> None:
    """Spans change nothing else, and `parse_entry` gives the first entry that is no comment."""
    whole = FLUENT_SYNTAX.to_tree(FLUENT_SYNTAX.parse(source))
    bare = fluent.syntax.parse(source, with_spans=False)
    wrong = difference(whole, FLUENT_SYNTAX.to_tree(bare))
    case.check(not wrong, "spans do not change the tree", wrong and wrong.cause, source=source)
    case.check(all(node.span is None for node in [bare, *bare.body]), "spans can be left out", source=source)

    first = next((entry for entry in whole if not isinstance(entry, tree.Comment)), tree.Junk(""))
    entry = fluent.syntax.FluentParser().parse_entry(source)
    expected = first if isinstance(first, tree.Junk) else replace(first, comment=None)
    wrong = difference((expected,), FLUENT_SYNTAX.to_tree(fluent.syntax.ast.Resource([entry])))
    case.check(not wrong, "parse_entry gives the first entry", wrong and wrong.cause, source=source)
