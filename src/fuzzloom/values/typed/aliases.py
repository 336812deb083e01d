"""Types that a harness may name."""

from math import isfinite
from typing import Annotated, TypeAlias

Scalar: TypeAlias = bool | int | Annotated[float, isfinite] | str | None
Json: TypeAlias = Scalar | list["Json"] | dict[str, "Json"]
