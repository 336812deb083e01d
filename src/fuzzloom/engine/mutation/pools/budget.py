"""How much of one pattern's time goes to its conditions. It counts runs, so a seeded session repeats."""

# The solver waits for this many runs with no new edge: chance is cheaper, for as long as it works.
_BARREN_ON_TEXT, _BARREN_ON_CHOICES = 32, 512
_MOST_CREDIT = 4096
# A generator that a person wrote already knows most conditions. It earns less, and less again in vain.
_RATE_ON_CHOICES, _LEAST_RATE_ON_CHOICES, _DECAY = 0.3, 0.03, 0.97


class Budget:
    """Ordinary runs earn credit, and the solver spends it."""

    def __init__(self) -> None:
        self.credit = 0.0
        self.is_open = False
        self._rate = _RATE_ON_CHOICES
        self._barren = 0

    def earn(self, runs: int, by_text: bool) -> None:
        self._barren += runs
        if self.is_open:
            self.credit = min(_MOST_CREDIT, self.credit + runs * (1 if by_text else self._rate))
        else:
            self.is_open = self._barren >= (_BARREN_ON_TEXT if by_text else _BARREN_ON_CHOICES)

    def note_progress(self) -> None:
        """A new edge, or a step towards one."""
        self._barren, self._rate = 0, _RATE_ON_CHOICES

    def note_attempt(self) -> None:
        self._rate = max(_LEAST_RATE_ON_CHOICES, self._rate * _DECAY)
