"""The entropy scorer beside a recount: the cost of a step, and agreement after a long run."""

import argparse
import time
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from math import fsum, log2
from random import Random

from fuzzloom.entropy import Scorer

WINDOWS = (16, 1024, 65_536, 1_048_576)
TIMED_STEPS = 50_000
REPEATS = 5
TOLERANCE = 1e-9

Step = tuple[int, int]


def stream(seed: int, bits: int) -> Iterator[Step]:
    """Inputs of every size up to `bits`, so some are common and most rare, and mostly one result each."""
    draw = Random(seed).getrandbits
    while True:
        given = draw(bits) >> (draw(8) % bits)
        yield given, given % 251 if draw(4) else draw(3)


def entropy_of(counts: Iterable[int], size: int) -> float:
    return -fsum(count / size * log2(count / size) for count in counts)


def recount(symbols: Sequence[Hashable]) -> float:
    return entropy_of(Counter(symbols).values(), len(symbols))


def scorer_cost(window: int, *, read: bool) -> float:
    """CPU seconds for a step in a full window, the best of several batches."""
    scorer, steps = Scorer(window), stream(0, 32)
    for given, result in islice(steps, window):
        scorer.add(given, result)
    costs = []
    for _ in range(REPEATS):
        batch = list(islice(steps, TIMED_STEPS))
        start = time.process_time()
        for given, result in batch:
            scorer.add(given, result)
            if read:
                _ = scorer.input_entropy, scorer.output_entropy
        costs.append((time.process_time() - start) / TIMED_STEPS)
    return min(costs)


def peer_cost(window: int) -> float:
    """The same for a peer that counts its window of inputs and outputs afresh at each step."""
    steps = stream(0, 32)
    inputs, outputs = (deque(column, window) for column in zip(*islice(steps, window), strict=True))
    costs = []
    for _ in range(REPEATS):
        batch = list(islice(steps, max(1, TIMED_STEPS // window)))
        start = time.process_time()
        for given, result in batch:
            inputs.append(given)
            outputs.append(result)
            _ = recount(inputs), recount(outputs)
        costs.append((time.process_time() - start) / len(batch))
    return min(costs)


def disagreement(scorer: Scorer, pairs: Counter[Step]) -> float:
    """The largest error, in bits, of the four entropies."""
    inputs: Counter[int] = Counter()
    outputs: Counter[int] = Counter()
    for (given, result), count in pairs.items():
        inputs[given] += count
        outputs[result] += count
    h_in, h_out, joint = (entropy_of(counts.values(), pairs.total()) for counts in (inputs, outputs, pairs))
    return max(
        abs(scorer.input_entropy - h_in),
        abs(scorer.output_entropy - h_out),
        abs(scorer.output_given_input - (joint - h_in)),
        abs(scorer.input_given_output - (joint - h_out)),
    )


def long_run(count: int) -> dict[str, float]:
    sliding, everything = Scorer(1024), Scorer()
    recent: deque[Step] = deque(maxlen=1024)
    seen: Counter[Step] = Counter()
    steps = islice(stream(1, 14), count)
    while batch := list(islice(steps, TIMED_STEPS)):
        for given, result in batch:
            sliding.add(given, result)
            everything.add(given, result)
        recent.extend(batch)
        seen.update(batch)
    return {
        "window 1,024": disagreement(sliding, Counter(recent)),
        "no window": disagreement(everything, seen),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000_000, help="length of the long run; 0 skips it")
    steps = parser.parse_args().steps
    print(f"{'window':>10} {'step µs':>8} {'+ reading':>10} {'recount µs':>11} {'ratio':>9}")
    for window in WINDOWS:
        bare, read, peer = scorer_cost(window, read=False), scorer_cost(window, read=True), peer_cost(window)
        print(
            f"{window:>10,} {bare * 1e6:>8.2f} {read * 1e6:>10.2f} {peer * 1e6:>11,.0f} {peer / read:>8,.0f}x"
        )
    errors = long_run(steps) if steps > 0 else {}
    for name, error in errors.items():
        print(f"{name}: within {error:.1e} bits of a recount after {steps:,} steps")
    return int(any(error > TOLERANCE for error in errors.values()))


if __name__ == "__main__":
    raise SystemExit(main())
