"""The target's own words and regexes, for the mutator."""

import re
from collections.abc import Sequence
from random import Random

from fuzzloom.engine.mutation.operands.observation import Observation
from fuzzloom.engine.mutation.operands.replacements import match_for, word_in
from fuzzloom.engine.mutation.operands.solver import Solver
from fuzzloom.engine.mutation.operands.spellings import as_bytes
from fuzzloom.tracing.tracer import Tracer
from fuzzloom.tracing.words import Word, words_of

_SHARE_OF_GIVEN = 0.03


class Vocabulary:
    def __init__(self, tracer: Tracer, solver: Solver, given: Sequence[Word]) -> None:
        self._tracer, self._sought, self._given = tracer, solver.goals.sought, given
        self.texts = solver.texts
        self._read = 0
        self._known: set[Word] = set()
        self._written: list[Word] = []

    def word(self, parent: Observation | None, rng: Random) -> bytes:
        """Most often one that the parent's own run looked for, else one from any code that has run."""
        chance = rng.random()
        if self._given and chance > 1 - _SHARE_OF_GIVEN:
            return as_bytes(rng.choice(self._given))
        if parent and parent.records and chance < 0.5:
            return word_in(rng.choice(parent.records[rng.choice(parent.sites)]), rng)
        if self._sought and chance < 0.85:
            return word_in(rng.choice(self._sought), rng)
        if self._read < len(reached := self._tracer.reached):
            functions, self._read = [each.function() for each in reached[self._read :]], len(reached)
            new = dict.fromkeys(word for each in functions if each for word in words_of(each))
            self._written += [word for word in new if word not in self._known]
            self._known.update(new)
        if not self._written:
            return b""
        word = self._written[int(len(self._written) * rng.random() ** 0.5)]
        return match_for(word, rng) if isinstance(word, re.Pattern) else as_bytes(word)
