"""What ftllexengine's bundle loads, refuses and reports, and its errors."""

from typing import Any

from ftllexengine import CacheConfig, FluentBundle

from fuzz_atheris.support.fluent.features import introspection, loading, requests
from fuzz_atheris.support.fluent.runtime import errors
from fuzz_atheris.support.fluent.runtime.bundles import LexBundle, empty_bundle, outcome_of
from fuzz_atheris.support.fluent.runtime.programs import Author
from fuzz_atheris.support.fluent.runtime.reference_lex import MAX_DEPTH, MAX_EXPANSION_SIZE
from fuzz_atheris.support.fluent.runtime.shapes import PRINTS_X
from fuzz_common import Case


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
