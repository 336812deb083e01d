"""How long to let a run go on in the loop of a recorded hang, since it may only be slow."""

_FIRST_SECONDS = 0.01
_SHARE_OF_TIME = 0.1


class Patience:
    """Every second such run gets twice as long, every fourth four times, and so on.

    That takes a tenth of the time at most. Once one has ended by itself, all get twice its time.
    """

    def __init__(self) -> None:
        self._suspects = 0
        self._spent = self._least = 0.0

    def next_suspect(self, elapsed: float) -> float:
        """The seconds that it may take. `elapsed` is the time of the whole run so far."""
        self._suspects += 1
        wanted = _FIRST_SECONDS * (self._suspects & -self._suspects)
        granted = max(0, min(wanted, _SHARE_OF_TIME * elapsed - self._spent))
        self._spent += granted - min(granted, _FIRST_SECONDS)
        return max(self._least, granted)

    def note_ending(self, seconds: float) -> None:
        self._least = max(self._least, 2 * seconds)
