"""Valid inputs per CPU second from .fan specs, beside Fandango; and how time grows with an output's size."""

import argparse
import gc
import logging
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fandango import Fandango

from fuzzloom.grammar import Grammar

SIZES = (1_000, 10_000, 100_000, 1_000_000)
SIZED = """
<start> ::= <text>
<text> ::= <word> " " <text> | <word>
<word> ::= r'[a-z]{{1,9}}' | <digit>{{1,6}}
where len(str(<start>)) == {size}
"""


class TimeUp(BaseException):
    """Not an Exception, which Fandango would take for a failed constraint."""


def _time_up(*_: object) -> None:
    raise TimeUp


def rate(outputs: Iterator[object], seconds: float) -> float:
    """Outputs per CPU second. A timer ends the run, since Fandango may yield nothing for a long time."""
    gc.collect()  # neither pays for what the other left behind
    count, start = 0, time.process_time()
    signal.signal(signal.SIGPROF, _time_up)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    with suppress(TimeUp):
        for _ in outputs:
            count += 1
    signal.setitimer(signal.ITIMER_PROF, 0)
    return count / (time.process_time() - start)


def peer_outputs(peer: Fandango, seed: int) -> Iterator[bytes]:
    peer.init_population(random_seed=seed)
    for tree in peer.generate_solutions():
        yield tree.to_bytes()


def compare(spec: Path, seconds: float, runs: int) -> None:
    """The best run of each. Loading is timed for neither."""
    grammar = Grammar.load(spec)
    peer = Fandango(spec.read_text(encoding="utf-8"), use_cache=False, logging_level=logging.CRITICAL)
    ours = max(rate(grammar.samples(seed), seconds / 4) for seed in range(runs))
    theirs = max(rate(peer_outputs(peer, seed), seconds) for seed in range(runs))
    ratio = f"{ours / theirs:,.0f}x" if theirs else "-"
    print(f"{spec.name:<24} {ours:>10,.0f} {theirs:>10,.1f} {ratio:>8}", flush=True)


def growth() -> None:
    print(f"\n{'bytes':>10} {'µs a byte':>10}")
    for size in SIZES:
        outputs = Grammar(SIZED.format(size=size)).samples(0)
        next(outputs)  # the first one also compiles
        count, start = max(1, 100_000 // size), time.process_time()
        made = sum(len(next(outputs)) for _ in range(count))
        print(f"{size:>10,} {(time.process_time() - start) / made * 1e6:>10.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", type=Path, metavar="SPEC")
    parser.add_argument("--seconds", type=float, default=4, help="CPU time of each of Fandango's runs")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print(f"{'spec':<24} {'fuzzloom/s':>10} {'Fandango/s':>10} {'ratio':>8}")
    for spec in args.specs or sorted(Path(__file__).parents[1].glob("seeds/ppm/*.fan")):
        compare(spec, args.seconds, args.runs)
    growth()


if __name__ == "__main__":
    main()
