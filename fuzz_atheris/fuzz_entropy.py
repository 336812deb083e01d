"""fuzzloom's entropy scorer and drift measures, against a naive recount and the laws of entropy."""

from collections import Counter
from itertools import pairwise
from math import isclose, log2

from fuzz_common import Case, Fuzzer, instrument

with instrument("fuzzloom.entropy"):
    from fuzzloom import entropy

from fuzz_atheris.support import streams
from fuzz_atheris.support.streams import TOLERANCE, Step, figures, held, recount, scored

fuzzer = Fuzzer("entropy")


def check_against_recount(case: Case, stream: list[Step], window: int | None) -> None:
    got, expected = figures(scored(stream, window)), recount(held(stream, window))
    wrong = got.differs_from(expected)
    case.check(not wrong, "the scorer agrees with a recount", wrong, stream=stream, window=window, got=got)


@fuzzer.pattern(weight=10)
def recounted(case: Case) -> None:
    """A running score is the score of the steps that the window holds."""
    window = streams.window(case)
    check_against_recount(case, streams.steps(case), window)


@fuzzer.pattern(weight=1)
def large_counts(case: Case) -> None:
    """Counts in the thousands are computed where small ones are looked up, and both must agree."""
    window, run = case.integer_near(0, 1100, 1024) or None, case.integer_near(1, 1100, 1024)
    stream = streams.steps(case, 12, at_least=1)
    check_against_recount(case, stream[:1] * run + stream, window)


@fuzzer.pattern(weight=4, raw=True)
def byte_pairs(case: Case) -> None:
    """Each byte of a file, with the byte after it, is a stream like any other."""
    window, data = streams.window(case), case.take(200)
    check_against_recount(case, list(pairwise(data)), window)


@fuzzer.pattern(weight=6)
def bounds(case: Case) -> None:
    """Conditioning never adds entropy, and no spread has more than an even one."""
    window = streams.window(case)
    stream = streams.steps(case, at_least=1)
    got = figures(scored(stream, window))
    sides = (
        (got.input_given_output, got.input_entropy, got.distinct_inputs),
        (got.output_given_input, got.output_entropy, got.distinct_outputs),
    )
    within = all(
        0 <= part <= whole + TOLERANCE <= log2(count) + 2 * TOLERANCE for part, whole, count in sides
    )
    case.check(within, "entropy keeps within its bounds", stream=stream, window=window, got=got)
    is_function = len(set(held(stream, window))) == got.distinct_inputs
    case.check(
        (got.output_given_input == 0) == is_function, "just a function scores zero", stream=stream, got=got
    )


@fuzzer.pattern(weight=6)
def reordered_and_renamed(case: Case) -> None:
    """Entropy depends on the counts alone, so order, names and steps that have left do not move one bit."""
    shift, stream = case.integer(0, 255), streams.steps(case, 24, at_least=1)
    got = figures(scored(stream))
    names = {symbol: shift ^ n for n, symbol in enumerate(dict.fromkeys(s for step in stream for s in step))}
    variants = {
        "reordered": scored(case.shuffled(stream)),
        "renamed": scored((names[given], str(names[result])) for given, result in stream),
        "after other steps": scored(streams.steps(case, 12) + stream, len(stream)),
    }
    for name, scorer in variants.items():
        case.equal(figures(scorer), got, "only the counts matter", name, stream=stream)
    case.observe(tuple(sorted(Counter((names[a], names[b]) for a, b in stream).items())), tuple(got))


@fuzzer.pattern(weight=4)
def limited_memory(case: Case) -> None:
    """Past its limit a scorer stores no more, says so, and errs towards more entropy."""
    limit, stream = case.integer(1, 16), streams.steps(case)
    scorer, true = scored(stream, max_distinct=limit), recount(stream)
    got, fits = figures(scorer), len(set(stream)) <= limit
    stored = max(len(scorer.input_counts), len(scorer.output_counts))
    case.check(
        stored <= limit and scorer.exact == fits, "the limit holds and shows", stream=stream, limit=limit
    )
    above = all(mine >= theirs - TOLERANCE for mine, theirs in zip(got[:5], true[:5], strict=True))
    right = not got.differs_from(true) if fits else above and min(got) >= 0
    case.check(right, "a limited scorer never underestimates", stream=stream, limit=limit, got=got)


@fuzzer.pattern(weight=6)
def drift(case: Case) -> None:
    """The drift between two windows follows from their counts by the textbook formulas."""
    window = streams.window(case)
    pair = [streams.steps(case, 24, at_least=1) for _ in range(2)]
    first, second = (scored(stream, window).output_counts for stream in pair)
    expected = streams.drift(*(Counter(result for _, result in held(stream, window)) for stream in pair))
    measures = entropy.jensen_shannon, entropy.kullback_leibler, entropy.chi_squared
    for measure, value in zip(measures, expected, strict=True):
        got = measure(first, second)
        right = isclose(got, value, abs_tol=TOLERANCE)
        case.check(
            right, "drift follows its formula", measure.__name__, streams=pair, got=got, expected=value
        )


if __name__ == "__main__":
    fuzzer.main()
