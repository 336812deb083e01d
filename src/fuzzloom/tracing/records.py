"""What a probe logs: one condition that the target tested, and its two operands."""

from enum import Enum, auto
from typing import Any, TypeAlias


class Test(Enum):
    EQUAL = auto()
    LESS = auto()
    GREATER = auto()
    MEMBER = auto()  # a value, and the Members of a container
    CONTAINS = auto()  # a text, and a part
    PREFIX = auto()
    SUFFIX = auto()
    REGEX = auto()  # a text, and a pattern or its source
    FORMAT = auto()  # a text, and the name of what it is parsed as, or a format for strptime
    SIZE = auto()  # a buffer, and the size that it must have
    TYPE = auto()  # a value, and an example of the type that it is asked to have


# Both operands are snapshots.
Record: TypeAlias = tuple[Test, Any, Any]
