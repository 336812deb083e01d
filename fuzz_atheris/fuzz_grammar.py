"""The .fan compiler of fuzzloom itself: its reader, its sandbox and its solver."""

import warnings
from itertools import islice

from fuzz_atheris.support import grammars
from fuzz_common import Case, Draws, Fuzzer, instrument

with instrument("fuzzloom.grammar"):
    from fuzzloom.grammar import Grammar, GrammarError
    from fuzzloom.grammar.errors import GrammarWarning

fuzzer = Fuzzer("grammar")
warnings.simplefilter("ignore", GrammarWarning)  # Mutated specs name undefined symbols all the time.

# Enough for nearly all that can be done at all, and short enough that the rest does not hold up the run.
PATIENCE = 0.06
LONGEST_CHECKED = 60


@fuzzer.pattern(weight=24, raw=True)
def compiles_or_refuses(case: Case) -> None:
    """GrammarError is the one documented error, and the bytes decide the output. No Python is allowed."""
    spec = case.text()
    with case.allow(GrammarError):
        grammar = Grammar(spec, seconds=PATIENCE)
        s1 = grammar.generate(Draws(case.data))
        grammar.generate(Draws(b""))
        s2 = grammar.generate(Draws(case.data))
    case.check(s1 == s2, "the same bytes give the same output", spec=spec, s1=s1, s2=s2)


@fuzzer.pattern(weight=6)
def output_is_in_the_language(case: Case) -> None:
    """A spec without constraints, whose rules can all end, has outputs; a recogniser must accept them."""
    rules = grammars.Rules(case)
    spec = "<start> ::= <r0>\n" + rules.text()
    output = Grammar(spec).generate(case)
    if len(output) <= LONGEST_CHECKED:
        case.check(rules.accept(output), "the recogniser accepts the output", spec=spec, output=output)


@fuzzer.pattern(weight=3)
def made_to_length(case: Case) -> None:
    """A length that one output has can be asked for, and so can a copy of it."""
    rules = grammars.Rules(case)
    model = Grammar("<start> ::= <r0>\n" + rules.text()).generate(case)
    if len(model) > LONGEST_CHECKED:
        return
    exact = case.boolean()
    wanted = f"bytes(<start>) == {model!r}" if exact else f"len(bytes(<start>)) == {len(model)}"
    spec = f"<start> ::= <r0>\n{rules.text()}where {wanted}"
    output = Grammar(spec).generate(case)
    met = output == model if exact else len(output) == len(model)
    case.check(met, "the output is what was asked for", spec=spec, output=output)
    case.check(rules.accept(output), "the recogniser accepts the output", spec=spec, output=output)


@fuzzer.pattern(weight=2)
def constraints_hold(case: Case) -> None:
    """No output breaks a clause. One clause alone can always be met; several may contradict each other."""
    chosen = [(case.choice(grammars.CONSTRAINTS), case.integer(1, 9)) for _ in case.times(1, 3)]
    spec = grammars.records_spec(case) + "".join(f"where {each.clause.format(k=k)}\n" for each, k in chosen)
    if len(chosen) == 1:
        output = Grammar(spec).generate(case)
    else:
        with case.allow(GrammarError):
            output = Grammar(spec, seconds=PATIENCE).generate(case)
    check_clauses(case, spec, output, chosen)


@fuzzer.pattern(weight=1)
def later_outputs(case: Case) -> None:
    """A clause still holds once a grammar has stopped making trees, or has pursued a soft constraint."""
    each, k, has_goal = case.choice(grammars.FIELD_CONSTRAINTS), case.integer(1, 9), case.one_in(4)
    spec = grammars.records_spec(case).replace("<record>+", "<record>") + f"where {each.clause.format(k=k)}\n"
    grammar = Grammar(spec := spec + case.choice(grammars.GOALS) * has_goal)
    for output in islice(grammar.samples(case.integer(0, 0xFFFF)), 1 if has_goal else 24):
        check_clauses(case, spec, output, [(each, k)])


def check_clauses(
    case: Case, spec: str, output: bytes, chosen: list[tuple[grammars.Constraint, int]]
) -> None:
    records = grammars.read_records(output)
    if case.check(records, "the recogniser accepts the output", spec=spec, output=output) and records:
        for each, k in chosen:
            case.check(
                each.holds(records, k), "the output meets each clause", each.clause, spec=spec, output=output
            )


@fuzzer.pattern(weight=1)
def tracing_changes_nothing(case: Case) -> None:
    """`fuzzloom generate` counts alternatives with a second compilation, which must make the same outputs."""
    spec, seed = "<start> ::= <r0>\n" + grammars.Rules(case).text(), case.integer(0, 255)
    grammar = Grammar(spec)
    expected = list(islice(grammar.samples(seed), 2))
    actual = [output for output, _ in islice(grammar.traced_samples(seed), 2)]
    case.check(
        expected == actual,
        "the same seed gives the same outputs",
        spec=spec,
        expected=expected,
        actual=actual,
    )


if __name__ == "__main__":
    fuzzer.main()
