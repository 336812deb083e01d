"""Naming a wrong answer after the known bug that gives exactly that answer."""

from collections.abc import Callable


class Quirks:
    """A model asks this wherever it could leave the specification."""

    def __init__(self, chosen: tuple[str, ...] = ()) -> None:
        self.chosen = chosen
        self.asked: dict[str, bool] = {}

    def bug(self, name: str) -> bool:
        """Whether to imitate a known bug."""
        self.asked[name] = True
        return name in self.chosen

    def leeway(self, name: str) -> bool:
        """Whether to take the other reading of a point that the documents leave open."""
        self.asked[name] = False
        return name in self.chosen


def explain(actual: object, model: Callable[[Quirks], object], otherwise: str) -> str | None:
    """None if the model gives `actual`; else a bug that makes it do so; else `otherwise`.

    A new bug gives an answer that no known one does, so it cannot hide behind them.
    """
    trials: list[tuple[str, ...]] = [()]
    is_bug: dict[str, bool] = {}
    for chosen in trials:
        quirks = Quirks(chosen)
        if model(quirks) == actual:
            return next((name for name in chosen if is_bug[name]), None)
        is_bug |= quirks.asked
        for name in sorted(quirks.asked, key=is_bug.__getitem__):
            wider = tuple(sorted({*chosen, name}))
            if wider not in trials:
                trials.append(wider)
    return otherwise
