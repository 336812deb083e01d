"""How much of one pattern's time goes to its conditions. It counts runs, so a seeded session repeats."""

# The solver waits for this many runs with no new edge: chance is cheaper, for as long as it works.
_BARREN_ON_TEXT, _BARREN_ON_CHOICES = 32, 512
_RATE_ON_CHOICES = 0.3  # a generator that a person wrote already knows most conditions
_MOST_CREDIT = 4096
_LEAST_RATE, _DECAY = 0.1, 0.97


class Budget:
    """Ordinary runs earn credit, and the solver spends it. They earn less while that does not pay."""

    def __init__(self) -> None:
        self.credit = 0.0
        self._rate = 1.0
        self._barren = 0
        self.is_open = False

    def earn(self, runs: int, by_text: bool) -> None:
        self._barren += runs
        if self.is_open:
            self.credit = min(
                _MOST_CREDIT, self.credit + runs * self._rate * (1 if by_text else _RATE_ON_CHOICES)
            )
        else:
            self.is_open = self._barren >= (_BARREN_ON_TEXT if by_text else _BARREN_ON_CHOICES)

    def note_progress(self) -> None:
        """A new edge, or a step towards one."""
        self._barren, self._rate = 0, 1.0

    def note_attempt(self) -> None:
        self._rate = max(_LEAST_RATE, self._rate * _DECAY)
