"""ftllexengine's validation and strict mode: resources with known defects get exactly those diagnostics."""

import logging
from dataclasses import replace
from itertools import pairwise
from typing import Any

from fuzz_common import Case, Fuzzer, attempt, instrument, raises

# The parser has fuzzers of its own, and tracing it would take half of the time here.
with instrument(
    "ftllexengine.validation",
    "ftllexengine.syntax.validator",
    "ftllexengine.syntax.reference_extraction",
    "ftllexengine.core.reference_graph",
    "ftllexengine.diagnostics",
    "ftllexengine.integrity",
    "ftllexengine.runtime",
):
    from ftllexengine import FluentBundle
    from ftllexengine.diagnostics import FrozenFluentError
    from ftllexengine.integrity import ImmutabilityViolationError
    from ftllexengine.syntax import ast
    from ftllexengine.syntax.parser import FluentParserV1
    from ftllexengine.syntax.validator import validate
    from ftllexengine.validation import validate_resource
    from ftllexengine.validation.resource_graph import detect_long_chains

from fuzz_atheris.support import graphs
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzz_atheris.support.fluent.validation import defects, drafts, errors, nesting, validating
from fuzz_atheris.support.fluent.validation.drafts import Draft, Place, Source, sound, written
from fuzz_atheris.support.fluent.validation.linter import MAX_DEPTH, chain_depths, place_of
from fuzz_atheris.support.fluent.validation.reports import check_report
from fuzz_atheris.support.fluent.validation.strictness import Bundles, failing_placeable
from fuzz_atheris.support.fluent.validation.validating import (
    check_after,
    check_draft,
    check_result,
    check_tree,
)

logging.getLogger("ftllexengine").addHandler(logging.NullHandler())
fuzzer = Fuzzer("integrity", suffix=".ftl")
EMPTY_BUNDLE = FluentBundle("en")


@fuzzer.pattern(weight=8)
def valid_simple(case: Case) -> None:
    """Distinct entries with plain text have no diagnostics; what is not text is a TypeError."""
    check_draft(case, sound(case, 4, max_references=0))
    other: Any = case.choice((b"a = b", None, ["a = b"], 0))
    taker: Any = case.choice((validate_resource, EMPTY_BUNDLE.validate_resource, EMPTY_BUNDLE.add_resource))
    refused = attempt(lambda: taker(other), TypeError)
    case.check(f"not {type(other).__name__}" in str(refused), "a source must be text", got=refused)


@fuzzer.pattern(weight=6)
def valid_complex(case: Case) -> None:
    """References that only lead forward, in selectors, arguments and variants too, have no diagnostics."""
    draft = sound(case, 6, 6)
    defects.term_call(case, draft, positional=0)
    check_draft(case, draft)


@fuzzer.pattern(weight=8)
def syntax_errors(case: Case) -> None:
    """Each broken entry is one error with its text and line, up to the parser's limit of errors."""
    count, limit, draft = case.integer(1, 4), case.choice((None, None, 1, 2, 3)), sound(case, 2, 1)
    for _ in range(count):
        defects.junk(case, draft)
    source = written(case, draft.resource(case))
    result = validate_resource(source.text, parser=FluentParserV1(max_parse_errors=limit))
    ends = [index + 1 for index, entry in enumerate(source.resource) if isinstance(entry, tree.Junk)]
    read = ends[limit - 1] if limit and limit <= count else None
    check_result(case, result, Source(source.text, source.resource[:read], source.lines[:read]))


@fuzzer.pattern(weight=2)
def junk_annotations(case: Case) -> None:
    """Each annotation of junk is one error, at its own span or else the junk's; bare junk is one too."""
    source = "abc\n" * 4

    def span() -> ast.Span | None:
        start = case.integer(-8, len(source))
        return ast.Span(start, len(source)) if start >= 0 else None

    def place(at: ast.Span | None) -> tuple[int | None, int | None]:
        return (at.start // 4 + 1, at.start % 4 + 1) if at else (None, None)

    codes = {"UNEXPECTED_EOF": "UNEXPECTED_EOF", "PARSE_JUNK": "PARSE_JUNK", "E0003": "PARSE_JUNK"}
    notes = [ast.Annotation(case.choice(list(codes)), "why", span=span()) for _ in case.times(0, 3)]
    junk = ast.Junk("?", tuple(notes), span())
    expected = [(codes[note.code], *place(note.span or junk.span)) for note in notes]
    expected = expected or [("VALIDATION_PARSE_ERROR", *place(junk.span))]
    result = validate_resource(source, parser=validating.Prebuilt(ast.Resource((junk,))))
    actual = [(error.code.name, error.line, error.column) for error in result.errors]
    case.equal(actual, expected, "an annotation keeps its code and place")


@fuzzer.pattern(weight=10)
def undefined_refs(case: Case) -> None:
    """A reference to a missing entry is reported wherever it stands, even if the other kind has the name."""
    count, draft = case.integer(1, 3), sound(case)
    for _ in range(count):
        defects.undefined_reference(case, draft)
    check_draft(case, draft)


@fuzzer.pattern(weight=8)
def circular_2way(case: Case) -> None:
    """Two patterns that refer to each other are one cycle, be they messages, terms or attributes."""
    draft = sound(case, 2, 1)
    defects.ring(case, draft, 2)
    check_draft(case, draft)


@fuzzer.pattern(weight=6)
def circular_3way(case: Case) -> None:
    """A ring of three is one cycle, in its direction, and each chord adds the cycles that it closes."""
    chords, draft = case.integer(0, 3), Draft()
    defects.ring(case, draft, 3)
    places = list(draft.patterns)
    for _ in range(chords):
        draft.link(case, [case.choice(places), case.choice(places)])
    check_draft(case, draft)


@fuzzer.pattern(weight=6)
def circular_self(case: Case) -> None:
    """A pattern that refers to itself is a cycle; one that refers to another of its entry's is not."""
    draft = Draft()
    defects.ring(case, draft, 1)
    place = case.choice(list(draft.patterns))
    sibling = place._replace(attribute="sibling")
    draft.patterns[sibling] = ["x"]
    draft.link(case, [sibling, place][:: case.choice((1, -1))])
    check_draft(case, draft)


@fuzzer.pattern(weight=8)
def duplicate_ids(case: Case) -> None:
    """Each repeat of a message, term or attribute is reported; a message and a term may share a name."""
    kinds = [case.choice((defects.duplicate_id, defects.duplicate_attribute)) for _ in case.times(1, 2)]
    draft = sound(case)
    for defect in kinds:
        defect(case, draft)
    check_draft(case, draft)


@fuzzer.pattern(weight=10)
def chain_depth_limit(case: Case) -> None:
    """Each pattern with a chain of over 100 references below it is warned of, shortcuts or not."""
    references, draft = MAX_DEPTH + case.choice((1, 0, -1, 2, 1, 0, 5, -90)), Draft()
    places = draft.add_many(case, references + 1)
    draft.link_plainly(places)
    for _ in range(case.choice((0, 0, 1, 2))):
        start = case.integer(0, references - 2)
        draft.link_plainly([places[start], case.choice(places[start + 2 :])])
    # Parsing so many entries costs more than all the rest, so most cases go without.
    from_source = case.one_in(8)
    check_report(case, check_draft(case, draft) if from_source else check_tree(case, draft.resource(case)))


@fuzzer.pattern(weight=1)
def chain_depth_at_runtime(case: Case) -> None:
    """The warning says that formatting will fail, so the two must draw the line at the same length."""
    side, excess = case.choice((("at", 0), ("under", -1), ("over", 1)))
    draft = Draft({Place(False, "start"): ["x"]})
    bundle = FluentBundle("en", strict=False, use_isolating=False)
    places = [*draft.patterns, *draft.add_many(case, MAX_DEPTH + excess)]
    draft.link_plainly(places)
    source = write(tuple(draft.entries()))
    result = bundle.validate_resource(source)
    bundle.add_resource(source)
    text, faults = bundle.format_pattern("start")
    warned, actual = bool(result.warnings), (result.is_valid, text, list(map(str, faults)))
    # The resolver counts patterns where validation counts references, so it gives up at the last one.
    refusal = f"Maximum resolution depth ({MAX_DEPTH}) exceeded while resolving '{places[-1]}'"
    is_known = actual == (True, "x" * MAX_DEPTH + f"{{{places[-1]}}}", [refusal])
    cause = f"{side} the limit, {warned=}" + ("" if is_known else ", with another result")
    invariant = "a chain is warned of if it cannot be formatted"
    case.check(warned == bool(faults), invariant, cause, source=source, actual=actual)


@fuzzer.pattern(weight=6)
def chain_shapes(case: Case) -> None:
    """Under any limit, each node with a longer chain below it is warned of once, the longest first."""
    limit, nodes = case.integer(0, 11), [f"msg:n{n}" for n in case.times(1, 13)]
    graph = graphs.forward_only(case, nodes, 16)
    for source, targets in graphs.chain(nodes[case.integer(0, 13) :]).items():
        graph[source] |= targets
    expected = {node: depth for node, depth in chain_depths(graph).items() if depth > limit}
    actual = []
    for warning in detect_long_chains(graphs.reordered(case, graph), limit):
        shown, _, total = (warning.context or "").partition(" -> ... (")
        path = [f"msg:{name}" for name in shown.split(" -> ")]
        actual.append((path[0], depth := int(total.removesuffix(" total)") or len(path)) - 1))
        real = all(target in graph.get(source, ()) for source, target in pairwise(path))
        fits = len(path) == min(10, depth + 1) and bool(total) == (depth >= 10)
        case.check(real and fits, "a warning shows the first ten nodes of its chain", warning=warning)
    right = actual == sorted(actual, key=lambda chain: -chain[1]) and sorted(actual) == sorted(
        expected.items()
    )
    case.check(right, "each long chain is warned of, the longest first", expected=expected, actual=actual)


@fuzzer.pattern(weight=6)
def mixed_issues(case: Case) -> None:
    """Defects of all kinds are reported side by side, and a sanitised report cuts or hides the source."""
    kinds, draft = [case.choice(defects.ANY) for _ in case.times(2, 4)], sound(case)
    for defect in kinds:
        defect(case, draft)
    check_report(case, check_draft(case, draft))


@fuzzer.pattern(weight=8)
def semantic_no_default(case: Case) -> None:
    """A select without exactly one default is junk in source, and is reported in a tree."""
    _check_malformed(case, defects.wrong_defaults(case))


@fuzzer.pattern(weight=6)
def semantic_duplicate_variant(case: Case) -> None:
    """Two keys of one select are duplicates if they match the same values, as 1 and 1.0 do, and only then."""
    select, draft = defects.select_with(case, case.integer(2, 4), 1, alike=True), sound(case, 2, 0)
    for _ in case.times(1, 2):
        draft.put(case, select)
    check_draft(case, draft)


@fuzzer.pattern(weight=6)
def semantic_duplicate_named_arg(case: Case) -> None:
    """A call that names an argument twice is junk in source, and is reported in a tree."""
    _check_malformed(case, defects.repeated_argument(case))


@fuzzer.pattern(weight=6)
def semantic_term_positional(case: Case) -> None:
    """Each call of a term with positional arguments is reported at its place; named ones are fine."""
    draft = sound(case, 2, 1)
    defects.term_call(case, draft)
    check_draft(case, draft)


@fuzzer.pattern(weight=6)
def semantic_no_variants(case: Case) -> None:
    """A select with no variants, or on a placeable, is junk in source, and is reported in a tree."""
    _check_malformed(case, case.choice((defects.no_variants, defects.placeable_selector))(case))


@fuzzer.pattern(weight=5)
def semantic_combined(case: Case) -> None:
    """A tree with several defects, empty entries and bare junk among them, has each reported once."""
    count, empty, draft = case.integer(1, 3), case.integer(0, 7), sound(case, 2, 1)
    for _ in range(count):
        draft.put(case, case.choice(defects.MALFORMED)(case))
        case.choice(defects.SEMANTIC)(case, draft)
    nothing: Any = None
    hollow: tree.Resource = tree.Term("hollow", nothing), tree.Message("hollow", None), tree.Junk("?")
    draft.extra += [(entry,) for bit, entry in enumerate(hollow) if empty >> bit & 1]
    check_tree(case, draft.resource(case))


def _check_malformed(case: Case, expression: tree.Expression) -> None:
    in_source, draft = case.boolean(), sound(case, 2, 1)
    if in_source:
        defects.as_junk(case, draft, expression)
        check_draft(case, draft)
    else:
        draft.put(case, expression)
        check_tree(case, draft.resource(case))


@fuzzer.pattern(weight=10)
def strict_syntax_junk(case: Case) -> None:
    """One broken entry makes a strict bundle refuse the whole resource; a lenient one takes the rest."""
    draft = sound(case, 2, 1)
    defects.junk(case, draft)
    Bundles(case).add(draft.resource(case))


@fuzzer.pattern(weight=8)
def strict_format_missing(case: Case) -> None:
    """Whatever is missing, a strict bundle raises with the errors and the text that a lenient one returns."""
    count, bundles, draft = case.integer(0, 5), Bundles(case), sound(case, 2, 0)
    place, hollow = Place(False, "tested", case.choice((None, "a"))), Place(False, "hollow", "a")
    faults = [failing_placeable(case, draft) for _ in range(count)]
    draft.patterns |= {place: ["x", *(placeable for placeable, _, _ in faults)], hollow: ["x"]}
    bundles.add(draft.resource(case))
    bundles.format(place, "x" + "".join(shown for _, shown, _ in faults), [code for _, _, code in faults])
    absent = {
        "MESSAGE_NOT_FOUND": draft.unused(case, is_term=False),
        "ATTRIBUTE_NOT_FOUND": hollow._replace(attribute="b"),
        "MESSAGE_NO_VALUE": hollow.entry,
    }
    code = case.choice(list(absent))
    bundles.format(absent[code], f"{{{absent[code]}}}", [code])


@fuzzer.pattern(weight=6)
def strict_format_cycle(case: Case) -> None:
    """Formatting goes once round a ring, and ends with one error that gives the path."""
    length, lead_in, bundles, draft = case.integer(1, 5), case.integer(0, 2), Bundles(case), Draft()
    places = [Place(False, "start"), *draft.add_many(case, lead_in + length - 1)]
    draft.patterns[places[0]] = ["x"]
    path = [*places, places[lead_in]]
    draft.link_plainly(path)
    bundles.add(draft.resource(case))
    messages = bundles.format(places[0], "x" * len(places) + f"{{{path[-1]}}}", ["CYCLIC_REFERENCE"])
    named = [message.endswith(": " + " -> ".join(map(str, path))) for message in messages] == [True]
    case.check(named, "a cycle's error gives its path", messages=messages, path=path)


@fuzzer.pattern(weight=8)
def strict_add_invalid(case: Case) -> None:
    """A refusal lists every broken entry, and leaves the bundle with what it had."""
    count, bundles, first, second = case.integer(2, 5), Bundles(case), sound(case, 2, 0), sound(case, 2, 0)
    for _ in range(count):
        defects.junk(case, second)
    bundles.add(first.resource(case))
    bundles.add(second.resource(case))


@fuzzer.pattern(weight=5)
def strict_combined(case: Case) -> None:
    """Over several resources, junk, repeated names and unasked replacements are each refused as such."""
    bundles, pool = Bundles(case), Draft()
    pool.add_many(case, 8)
    entries = pool.entries()
    for _ in case.times(2, 3):
        flaws, draft = case.integer(0, 15), Draft()
        draft.extra = [tuple(entries[case.integer(0, 7) :])]
        if flaws % 4 == 3:
            draft.extra.append(tuple(entries[case.integer(0, 7) :]) * case.integer(1, 2))
        if flaws >= 12:
            defects.junk(case, draft)
        bundles.add(draft.resource(case))


@fuzzer.pattern(weight=8)
def cross_shadow(case: Case) -> None:
    """An entry shadows a known one of the same name and kind, and no other."""
    through_bundle, draft = case.boolean(), sound(case, 4, 2)
    earlier, later = drafts.split(case, draft)
    again = [replace(case.choice(draft.entries()), value=("x",)) for _ in case.times(1, 2)]
    check_after(case, earlier, (*later, *again), through_bundle=through_bundle)


@fuzzer.pattern(weight=10)
def cross_cycle(case: Case) -> None:
    """A cycle is found when part of it is in known entries, and none is found where there is none."""
    through_bundle, closed, draft = case.boolean(), not case.one_in(4), Draft()
    places = case.many(2, 5, draft.add)
    draft.link(case, places + places[:closed])
    check_after(case, *drafts.split(case, draft), through_bundle=through_bundle)


@fuzzer.pattern(weight=8)
def cross_undefined(case: Case) -> None:
    """A known entry satisfies a reference of its own kind; its own references are not judged again."""
    through_bundle, count, draft = case.boolean(), case.integer(0, 2), sound(case, 4, 4)
    for _ in range(count):
        defects.undefined_reference(case, draft)
    check_after(case, *drafts.split(case, draft), through_bundle=through_bundle)


@fuzzer.pattern(weight=6)
def cross_chain_depth(case: Case) -> None:
    """A chain is as long when most of it is in known entries."""
    through_bundle, draft = case.one_in(4), Draft()
    places = draft.add_many(case, MAX_DEPTH + case.choice((2, 1, 3, 0, 8)))
    draft.link_plainly(places)
    start = case.integer_near(0, len(places) - 1)
    new = {place.entry for place in places[start : start + case.integer(1, 4)]}
    entries = draft.entries()
    earlier, later = ([e for e in entries if (place_of(e) in new) == is_new] for is_new in (False, True))
    check_after(case, tuple(earlier), tuple(later), through_bundle=through_bundle)


@fuzzer.pattern(weight=4)
def nesting_depth(case: Case) -> None:
    """Validation answers for whatever the parser takes, and tells nesting over its limit from other junk."""
    limit = case.choice((1, 2, 5, 10, 20, 30, MAX_DEPTH))
    nest = nesting.nest(case, max(1, limit + case.integer(-1, 1)))
    source, parser = f"m = {nest.source}\nbroken\n", FluentParserV1(max_nesting_depth=limit)
    if (result := validating.answer(case, source, parser)) is None:
        return
    codes, too_deep = [error.code.name for error in result.errors], nest.levels > limit
    if case.check(
        len(codes) == 1 + too_deep, "only nesting over the limit is junk", nest.kind, source=source
    ):
        # Only a placeable sets the parser's flag, and nothing clears it.
        known = "PARSE_JUNK", "Parse error"
        if too_deep and nest.kind != "calls":
            known = "PARSE_NESTING_DEPTH_EXCEEDED", f"Nesting depth limit exceeded (max: {limit})"
        actual = [(error.code.name, error.message) for error in result.errors]
        dues = [("PARSE_NESTING_DEPTH_EXCEEDED", f"too many {nest.kind}")] * too_deep
        for got, (due, cause) in zip(
            actual, [*dues, ("PARSE_JUNK", "after junk that was too deep")], strict=True
        ):
            cause = cause if got == known else f"{got[0]} for {due}"
            case.check(
                got[0] == due, "junk has the code of its own fault", cause, source=source, actual=actual
            )


@fuzzer.pattern(weight=2)
def tree_limits(case: Case) -> None:
    """The semantic pass takes 100 levels of any kind, and refuses more, or a foreign node, as it says."""
    nest = nesting.nest(case, MAX_DEPTH + case.choice((0, 1, -1, -98)))
    refused = raises(lambda: validate(nest.resource(ast.NumberLiteral(1, "1"))), FrozenFluentError)
    right = refused == (nest.levels > MAX_DEPTH)
    case.check(right, "the semantic pass takes exactly 100 levels", nest.kind, levels=nest.levels)
    foreign: Any = case.choice(("text", None, ast.Identifier("a")))
    message = ast.Message(ast.Identifier("m"), ast.Pattern((foreign,)), ())
    holder = case.choice(
        (ast.Resource((foreign,)), ast.Resource((message,)), nest._replace(levels=2).resource(foreign))
    )
    case.check(raises(lambda: validate(holder), TypeError), "a foreign node is a TypeError", resource=holder)


@fuzzer.pattern(weight=4)
def integrity_errors(case: Case) -> None:
    """An integrity error keeps what it was given, cannot be changed or subclassed, and can be raised."""
    error, attributes, shown = errors.integrity_error(case)
    kind = type(error)
    name = case.choice([*attributes, "new", "_frozen", *(f"_{each}" for each in attributes)])
    changes = {"set": lambda: setattr(error, name, ()), "delete": lambda: delattr(error, name)}
    for verb, change in changes.items():
        case.check(
            raises(change, ImmutabilityViolationError), "an integrity error is frozen", verb, name=name
        )
    transport = case.choice(
        ("__cause__", "__context__", "__traceback__", "__suppress_context__", "__notes__")
    )
    setattr(error, transport, getattr(error, transport, []))
    wrong = [each for each, value in attributes.items() if getattr(error, each) != value]
    wrong += ["repr"] * (repr(error) != shown)
    case.check(
        not wrong, "an integrity error keeps what it was given", wrong[:1], error=error, due=attributes
    )
    bases: tuple[type, ...] = case.choice(((kind,), (kind, errors.Mixin), (errors.Mixin, kind)))
    final = raises(lambda: type("Child", bases, {}), TypeError)
    case.check(final, "a final error has no subclasses", f"as base {bases.index(kind) + 1}", kind=kind)


@fuzzer.pattern(weight=8, raw=True)
def any_source(case: Case) -> None:
    """Any text gets the diagnostics that are due to the tree that it parses to."""
    if (result := validating.answer(case, case.text(), FluentParserV1())) is not None:
        check_result(case, result, validating.parsed(case.text()))
        case.observe(case.text(), [error.line for error in result.errors] + [result.is_valid])


if __name__ == "__main__":
    fuzzer.main()
