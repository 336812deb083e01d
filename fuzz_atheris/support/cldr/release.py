"""Which release of Babel is under test. An older one is not blamed for a feature that came later."""

from functools import cache
from typing import Any

import babel

from fuzz_atheris.support import locales
from fuzz_common import Draws

VERSION = tuple(int(part) for part in babel.__version__.split(".")[:2])


@cache
def load(code: str) -> Any:
    """The Locale, untyped because its tables hold anything."""
    return babel.Locale.parse(code)


def locale(draws: Draws) -> Any:
    return load(locales.locale_code(draws))
