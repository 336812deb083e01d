"""Naming a wrong answer after the known bug that gives exactly that answer."""

from collections.abc import Callable, Container

from fuzzloom.errors import FuzzloomError


class Quirks:
    """A model asks this wherever the target is known to leave the specification.

    It imitates the `chosen` quirks, or with `every`, all of them.
    """

    def __init__(self, chosen: Container[str] = (), *, every: bool = False) -> None:
        if isinstance(chosen, str):
            raise FuzzloomError(f"Quirks takes a collection of names: write Quirks([{chosen!r}])")
        self.every = every
        self.chosen = chosen
        self.asked: dict[str, bool] = {}  # whether each is a bug

    def bug(self, name: str) -> bool:
        """Whether to imitate a known bug. Ask only where it changes the answer."""
        self.asked[name] = True
        return self.every or name in self.chosen

    def leeway(self, name: str) -> bool:
        """Whether to take the other reading of a point that the documents leave open."""
        self.asked[name] = False
        return self.every or name in self.chosen

    @property
    def met(self) -> list[str]:
        """The bugs that the model has imitated, in the order that it came to them."""
        return [name for name, is_bug in self.asked.items() if is_bug and (self.every or name in self.chosen)]


def explain(actual: object, model: Callable[[Quirks], object], otherwise: str) -> str | None:
    """None if the model gives `actual`; else a bug that makes it do so; else `otherwise`.

    A new bug gives an answer that no known one does, so it cannot hide behind them.
    """
    trials: list[tuple[str, ...]] = [()]
    is_bug: dict[str, bool] = {}
    for chosen in trials:
        quirks = Quirks(chosen)
        if comparable(model(quirks)) == comparable(actual):
            return next((name for name in chosen if is_bug[name]), None)
        is_bug |= quirks.asked
        for name in sorted(quirks.asked, key=is_bug.__getitem__):
            wider = tuple(sorted({*chosen, name}))
            if wider not in trials:
                trials.append(wider)
    return otherwise


def comparable(outcome: object) -> object:
    """An exception is equal only to itself, so its `repr` stands for it."""
    return repr(outcome) if isinstance(outcome, Exception) else outcome
