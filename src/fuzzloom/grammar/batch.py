"""Making many outputs, and what is counted on the way."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice

from fuzzloom.grammar.grammar import Grammar
from fuzzloom.grammar.problems import Place

_MAX_LISTED = 5


@dataclass
class Batch:
    grammar: Grammar
    count: int = 0
    seconds: float = 0  # of CPU time spent on generating
    digests: set[bytes] = field(default_factory=set)
    covered: set[Place] = field(default_factory=set)

    def outputs(self, count: int, seed: int) -> Iterator[bytes]:
        samples = self.grammar.traced_samples(seed)
        start = time.thread_time()
        for output, alternatives in islice(samples, count):
            self.seconds += time.thread_time() - start
            self.count += 1
            self.digests.add(blake2b(output, digest_size=8).digest())
            self.covered |= alternatives
            yield output
            start = time.thread_time()

    def summary(self) -> str:
        missed = sorted(self.grammar.alternatives - self.covered)
        lines = [
            f"{self.count:,} inputs, {self.count / max(self.seconds, 1e-6):,.0f} per CPU second, "
            f"{len(self.digests):,} distinct; "
            f"{len(self.covered):,} of {len(self.grammar.alternatives):,} alternatives covered",
            *(f"  not covered: {place}" for place in missed[:_MAX_LISTED]),
        ]
        return "\n".join(lines + [f"  and {len(missed) - _MAX_LISTED:,} more"] * (len(missed) > _MAX_LISTED))
