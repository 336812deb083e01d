"""Formatting messages. Each `format` and `judge` compares a result with the library's reference resolver."""

from functools import partial
from typing import Any

from ftllexengine import CacheConfig, FrozenFluentError, integrity

from fuzz_atheris.support.fluent.cache import damage
from fuzz_atheris.support.fluent.features import fallbacks, intl, loading
from fuzz_atheris.support.fluent.runtime import arguments, bundles, errors, probes, programs, written
from fuzz_atheris.support.fluent.runtime.bundles import LIBRARIES, FluentRuntimeBundle, LexBundle
from fuzz_atheris.support.fluent.runtime.programs import Author, Request, call, pattern, program_of
from fuzz_atheris.support.fluent.runtime.shapes import X
from fuzz_atheris.support.fluent.syntax.tree import Message
from fuzz_common import Case, attempt, raises
from fuzzloom.oracles.threads import run_together


def core_runtime(case: Case) -> None:
    """Formatting follows the reference resolver and gives the same again, with frozen errors."""
    author = Author(case)
    program, more = author.whole_program(), author.arguments()
    with case.part(LexBundle.name):
        bundle = LexBundle(case, program)
        first = bundle.format_all(author.args)
        bundle.format_all(more)
        again = bundle.run(program.requests(author.args)[0])
        bundle.check(again == first[0], "formatting twice gives the same")
        for error in again.errors[:2]:
            frozen = errors.is_frozen(error)
            case.check(
                frozen and error.verify_integrity(), "an error is frozen and passes its checksum", error=error
            )
    with case.part(FluentRuntimeBundle.name):
        FluentRuntimeBundle(case, program).format_all(author.args)


def strict_mode(case: Case) -> None:
    """A strict bundle raises exactly where a lenient one reports errors; the exception holds the result."""
    options: dict[str, Any] = {"cache": CacheConfig()} if case.boolean() else {}
    author = Author(case, programs.CYCLIC if case.boolean() else programs.EVERYTHING)
    program = author.whole_program()
    asked = [*program.requests(author.args), Request("absent"), Request(author.name(0), None, "absent")]
    with case.part(LexBundle.name):
        bundle = LexBundle(case, program, strict=True, **options)
        for request in asked + asked[:1]:
            got = bundle.format(*request)
            bundle.check(got.raised == bool(got.errors), "strict mode raises instead of returning errors")
        error: Any = attempt(
            lambda: bundle.bundle.format_pattern("absent"), integrity.FormattingIntegrityError
        )
        case.check(
            isinstance(error, Exception) and errors.is_frozen(error) and errors.subjects(error) == {"absent"},
            "the exception is frozen and names the message",
            error=error,
        )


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
    if case.one_in(4):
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


def concurrent(case: Case) -> None:
    """A thread formats while another is in the middle of a message; only a custom function shuts it out."""
    place = case.choice(("a placeable", "a built-in function", "a custom function", "a placeable", None))
    author, options = Author(case, programs.REFERENCES), {"cache": CacheConfig() if case.boolean() else None}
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
        if refused and (bundles.kind_of(other), other.category) != (
            "REENTRANT_FORMATTING_BLOCKED",
            "resolution",
        ):
            raise other
        bundle.check(paused.plain == "<7>", "a thread is not disturbed by another")
        bundle.check(
            refused == (place == "a custom function"),
            "only a custom function shuts other threads out",
            place,
            other=other,
        )
        bundle.judge(request, bundle.run(request) if refused else other)


def differential(case: Case) -> None:
    """Neither the way a bundle is set up nor the choice of library changes a result that Fluent defines."""
    author = Author(case, programs.PORTABLE, arguments.simple_value)
    program = author.whole_program().but(isolating=False, locale="en_US")
    args = dict.fromkeys(author.variables, "x") | author.args
    with case.part(LexBundle.name):
        bundle, request = LexBundle(case, author.program()), program.requests(args)[0]
        expected = bundle.format(*request)
        got = bundles.outcome_of(loading.loaded_another_way(case, bundle.program), request)
        bundle.check(got == expected, "options that are not about formatting change no result", got=got)
    first, second = LexBundle(case, program), FluentRuntimeBundle(case, program)
    for request in filter(second.can_format, program.requests(args)):
        one, other = first.run(request), second.run(request)
        if not (one.errors or first.known_bugs(request, one) or second.known_bugs(request, other)):
            first.check(one == other, "the two libraries agree", fluent_runtime=other)


def fallback_chain(case: Case) -> None:
    """A message comes from the first locale that has it, and is formatted by that locale's rules."""
    chain = fallbacks.chain(case)
    for name, (expect, ask) in fallbacks.LIBRARIES.items():
        with case.part(name):
            case.equal(
                ask(chain), expect(chain), "a message comes from the first locale that has it", chain=chain
            )


def number_and_date_options(case: Case) -> None:
    """In fluent.runtime, options mean what they do in Intl, and a translator's override the developer's."""
    asked = intl.moment(case) if case.one_in(3) else intl.number(case)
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


def written_resource(case: Case) -> None:
    """Whatever a library's parser makes of a source, its resolver formats as the reference does."""
    for library in LIBRARIES:
        with case.part(library.name):
            program, args = written.read(case, library)
            with case.allow(integrity.ResourceConflictIntegrityError):
                bundle = library(case, program)
            bundle.format_all(args)
