"""What ftllexengine's bundle loads, refuses and reports, and its errors."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ftllexengine import AsyncFluentBundle, CacheConfig, FluentBundle
from ftllexengine.diagnostics import DiagnosticFormatter, OutputFormat

from fuzz_atheris.support.fluent.features import asynchronous, booting, introspection, loading, requests
from fuzz_atheris.support.fluent.runtime import arguments, errors
from fuzz_atheris.support.fluent.runtime.bundles import LexBundle, empty_bundle, lex_options, outcome_of
from fuzz_atheris.support.fluent.runtime.programs import Author
from fuzz_atheris.support.fluent.runtime.reference_lex import MAX_DEPTH, MAX_EXPANSION_SIZE
from fuzz_atheris.support.fluent.runtime.shapes import PRINTS_X
from fuzz_common import Case, raises


def resource_loading(case: Case) -> None:
    """A resource is loaded whole, or refused for its junk, duplicates or shadowing and changes nothing."""
    strict, loaded = case.boolean(), dict[str, str]()
    bundle = FluentBundle("en") if strict else FluentBundle("en", strict=False)
    for edition in case.times(2, 4):
        upload = loading.upload(case, edition)
        expected, got = upload.expected(loaded, strict), upload.send(bundle)
        case.equal(
            got,
            expected,
            "a resource is refused for the documented reason",
            cause=expected[0],
            upload=upload,
            loaded=loaded,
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


def source_limits(case: Case) -> None:
    """Each limit on a source admits exactly its own size."""
    streamed, nudge = case.boolean(), case.integer(-1, 1)
    lines = [f"m{index} = {'x' * case.integer(1, 9)}\xe9\n" for index in case.times(1, 4)]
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
    case.equal(limits, documented, "the defaults are the documented ones")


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
        case.equal(
            got,
            expected,
            "a bundle knows its entries, attributes, variables and functions",
            cause=next((query for query in expected if expected[query] != got[query]), None),
            source=program.source,
        )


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


async def async_twin(case: Case) -> None:
    """An AsyncFluentBundle answers each call as a FluentBundle with the same options does."""
    author, limit = Author(case), "max_" + case.choice(asynchronous.LIMITS)
    program, name = author.whole_program(), author.name(case.integer(0, 2))
    options, cache = lex_options(program), CacheConfig() if case.boolean() else None
    options |= {limit: case.choice((None, 1, 2, 16, 64)), "strict": case.boolean(), "cache": cache}
    source = program.source + "junk\n" * case.choice((0, 0, 0, 3))
    case.note(source=source, options=options)
    async with AsyncFluentBundle(program.locale, **options) as twin:
        compare = partial(asynchronous.compare, case, twin, FluentBundle(program.locale, **options))
        for load in case.shuffled([("add_resource", source), ("add_resource_stream", source.split("\n"))]):
            await compare(*load, allow_overwrite=case.boolean())
        await compare("add_function", "ABSENT", arguments.echo, cacheable=case.boolean())
        for message, args, attribute in program.requests(author.args):
            await compare("format_pattern", message, args, attribute=attribute)
        await compare("has_attribute", name, author.name(0))
        for query in "has_message", "get_message", "get_term", "introspect_message":
            await compare(query, name)
        for query in "get_message_ids", "clear_cache", "get_cache_stats", "locale", "strict", "cache_config":
            await compare(query)


async def async_admission(case: Case) -> None:
    """No more calls are under way than `max_pending_operations`, even if one is cancelled."""
    limit, calls = case.integer(1, 3), case.integer(1, 4)
    await asynchronous.check_admission(case, limit, calls, case.choice((None, *range(calls))))


def booting_from_files(case: Case) -> None:
    """Each file is loaded or reported, booting checks what it was asked to, and no path leads out."""
    locales = case.shuffled(booting.LOCALES)[: case.integer(1, 3)]
    resources = booting.RESOURCES[: case.integer(1, 2)]
    kinds = tuple(booting.FILES) if case.boolean() else ("sound",)
    files = {(locale, resource): case.choice(kinds) for locale in locales for resource in resources}
    case.note(files=files)
    with TemporaryDirectory(prefix="fuzzloom-") as root:
        loader = booting.lay_out(Path(root), files, case.choice(("max_source_bytes", "max_source_chars")))
        booting.check_loading(case, loader, files)
        way_out = case.choice((("..", "secret"), ("en", "../../secret"), ("en", f"{root}/secret")))
        case.check(raises(lambda: loader.load(*way_out), ValueError), "no path leads out of the root")


def diagnostic_formats(case: Case) -> None:
    """JSON holds each field of a diagnostic, and no text format lets a control character through."""
    fields: dict[str, Any] = errors.error_fields(case) | {"has_diagnostic": True}
    diagnostic = errors.content_of(fields)[2]
    rust, simple, data = [DiagnosticFormatter(form).format(diagnostic) for form in OutputFormat]
    expected = {name: fields[name] for name in (*errors.OPTIONAL, "severity") if fields[name]}
    expected |= {"code": fields["code"].name, "code_value": fields["code"].value, "message": fields["detail"]}
    expected |= dict(zip(("start", "end", "line", "column"), fields["span"] or (), strict=False))
    expected |= {"resolution_path": list(fields["resolution_path"])} if fields["resolution_path"] else {}
    case.equal(json.loads(data), expected, "JSON holds each field of a diagnostic")
    shown = fields["detail"].replace("\0", "\\x00")
    heads = f"{fields['severity']}[{expected['code']}]: {shown}", f"{expected['code']}: {shown}", False
    case.equal((rust.partition("\n")[0], simple, "\0" in rust), heads, "control characters are escaped")
