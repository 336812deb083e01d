"""Types that a harness may name."""

import numbers
import typing
from collections.abc import Hashable
from math import isfinite
from typing import Annotated, Any, TypeAlias

Scalar: TypeAlias = bool | int | Annotated[float, isfinite] | str | None
Json: TypeAlias = Scalar | list["Json"] | dict[str, "Json"]

# What is drawn for a type that says little of its values.
MEANINGS: dict[object, object] = {
    **dict.fromkeys((Any, object), Json),
    **dict.fromkeys((Hashable, typing.Hashable), Scalar),
    **dict.fromkeys((numbers.Integral, typing.SupportsInt, typing.SupportsIndex), int),
    **dict.fromkeys((numbers.Number, numbers.Real, typing.SupportsFloat), int | float),
}
