"""The queue of parents, weighted by what their inputs did to the entropy of the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log2
from random import Random
from typing import Literal, TypeAlias

from fuzzloom.entropy import Scorer

Rating: TypeAlias = Literal["interesting", "plain", "failed", "dead end"]

WEIGHTS: dict[Rating, float] = {"interesting": 2, "plain": 1, "failed": 0.2, "dead end": 0.1}
MAX_OFFSPRING = 1024


@dataclass(slots=True)
class Parent:
    data: bytes
    weight: float = WEIGHTS["plain"]


class EntropyWindow:
    """Rates each step by the entropies of the inputs and results so far."""

    def __init__(self, window: int, epsilon: float, *, sliding: bool) -> None:
        self.scorer = Scorer(window if sliding else None)
        self._window, self._epsilon = window, epsilon
        self.input_entropy = self.output_entropy = 0.0

    def add(self, data: bytes, result: bytes) -> tuple[Rating, bool]:
        """The step's rating, and whether its result is new to the window."""
        scorer, symbol, before = self.scorer, hash(result), self.output_entropy
        new = symbol not in scorer.output_counts
        scorer.add(hash(data), symbol)
        self.input_entropy, self.output_entropy = scorer.input_entropy, scorer.output_entropy
        if new:
            return "interesting", True
        if len(scorer) >= self._window and self._is_dead_end():
            return "dead end", False
        return "interesting" if self.output_entropy > before else "plain", False

    def _is_dead_end(self) -> bool:
        """Nearly all that the inputs carry is lost, or nothing varies at all."""
        lost = self.input_entropy - self.output_entropy
        return (
            lost > log2(len(self.scorer)) - 10 * self._epsilon
            or max(self.input_entropy, self.output_entropy) < self._epsilon
        )


class Queue:
    """The seeds stay for good. Their offspring are retired, the lightest first."""

    def __init__(self, seeds: Sequence[bytes], window: int) -> None:
        self.parents = [Parent(seed) for seed in seeds]
        self._seeds = len(seeds)
        self._held = set(seeds)
        self._dead_ends, self._patience = 0, 2 * log2(window)

    def pick(self, random: Random) -> Parent:
        while True:
            parent = random.choice(self.parents)
            if random.random() * WEIGHTS["interesting"] < parent.weight:
                return parent

    def learn(self, parent: Parent, data: bytes, rating: Rating) -> None:
        """Take in how `data`, which is `parent` or came from it, has fared."""
        parent.weight = WEIGHTS[rating]
        if rating == "dead end":
            self._dead_ends += 1
        elif rating != "failed" and data not in self._held:
            self._held.add(data)
            self.parents.append(Parent(data, WEIGHTS[rating]))
        if self._dead_ends > self._patience or len(self.parents) - self._seeds > MAX_OFFSPRING:
            self._retire_a_tenth()

    def _retire_a_tenth(self) -> None:
        offspring = sorted(self.parents[self._seeds :], key=lambda parent: parent.weight)
        count = len(offspring) // 10
        self._held.difference_update(parent.data for parent in offspring[:count])
        self.parents[self._seeds :] = offspring[count:]
        self._dead_ends = 0
