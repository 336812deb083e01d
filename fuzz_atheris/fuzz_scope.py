"""Variable scope in the resolvers of ftllexengine and fluent.runtime, against reference resolvers."""

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.runtime", "ftllexengine.core", "fluent.runtime"):
    import fluent.runtime  # noqa: F401
    import ftllexengine.runtime.bundle  # noqa: F401
    from ftllexengine.integrity import ResourceConflictIntegrityError

from fuzz_atheris.support.fluent.runtime import programs, shapes, written
from fuzz_atheris.support.fluent.runtime.arguments import WORDS, show, simple_value
from fuzz_atheris.support.fluent.runtime.bundles import LIBRARIES, LexBundle, Outcome, without_marks
from fuzz_atheris.support.fluent.runtime.programs import Author, call, pattern, program_of, term_call
from fuzz_atheris.support.fluent.runtime.reference import FSI, PDI
from fuzz_atheris.support.fluent.runtime.reference_lex import MAX_DEPTH
from fuzz_atheris.support.fluent.runtime.shapes import X
from fuzz_atheris.support.fluent.syntax.builders import SYNTAX_CHARACTERS, gen_ftl_identifier
from fuzz_atheris.support.fluent.syntax.tree import (
    Attribute,
    Message,
    MessageReference,
    SelectExpression,
    Term,
    TermReference,
    VariableReference,
    Variant,
)
from fuzzloom.values import text

# Each `format` below is also compared with the library's reference resolver.
fuzzer = Fuzzer("scope", suffix=".ftl", warn_above={"errors": 0.8})


@fuzzer.pattern(weight=12)
def term_arg_isolation(case: Case) -> None:
    """A term is given named literals and nothing else, so its caller's arguments cannot change it."""
    author = Author(case)
    term = Term("brand", pattern(VariableReference(author.variables[0]), *author.pattern()))
    reference = TermReference("brand") if case.boolean() else term_call("brand", author.literal_arguments())
    program = author.program(term, Message("caller", pattern(reference)))
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            given, bare = bundle.format("caller", author.args), bundle.format("caller")
            bundle.check(given.text == bare.text, "a term sees only its own arguments")


@fuzzer.pattern(weight=12)
def variable_shadowing(case: Case) -> None:
    """A term's argument hides a variable of that name only until the term ends, even in an error."""
    author = Author(case)
    name, outer, inner = author.variables[0], simple_value(case), simple_value(case)
    variable = VariableReference(name)
    term = Term("brand", pattern(variable, "/", *author.pattern()))
    caller = Message("caller", pattern(variable, "|", term_call("brand", {name: inner}), "|", variable))
    program = author.program(term, caller).but(isolating=False)
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            got = bundle.format("caller", author.args | {name: outer}).text
            bundle.check(
                got.startswith(f"{outer}|{inner}/") and got.endswith(f"|{outer}"),
                "a variable is the same before and after a term shadows it",
            )


@fuzzer.pattern(weight=10)
def message_ref_scope(case: Case) -> None:
    """A message that is referred to has its caller's arguments, so it reads as it does alone."""
    author = Author(case)
    callee = Message("callee", author.pattern())
    program = author.program(callee, Message("caller", pattern(MessageReference("callee"))))
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            alone, referred = bundle.format("callee", author.args), bundle.format("caller", author.args)
            bundle.check(
                (alone.plain, alone.kinds) == (referred.plain, referred.kinds),
                "a referenced message shares its caller's arguments",
            )


@fuzzer.pattern(weight=10)
def select_scope(case: Case) -> None:
    """The selector and the variants read the arguments of the message around them."""
    author = Author(case)
    drawn, key = Message("drawn", pattern(author.select())), case.choice(WORDS)
    body = author.pattern()
    variants = case.shuffled([Variant(key, body), Variant("unused", ("unused",), default=True)])
    chosen = Message("chosen", pattern(SelectExpression(VariableReference("choice"), tuple(variants))))
    program, args = author.program(drawn, chosen, Message("alone", body)), author.args | {"choice": key}
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            bundle.format("drawn", args)
            alone, selected = bundle.format("alone", args), bundle.format("chosen", args)
            bundle.check(
                alone.plain == selected.plain, "a selector and its variants share the message's arguments"
            )


@fuzzer.pattern(weight=8)
def attribute_scope(case: Case) -> None:
    """A pattern reads the same as a value, as an attribute and through a reference to that attribute."""
    author = Author(case)
    name, body = author.name(case.integer(0, 1)), author.pattern()
    earlier = [Attribute(author.name(case.integer(0, 2)), ("hidden",)) for _ in case.times(0, 2)]
    owner = Message("owner", ("value",) if case.boolean() else None, (*earlier, Attribute(name, body)))
    caller = Message("caller", pattern(MessageReference("owner", name)))
    program, args = author.program(owner, caller, Message("alone", body)), author.args
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            got = [
                bundle.format("alone", args),
                bundle.format("owner", args, name),
                bundle.format("caller", args),
            ]
            bundle.check(
                len({outcome.plain for outcome in got}) == 1, "an attribute shares the message's arguments"
            )


@fuzzer.pattern(weight=8)
def bidi_isolation(case: Case) -> None:
    """Isolation puts FSI and PDI around a value, and changes nothing else."""
    author = Author(case, programs.REFERENCES)
    value, key = simple_value(case), case.choice(WORDS)
    # A term's attribute is never shown, so it has nothing to be isolated from.
    gender = pattern(VariableReference("gender")) if case.boolean() else (key,)
    variants = (Variant(key, ("chosen",)), Variant("unused", ("default",), default=True))
    program = author.program(
        Message("drawn", author.pattern()),
        Message("wrapped", pattern("<", X, ">")),
        Term("brand", ("brand",), (Attribute("gender", gender),)),
        Message("agrees", pattern(SelectExpression(term_call("brand", {"gender": key}, "gender"), variants))),
    )
    for library in LIBRARIES:
        with case.part(library.name):
            on, off = library(case, program.but(isolating=True)), library(case, program.but(isolating=False))
            wrapped = on.format("wrapped", {"x": value}).text
            case.equal(wrapped, f"<{FSI}{value}{PDI}>", "FSI and PDI wrap a value", value=value)
            for message in "drawn", "agrees":
                marked, unmarked = on.format(message, author.args), off.format(message, author.args)
                same, cause = marked.plain == unmarked.plain, None
                if not same and message == "agrees" and gender != (key,):
                    known = Outcome(f"{FSI}default{PDI}"), Outcome("chosen")
                    cause = "a placeable in a term's attribute" if (marked, unmarked) == known else None
                on.check(same, "isolation changes nothing but the marks", cause, unmarked=unmarked)


@fuzzer.pattern(weight=8)
def function_arg_scope(case: Case) -> None:
    """A function's arguments are evaluated where the call stands: in the message, or in the term."""
    author = Author(case, ("function", "variable", "builtin", "term", "message", "select"))
    outer, inner = simple_value(case), simple_value(case)
    term = Term("brand", pattern(call("SHOW", X)))
    caller = Message("caller", pattern(call("SHOW", X, term_call("brand", {"x": inner}), X)))
    program = author.program(term, caller, Message("drawn", author.pattern()))
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            got = bundle.format("caller", {"x": outer})
            bundle.check(
                got.plain == without_marks(show(outer, show(inner), outer)),
                "a function's arguments come from the calling scope",
            )
            bundle.format("drawn", author.args)


@fuzzer.pattern(weight=8)
def nested_term_scope(case: Case) -> None:
    """Each of several nested terms has its own `$x`, before and after it calls the next."""
    values = case.many(2, 5, simple_value)
    author = Author(case, ("term", "variable", "term", "select", "term attribute", "message"))
    calls = [term_call(f"level{level}", {"x": value}) for level, value in enumerate(values)]
    inside: list[TermReference | str] = [*calls[1:], "-"]
    terms = [Term(f"level{level}", pattern(X, "<", inner, ">", X)) for level, inner in enumerate(inside)]
    drawn = Message("drawn", author.pattern())
    program = author.program(*terms, drawn, Message("caller", pattern(calls[0])))
    expected = "".join(
        [f"{value}<" for value in values] + ["-"] + [f">{value}" for value in reversed(values)]
    )
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            got = bundle.format("caller", {"x": "outermost"})
            bundle.check(got.plain == without_marks(expected), "nested terms keep their own arguments")
            bundle.format("drawn", author.args)


@fuzzer.pattern(weight=8)
def scope_chain(case: Case) -> None:
    """Arguments reach the end of a chain of messages and attributes unchanged."""
    length, author = case.integer(2, 4), Author(case)
    body = author.pattern()
    links = shapes.chain(case, length, pattern(MessageReference("alone")), terms=False)
    program = author.program(Message("alone", body), *links)
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            alone, chained = bundle.format("alone", author.args), bundle.format("start", author.args)
            bundle.check(
                chained.plain.endswith(alone.plain) and chained.kinds == alone.kinds,
                "a chain of messages shares one set of arguments",
            )


@fuzzer.pattern(weight=6)
def cross_message_isolation(case: Case) -> None:
    """Formatting leaves nothing behind, in the bundle or in the caller's arguments."""
    author = Author(case, programs.CYCLIC if case.one_in(4) else programs.REFERENCES)
    first = Message("first", author.pattern())
    author.define(Message)
    program, args, others = author.program(first), author.args, author.arguments()
    for library in LIBRARIES:
        with case.part(library.name):
            bundle, passed = library(case, program), dict(args)
            before = bundle.format("first", passed)
            bundle.format_all(others)
            after = bundle.format("first", passed)
            bundle.check(
                (before.text, before.kinds, passed) == (after.text, after.kinds, args),
                "one message does not affect another",
            )


@fuzzer.pattern(weight=5)
def depth_guard_boundary(case: Case) -> None:
    """A chain resolves if it has no more entries than the limit, and one that is a ring never does."""
    limit = None if case.one_in(16) else case.integer(1, 12)
    length = max(1, (limit or MAX_DEPTH) + case.choice((0, 1, -1, 2, -5)))
    is_ring = case.one_in(4)
    end = pattern(case.choice(("", "end")), MessageReference("start")) if is_ring else ("end",)
    program = program_of(*shapes.chain(case, length, end), isolating=case.boolean(), max_depth=limit)
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            got = bundle.format("start")
            too_long = library is LexBundle and length > (limit or MAX_DEPTH)
            bundle.check(
                bool(got.errors) == (is_ring or too_long),
                "exactly the cycles and the chains over the limit are errors",
            )


@fuzzer.pattern(weight=5)
def adversarial_scope(case: Case) -> None:
    """A value is text even if it looks like Fluent, and only the exact name of a variable finds it."""
    name = gen_ftl_identifier(case, case.choice((8, 8, 8, 256)))
    asked = case.choice((name, name.swapcase(), name[:255] + "-", name.replace("-", "_"), name[:-1] or name))
    value = case.choice(("", "{ $secret }", "{ -brand }", "{secret}", "%s")) + text.text(
        case, 8, SYNTAX_CHARACTERS
    )
    program = program_of(
        Term("brand", pattern(VariableReference("secret"), MessageReference("inner"))),
        Message("inner", pattern(VariableReference("secret"))),
        Message("asker", pattern(VariableReference(asked))),
        Message("leaks", pattern(TermReference("brand"))),
    )
    args = {"secret": "classified", name: value}
    for library in LIBRARIES:
        with case.part(library.name):
            bundle = library(case, program)
            got, through_term = bundle.format("asker", args), bundle.format("leaks", args)
            bundle.check(
                (got.text == args[asked] and not got.errors) if asked in args else len(got.errors) == 1,
                "a variable gives its value as it is, or an error if it is missing",
            )
            bundle.check("classified" not in through_term.text, "no argument leaks through a term")


@fuzzer.pattern(weight=2, raw=True)
def written_resource(case: Case) -> None:
    """A variable that only terms mention is out of the caller's reach, whatever else a resource holds."""
    for library in LIBRARIES:
        with case.part(library.name):
            program, args = written.read(case, library)
            with case.allow(ResourceConflictIntegrityError):
                bundle = library(case, program)
            visible = written.variables([entry for entry in program.entries if type(entry) is Message])
            given, needed = bundle.format_all(args), bundle.format_all({name: args[name] for name in visible})
            bundle.check(
                [outcome.text for outcome in given] == [outcome.text for outcome in needed],
                "no argument leaks through a term",
            )


if __name__ == "__main__":
    fuzzer.main()
