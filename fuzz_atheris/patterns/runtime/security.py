"""Hostile resources, arguments, functions and locales, against the documented limits."""

from typing import Any

from babel import Locale
from ftllexengine import FluentBundle, FrozenFluentError, fluent_function
from ftllexengine.runtime import create_default_registry

from fuzz_atheris.support.cldr import locales
from fuzz_atheris.support.fluent.cache import large_arguments
from fuzz_atheris.support.fluent.cache.sessions import BareCache, Slot, Twins, variation
from fuzz_atheris.support.fluent.localized import locale_codes
from fuzz_atheris.support.fluent.runtime import arguments, probes, shapes
from fuzz_atheris.support.fluent.runtime.bundles import (
    LIBRARIES,
    LexBundle,
    empty_bundle,
    kind_of,
    outcome_of,
)
from fuzz_atheris.support.fluent.runtime.programs import CYCLIC, Author, Request, nesting, pattern, program_of
from fuzz_atheris.support.fluent.runtime.reference_fluent import MAX_PART_LENGTH, MAX_PARTS
from fuzz_atheris.support.fluent.runtime.reference_lex import MAX_DEPTH, MAX_EXPANSION_SIZE, LexReference
from fuzz_atheris.support.fluent.runtime.shapes import PRINTS_X, X
from fuzz_atheris.support.fluent.syntax.tree import Message
from fuzz_common import Case, attempt, raises
from fuzzloom.values import text


def security_recursion(case: Case) -> None:
    """Nesting up to `max_nesting_depth` loads and one more does not; no cycle or chain fills the stack."""
    style = case.integer(0, 63)
    if style < 24:
        limit = None if style == 23 else case.integer(1, 14)
        depth = max(1, (limit or MAX_DEPTH) + case.integer(-1, 1))
        program = program_of(shapes.nest(case, depth), max_depth=limit)
        junk = attempt(lambda: empty_bundle(program).add_resource(program.source), FrozenFluentError)
        raised = isinstance(junk, FrozenFluentError)
        known = (
            isinstance(junk, FrozenFluentError)
            and limit is None
            and depth <= MAX_DEPTH
            and (kind_of(junk), junk.category) == ("MAX_DEPTH_EXCEEDED", "resolution")
            and junk.message == f"Maximum nesting depth ({MAX_DEPTH}) exceeded"
        )
        case.check(
            not raised and bool(junk) == (depth > (limit or MAX_DEPTH)),
            "nesting is refused just past the limit",
            cause="loading counts nodes, not placeables" if known else None,
            got=junk,
            source=program.source,
            settings=program,
        )
        if not junk:
            with case.part(LexBundle.name):
                LexBundle(case, program).format("start", {"x": 1})
    elif style < 63:
        slack, author = case.integer(0, 3), Author(case, CYCLIC)
        program = author.whole_program()
        program = program.but(max_depth=max(1, nesting(tuple(program.entries)) + slack))
        for library in LIBRARIES:
            with case.part(library.name):
                library(case, program).format_all(author.args)
    else:
        # The bundle is documented to lower a limit that the interpreter's stack could not honour.
        program = program_of(*shapes.chain(case, 400, ("end",)), max_depth=case.integer(400, 5000))
        with case.part(LexBundle.name):
            bundle = LexBundle(case, program)
            bundle.check_stack(Request("start"), bundle.run(Request("start")))


def security_memory(case: Case) -> None:
    """Large values and wide messages format as small ones do, up to each library's limit on size."""
    style, nudge = case.integer(0, 3), case.integer(-2, 2)
    args: dict[str, Any] = {"x": ""}
    if style == 0:
        count = case.integer_near(1, 70)
        program, args = program_of(shapes.wide(count)), {"x": case.integer_near(0, count)}
    elif style == 1:
        width = case.choice((9, 10, 27, 36, 37))
        program = program_of(*shapes.fan([width, MAX_PARTS // width + nudge], X))
    else:
        program = program_of(*shapes.fan([case.integer(1, 2)], X), isolating=case.boolean())
        args = {"x": "x" * ((MAX_PART_LENGTH, MAX_EXPANSION_SIZE)[style - 2] + nudge)}
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            bundle.format("start", args)
            if style == 0:
                bundle.format("start", None, f"a{min(args['x'], count - 1)}")


def security_cache_poison(case: Case) -> None:
    """NaN, infinity, floats and odd containers format or are refused, and spoil no later answer."""
    author = Author(case, ("variable", "select", "builtin", "function"), arguments.hostile_value)
    program = author.program(Message("poisoned", pattern(author.select(), *author.pattern())))
    request = Request("poisoned", author.args)
    for library in LIBRARIES:
        with case.part(library.name):
            library(case, program).format(*request)
    with case.part(LexBundle.name):
        twins = Twins(case, program, {})
        for asked in (
            request,
            variation(case, request),
            Request("poisoned", dict.fromkeys(author.variables, 1)),
            request,
        ):
            twins.format(asked)


def security_function_inject(case: Case) -> None:
    """A function stays in its own bundle, its exception stays private, and re-entry shares one limit."""
    limit, wanted, secret = case.integer(2, 12), case.integer(1, 14), "secret" + text.text(case, 6)
    kind, registry = case.choice((KeyError, ValueError, TypeError, OSError)), create_default_registry()
    options: dict[str, Any] = {
        "strict": False,
        "max_nesting_depth": limit,
        "functions": case.choice((None, registry)),
    }
    locale = case.choice(locales.VARIED_LOCALES)
    bundles = [FluentBundle(locale, use_isolating=False, **options) for _ in case.times(1, 2)]
    levels: list[int] = []

    def again() -> str:
        levels.append(len(levels))
        return bundles[len(levels) % len(bundles)].format_pattern("m")[0] if len(levels) < wanted else "end"

    def leak() -> str:
        raise kind(secret)

    for bundle in bundles:
        bundle.add_resource('m = { AGAIN() }\nleak = { LEAK() }\nwhere = { WHERE("a") }')
        bundle.add_function("AGAIN", again)
    got = bundle.format_pattern("m")[0]
    case.check(
        (len(levels), got) == (min(limit, wanted), "end" if wanted <= limit else "{m}"),
        "re-entry through a function stops at the depth limit",
        limit=limit,
        wanted=wanted,
        levels=len(levels),
        got=got,
    )
    bundle.add_function("LEAK", leak)
    bundle.add_function("WHERE", fluent_function(inject_locale=True)(lambda item, code: f"{item} {code}"))
    failed, where = outcome_of(bundle, Request("leak")), outcome_of(bundle, Request("where"))
    case.check(
        (failed.text, failed.kinds) == ("{!LEAK}", ["FUNCTION_FAILED"]) and "secret" not in repr(failed),
        "a function's exception is reported without its text",
        got=failed,
    )
    case.check(
        where.text == f"a {locale.lower()}", "a function that asks for the locale gets it last", got=where
    )
    others = [*registry, *FluentBundle(locale).function_registry]
    case.check("AGAIN" not in others, "a function is added to one bundle only", others=others)


def security_locale_explosion(case: Case) -> None:
    """Each spelling of a real locale is accepted; a malformed or overlong code is a ValueError."""
    code = locales.locale_code(case)
    bundle = FluentBundle(spelling := locale_codes.padded(case, code))
    got = bundle.locale, bundle.get_babel_locale()
    case.equal(
        got, (code.lower(), str(Locale.parse(code))), "a locale has one canonical form", spelling=spelling
    )
    hostile = locale_codes.damaged(case, code)
    error = attempt(lambda: FluentBundle(hostile), ValueError)
    too_long = len(hostile.strip()) > locale_codes.MAX_CODE_LENGTH
    case.check(
        (isinstance(error, ValueError) or locale_codes.WELL_FORMED.fullmatch(hostile.strip()))
        and too_long == ("maximum length" in str(error)),
        "a malformed or overlong locale is refused",
        locale=hostile,
        error=error,
    )


def security_expansion_budget(case: Case) -> None:
    """`max_expansion_size` bounds the output, marks and fallbacks included, and the work done to make it."""
    nudge, share = case.integer(-1, 1), case.choice((8, 8, 1, 2, 3, 4, 5, 6, 7))
    if case.boolean():
        author = Author(case)
        program, args = author.program(Message("start", author.pattern())), author.args
    else:
        widths = [case.integer(1, 5) for _ in case.times(1, 4)]
        program = program_of(*shapes.fan(widths, X), isolating=case.boolean())
        args = case.choice(({"x": "lol"}, {"x": "."}, {}, {"x": ""}))
    unbounded = LexReference(program)
    size = len(unbounded.format(Request("start", args)).text)
    budget = max(1, case.choice((unbounded.charged, size)) * share // 8 + nudge)
    with case.part(LexBundle.name):
        bundle, counted = LexBundle(case, program.but(max_size=budget)), probes.CountedArguments(args)
        got = bundle.run(Request("start", counted))
        bundle.check(len(got.text) <= budget, "the output stays within max_expansion_size")
        in_proportion, cause = counted.reads <= budget + len(program.source), None
        if not in_proportion and size == 0:
            needed = probes.CountedArguments(args)
            LexReference(bundle.program).format(Request("start", needed))
            cause = "empty text is free" if counted.reads == needed.reads else None
        bundle.check(
            in_proportion, "the work stays in proportion to max_expansion_size", cause, reads=counted.reads
        )
        bundle.judge(Request("start", args), got)


def security_dag_expansion(case: Case) -> None:
    """A deep argument, or one that shares its parts, is keyed up to the limits in bounded stack and time."""
    style, leaf = case.integer(0, 15), probes.CountedList()
    with case.part(LexBundle.name):
        if style < 4:
            levels = case.integer(1, 8)
            LexBundle(case, PRINTS_X).format("m", {"x": large_arguments.doubled(leaf, levels)})
            case.check(
                leaf.walks <= 2 * levels,
                "a part that an argument shares is not walked once for each path to it",
                cause="once for each path" if leaf.walks == 2**levels else None,
                levels=levels,
                walks=leaf.walks,
            )
        elif style == 4:
            cache = BareCache(case, {})
            cache.get(Slot(Request("m", {"x": large_arguments.doubled(leaf, case.integer(11, 14))})))
            cache.finish()
        else:
            Twins(case, PRINTS_X, {}).format(Request("m", {"x": large_arguments.near_a_key_limit(case)}))


def security_dict_functions(case: Case) -> None:
    """Only a FunctionRegistry is taken as `functions`, and only a positive int as a limit."""
    pairs = [(text.word(case, 3).upper(), arguments.echo) for _ in case.times(0, 2)]
    functions = case.choice((dict, list, tuple))(pairs)
    refused = raises(lambda: FluentBundle("en", functions=functions), TypeError)
    case.check(refused, "functions that are not in a registry are a TypeError", functions=functions)
    name = case.choice(
        ("max_expansion_size", "max_source_size", "max_parse_errors", "max_stream_line_length")
    )
    limit: Any = case.choice((case.integer(-2, 2), True, 1.0, "1"))
    error = attempt(lambda: FluentBundle("en", **{name: limit}), TypeError, ValueError)
    expected = TypeError if type(limit) is not int else ValueError if limit < 1 else FluentBundle
    case.check(
        type(error) is expected, "a limit must be a positive int", cause=name, limit=limit, error=error
    )
