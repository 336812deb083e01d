"""The bundles of ftllexengine and fluent.runtime, against reference resolvers and their documented limits."""

from functools import partial
from typing import Any

from fuzz_common import Case, Fuzzer, attempt, instrument, raises

with instrument(
    "ftllexengine.runtime",
    "ftllexengine.core",
    "ftllexengine.diagnostics",
    "ftllexengine.integrity",
    "ftllexengine.localization",
    "fluent.runtime",
):
    import fluent.runtime  # noqa: F401
    import ftllexengine.localization.orchestrator
    import ftllexengine.runtime.bundle  # noqa: F401
    from ftllexengine import CacheConfig, FluentBundle, FrozenFluentError, fluent_function, integrity
    from ftllexengine.runtime import create_default_registry

from babel import Locale

from fuzz_atheris.support.cldr import locales
from fuzz_atheris.support.fluent.cache import damage, large_arguments
from fuzz_atheris.support.fluent.cache.sessions import BareCache, Slot, Twins, variation
from fuzz_atheris.support.fluent.features import fallbacks, intl, introspection, loading, requests
from fuzz_atheris.support.fluent.runtime import arguments, errors, probes, shapes, written
from fuzz_atheris.support.fluent.runtime.bundles import (
    LIBRARIES,
    FluentRuntimeBundle,
    LexBundle,
    empty_bundle,
    kind_of,
    outcome_of,
)
from fuzz_atheris.support.fluent.runtime.programs import (
    CYCLIC,
    EVERYTHING,
    PORTABLE,
    REFERENCES,
    Author,
    Request,
    call,
    nesting,
    pattern,
    program_of,
)
from fuzz_atheris.support.fluent.runtime.reference_fluent import MAX_PART_LENGTH, MAX_PARTS
from fuzz_atheris.support.fluent.runtime.reference_lex import MAX_DEPTH, MAX_EXPANSION_SIZE, LexReference
from fuzz_atheris.support.fluent.runtime.shapes import PRINTS_X, X
from fuzz_atheris.support.fluent.syntax.tree import Message
from fuzzloom.oracles.threads import run_together
from fuzzloom.values import text

# Each `format` and `judge` below compares a result with the library's reference resolver.
fuzzer = Fuzzer("runtime", suffix=".ftl", warn_above={"errors": 0.8})


@fuzzer.pattern(weight=40)
def core_runtime(case: Case) -> None:
    """Formatting follows the reference resolver and gives the same again, with frozen errors."""
    author = Author(case)
    program, more = author.whole_program(), author.arguments()
    with case.part(LexBundle.name):
        bundle = LexBundle(case, program)
        first = bundle.format_all(author.args)
        bundle.format_all(more)
        again = bundle.run(program.requests(author.args)[0])
        bundle.check(again == first[0], "formatting twice gives the same", got=again)
        for error in again.errors[:2]:
            frozen = errors.is_frozen(error)
            case.check(
                frozen and error.verify_integrity(), "an error is frozen and passes its checksum", error=error
            )
    with case.part(FluentRuntimeBundle.name):
        FluentRuntimeBundle(case, program).format_all(author.args)


@fuzzer.pattern(weight=20)
def strict_mode(case: Case) -> None:
    """A strict bundle raises exactly where a lenient one reports errors; the exception holds the result."""
    options: dict[str, Any] = {"cache": CacheConfig()} if case.boolean() else {}
    author = Author(case, CYCLIC if case.boolean() else EVERYTHING)
    program = author.whole_program()
    asked = [*program.requests(author.args), Request("absent"), Request(author.name(0), None, "absent")]
    with case.part(LexBundle.name):
        bundle = LexBundle(case, program, strict=True, **options)
        for request in asked + asked[:1]:
            got = bundle.format(*request)
            bundle.check(
                got.raised == bool(got.errors),
                "strict mode raises instead of returning errors",
                request=request,
                got=got,
            )
        error: Any = attempt(
            lambda: bundle.bundle.format_pattern("absent"), integrity.FormattingIntegrityError
        )
        case.check(
            isinstance(error, Exception) and errors.is_frozen(error) and errors.subjects(error) == {"absent"},
            "the exception is frozen and names the message",
            error=error,
        )


@fuzzer.pattern(weight=15)
def caching(case: Case) -> None:
    """A second answer is as right as the first, even after a message is replaced or its entry is damaged."""
    author = Author(case)
    program = author.program(Message("plain", pattern("old", X)), Message("drawn", author.pattern()))
    with case.part(LexBundle.name):
        bundle = LexBundle(case, program, cache=CacheConfig(size=case.integer(1, 3)))
        bundle.format_all(author.args)
        bundle.format_all(author.args)
        bundle.format("plain")
        damage.inflict(damage.entry_in(bundle.bundle, "plain"), case.choice(damage.PLACES))
        refused = raises(lambda: bundle.run(Request("plain")), integrity.CacheCorruptionError)
        bundle.check(refused, "a damaged entry is not served")
        bundle.format("plain")
        _check_replacing(case, bundle, used=True)
    if case.integer(0, 3) == 3:
        with case.part(FluentRuntimeBundle.name):
            _check_replacing(case, FluentRuntimeBundle(case, program), used=case.boolean())


def _check_replacing(case: Case, bundle: LexBundle | FluentRuntimeBundle, used: bool) -> None:
    old = bundle.format("plain") if used else None
    bundle.overwrite(program_of(Message("plain", ("new",))))
    got = bundle.run(Request("plain"))
    case.check(
        got.text == "new",
        "a message that was replaced is not served",
        "once formatted" if got.text != "new" and repr(got) == repr(old) else None,
        got=got,
    )


@fuzzer.pattern(weight=10)
def concurrent(case: Case) -> None:
    """A thread formats while another is in the middle of a message; only a custom function shuts it out."""
    place = case.choice(("a placeable", "a built-in function", "a custom function", "a placeable", None))
    author, options = Author(case, REFERENCES), {"cache": CacheConfig() if case.boolean() else None}
    stop = {"a built-in function": call("NUMBER", X), "a custom function": call("TEXT", X)}.get(
        place or "", X
    )
    program = author.program(Message("paused", pattern("<", stop, ">")), Message("other", author.pattern()))
    request = Request("other", author.args)
    for library in LIBRARIES if place is None else ():
        with case.part(library.name):
            shared = library(case, program)
            for outcome in run_together([partial(shared.run, request)] * 2):
                shared.judge(request, outcome)
    if place is None:
        return
    with case.part(LexBundle.name):
        bundle = LexBundle(case, program, **options)
        bundle.bundle.add_function("TEXT", lambda item: str(item))

        results: list[Any] = probes.while_paused(
            7,
            [lambda x: bundle.run(Request("paused", {"x": x}))],
            lambda resume: attempt(lambda: bundle.run(request), FrozenFluentError),
        )
        paused, other = results
        refused = isinstance(other, FrozenFluentError)
        if refused and (kind_of(other), other.category) != ("REENTRANT_FORMATTING_BLOCKED", "resolution"):
            raise other
        bundle.check(paused.plain == "<7>", "a thread is not disturbed by another", got=paused)
        bundle.check(
            refused == (place == "a custom function"),
            "only a custom function shuts other threads out",
            place,
            other=other,
        )
        bundle.judge(request, bundle.run(request) if refused else other)


@fuzzer.pattern(weight=5)
def differential(case: Case) -> None:
    """Neither the way a bundle is set up nor the choice of library changes a result that Fluent defines."""
    author = Author(case, PORTABLE, arguments.simple_value)
    program = author.whole_program().but(isolating=False, locale="en_US")
    args = dict.fromkeys(author.variables, "x") | author.args
    with case.part(LexBundle.name):
        bundle, request = LexBundle(case, author.program()), program.requests(args)[0]
        expected = bundle.format(*request)
        got = outcome_of(loading.loaded_another_way(case, bundle.program), request)
        case.check(
            got == expected,
            "options that are not about formatting change no result",
            source=program.source,
            expected=expected,
            got=got,
        )
    first, second = LexBundle(case, program), FluentRuntimeBundle(case, program)
    for request in filter(second.can_format, program.requests(args)):
        one, other = first.run(request), second.run(request)
        if not (one.errors or first.known_bugs(request, one) or second.known_bugs(request, other)):
            first.check(
                one == other,
                "the two libraries agree",
                request=request,
                ftllexengine=one,
                fluent_runtime=other,
            )


@fuzzer.pattern(weight=2.5)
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


@fuzzer.pattern(weight=2)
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


@fuzzer.pattern(weight=1.5)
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


@fuzzer.pattern(weight=1.2)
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
    bundles = [FluentBundle(locale, use_isolating=False, **options) for _ in range(case.integer(1, 2))]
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


@fuzzer.pattern(weight=0.8)
def security_locale_explosion(case: Case) -> None:
    """Each spelling of a real locale is accepted; a malformed or overlong code is a ValueError."""
    code = locales.locale_code(case)
    bundle = FluentBundle(spelling := requests.respelled(case, code))
    got = bundle.locale, bundle.get_babel_locale()
    case.check(
        got == (code.lower(), str(Locale.parse(code))),
        "a locale has one canonical form",
        spelling=spelling,
        got=got,
    )
    hostile = requests.damaged(case, code)
    error = attempt(lambda: FluentBundle(hostile), ValueError)
    too_long = len(hostile.strip()) > requests.MAX_LOCALE_LENGTH
    case.check(
        (isinstance(error, ValueError) or requests.LOCALE_SYNTAX.fullmatch(hostile.strip()))
        and too_long == ("maximum length" in str(error)),
        "a malformed or overlong locale is refused",
        locale=hostile,
        error=error,
    )


@fuzzer.pattern(weight=0.8)
def security_expansion_budget(case: Case) -> None:
    """`max_expansion_size` bounds the output, marks and fallbacks included, and the work done to make it."""
    nudge, share = case.integer(-1, 1), case.choice((8, 8, 1, 2, 3, 4, 5, 6, 7))
    if case.boolean():
        author = Author(case)
        program, args = author.program(Message("start", author.pattern())), author.args
    else:
        widths = [case.integer(1, 5) for _ in range(case.integer(1, 4))]
        program = program_of(*shapes.fan(widths, X), isolating=case.boolean())
        args = case.choice(({"x": "lol"}, {"x": "."}, {}, {"x": ""}))
    unbounded = LexReference(program)
    size = len(unbounded.format(Request("start", args)).text)
    budget = max(1, case.choice((unbounded.charged, size)) * share // 8 + nudge)
    with case.part(LexBundle.name):
        bundle, counted = LexBundle(case, program.but(max_size=budget)), probes.CountedArguments(args)
        got = bundle.run(Request("start", counted))
        bundle.check(
            len(got.text) <= budget,
            "the output stays within max_expansion_size",
            settings=bundle.program,
            got=got,
        )
        in_proportion, cause = counted.reads <= budget + len(program.source), None
        if not in_proportion and size == 0:
            needed = probes.CountedArguments(args)
            LexReference(bundle.program).format(Request("start", needed))
            cause = "empty text is free" if counted.reads == needed.reads else None
        bundle.check(
            in_proportion,
            "the work stays in proportion to max_expansion_size",
            cause,
            settings=bundle.program,
            reads=counted.reads,
        )
        bundle.judge(Request("start", args), got)


@fuzzer.pattern(weight=0.7)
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


@fuzzer.pattern(weight=0.5)
def security_dict_functions(case: Case) -> None:
    """Only a FunctionRegistry is taken as `functions`, and only a positive int as a limit."""
    pairs = [(text.word(case, 3).upper(), arguments.echo) for _ in range(case.integer(0, 2))]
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


@fuzzer.pattern(weight=5)
def resource_loading(case: Case) -> None:
    """A resource is loaded whole, or refused for its junk, duplicates or shadowing and changes nothing."""
    strict, loaded = case.boolean(), dict[str, str]()
    bundle = FluentBundle("en") if strict else FluentBundle("en", strict=False)
    for edition in range(case.integer(2, 4)):
        upload = loading.upload(case, edition)
        expected, got = upload.expected(loaded, strict), upload.send(bundle)
        case.check(
            got == expected,
            "a resource is refused for the documented reason",
            cause=expected[0],
            upload=upload,
            loaded=loaded,
            got=got,
        )
        if expected[0] == "loaded":
            loaded |= {name: f"{name}{edition}" for name in upload.names if name}
        held, messages = loading.contents(bundle), [name for name in loaded if name[0] != "-"]
        case.check(
            held == loaded and bundle.get_message_ids() == messages,
            "a bundle holds exactly what was loaded",
            upload=upload,
            loaded=loaded,
            held=held,
        )


@fuzzer.pattern(weight=2)
def source_limits(case: Case) -> None:
    """Each limit on a source admits exactly its own size."""
    streamed, nudge = case.boolean(), case.integer(-1, 1)
    lines = [f"m{index} = {'x' * case.integer(1, 9)}\xe9\n" for index in range(case.integer(1, 4))]
    name = case.choice(("max_source_size", "max_stream_line_length"))
    size = len("".join(lines)) if name == "max_source_size" else max(map(len, lines))
    options: dict[str, Any] = {name: size + nudge}
    make: Any = case.choice((FluentBundle, FluentBundle, loading.system_bundle))
    refused = loading.is_refused(bundle := make("en", **options), lines, streamed)
    expected = nudge < 0 and (streamed or name == "max_source_size")
    case.check(
        (refused, len(bundle.get_message_ids())) == (expected, 0 if expected else len(lines)),
        "a source is refused just past its limit",
        cause=name,
        lines=lines,
        options=options,
    )
    count, most = case.integer(0, 5), case.integer(1, 5)
    junk = make("en", strict=False, max_parse_errors=most).add_resource("junk\n" * count)
    case.check(len(junk) == min(count, most), "parsing stops at max_parse_errors", count=count, most=most)
    limits = (
        bundle.max_source_size,
        bundle.max_nesting_depth,
        bundle.max_expansion_size,
        bundle.use_isolating,
        bundle.strict,
    )
    documented = options.get("max_source_size", 10_000_000), MAX_DEPTH, MAX_EXPANSION_SIZE, True, True
    case.check(limits == documented, "the defaults are the documented ones", limits=limits)


@fuzzer.pattern(weight=3)
def invalid_requests(case: Case) -> None:
    """Exactly the requests with a malformed id, attribute or argument name get `{???}` and one error."""
    strict, (request, problem) = case.boolean(), requests.doubtful_request(case)
    bundle = empty_bundle(PRINTS_X, strict=strict, cache=CacheConfig() if case.boolean() else None)
    bundle.add_resource(PRINTS_X.source)
    got, kind = (
        outcome_of(bundle, request),
        "MESSAGE_NOT_FOUND" if problem == "message id" else "INVALID_ARGUMENT",
    )
    served: object = "1", [], False
    expected = ("{???}", [kind], strict) if problem else served
    actual = got.text, got.kinds, got.raised
    if problem == requests.TRAILING_NEWLINE and actual != served:
        problem = "name"  # The known bug lets such a name through, and does nothing else.
    case.check(
        actual == expected,
        "exactly the malformed requests are refused",
        cause=problem,
        request=request,
        got=got,
    )


@fuzzer.pattern(weight=3)
def queries(case: Case) -> None:
    """What a bundle says of an entry is what stands in its source."""
    author = Author(case)
    program = author.whole_program()
    bundle = LexBundle(case, program).bundle
    for name in map(author.name, range(3)):
        expected, got = (
            introspection.in_source(program, name),
            introspection.in_bundle(bundle, name, author.variables),
        )
        case.check(
            got == expected,
            "a bundle knows its entries, attributes, variables and functions",
            cause=next((query for query in expected if expected[query] != got[query]), None),
            source=program.source,
            expected=expected,
            got=got,
        )


@fuzzer.pattern(weight=2)
def frozen_errors(case: Case) -> None:
    """Two errors are equal, and share a checksum, exactly if each field is equal."""
    fields = errors.error_fields(case)
    others = errors.changed(case, fields)
    one, other = errors.error_of(fields), errors.error_of(others)
    same = errors.content_of(fields) == errors.content_of(others)
    agreement = {same, one == other, one.content_hash == other.content_hash, hash(one) == hash(other)}
    case.check(len(agreement) == 1, "an error's identity covers each of its fields", one=one, other=other)
    frozen = errors.is_frozen(one)
    for name, value in zip(
        ("_message", "_category", "_diagnostic", "_context"), errors.content_of(others), strict=True
    ):
        object.__setattr__(one, name, value)
    case.check(
        frozen and one.verify_integrity() == same,
        "an error that was tampered with fails its checksum",
        one=one,
    )


@fuzzer.pattern(weight=4)
def fallback_chain(case: Case) -> None:
    """A message comes from the first locale that has it, and is formatted by that locale's rules."""
    chain = fallbacks.chain(case)
    for name, (expect, ask) in fallbacks.LIBRARIES.items():
        with case.part(name):
            expected, actual = expect(chain), ask(chain)
            case.check(
                actual == expected,
                "a message comes from the first locale that has it",
                chain=chain,
                expected=expected,
                actual=actual,
            )


@fuzzer.pattern(weight=5)
def number_and_date_options(case: Case) -> None:
    """In fluent.runtime, options mean what they do in Intl, and a translator's override the developer's."""
    asked = intl.moment(case) if case.integer(0, 2) == 2 else intl.number(case)
    with case.part(FluentRuntimeBundle.name):
        expected, actual = asked.expected(), FluentRuntimeBundle(case, asked.program).run(asked.request)
        right = (actual.text, actual.errors) == (expected, ())
        case.check(
            right,
            "a value is printed as its options say",
            cause=None if right or actual.errors else asked.known_bug(actual.text),
            asked=asked,
            expected=expected,
            actual=actual.text,
            errors=actual.errors,
        )


@fuzzer.pattern(weight=3, raw=True)
def written_resource(case: Case) -> None:
    """Whatever a library's parser makes of a source, its resolver formats as the reference does."""
    for library in LIBRARIES:
        with case.part(library.name):
            program, args = written.read(case, library)
            with case.allow(integrity.ResourceConflictIntegrityError):
                bundle = library(case, program)
            bundle.format_all(args)


if __name__ == "__main__":
    fuzzer.main()
