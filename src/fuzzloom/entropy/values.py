"""An observed value, frozen at the moment when it was seen."""

import hashlib
import io
import pickle
from contextlib import suppress

from fuzzloom.errors import FuzzloomError

_KEPT_BYTES = 2048


class Value:
    """Keyed by its pickle, which unlike `repr` leaves nothing out and holds no address."""

    __slots__ = ("_whole", "key")

    def __init__(self, value: object) -> None:
        stream = io.BytesIO()
        pickler = pickle.Pickler(stream, 5)
        pickler.fast = True  # else the bytes depend on which parts are one object
        try:
            pickler.dump(value)
        except Exception as error:
            raise FuzzloomError(
                f"case.observe() takes plain values, which pickle can copy: {error}"
            ) from None
        frozen = stream.getvalue()
        # Equal containers can pickle differently, so only text and bytes can do with a digest.
        self._whole = len(frozen) <= _KEPT_BYTES or not isinstance(value, str | bytes)
        self.key = frozen if self._whole else hashlib.sha256(frozen).digest()

    def thaw(self) -> object:
        return pickle.loads(self.key) if self._whole else f"a long value with the digest {self.key.hex()}"

    def differs_from(self, other: "Value") -> bool:
        """Values that Python calls equal, such as a set in two orders, do not differ."""
        if self.key == other.key:
            return False
        with suppress(Exception):
            return bool(self.thaw() != other.thaw())
        return True
