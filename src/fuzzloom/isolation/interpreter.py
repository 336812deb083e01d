"""The settings of Python that decide whether a failure shows."""

import os
import re
import sys
from dataclasses import dataclass
from typing import Self

from fuzzloom.isolation.sanitizer import UBSAN_DEFAULTS, settings_for

# A stranger's finding may ask for these and no others. A warning class with a dot in it would be imported.
SAFE_FLAG = re.compile(
    r"-O{1,2}|-b{1,2}|-Xdev|-Xutf8|-Xint_max_str_digits=\d{1,9}|-W[a-z]*(:[^:\0]*(:\w*(:[\w.:]*)?)?)?",
    re.ASCII,
)
# The flags stand for these.
_VARIABLES = ("PYTHONOPTIMIZE", "PYTHONWARNINGS", "PYTHONDEVMODE", "PYTHONINTMAXSTRDIGITS")


def halting_sanitizer() -> dict[str, str]:
    """By default UBSan prints its report and goes on. It reads its options only as a process starts."""
    given = os.environ.get("UBSAN_OPTIONS", "")
    return {} if given.startswith(UBSAN_DEFAULTS) else {"UBSAN_OPTIONS": f"{UBSAN_DEFAULTS}:{given}"}


def hash_seed() -> int | None:
    seed = os.environ.get("PYTHONHASHSEED", "")
    return int(seed) if seed.isdecimal() else None


@dataclass(frozen=True)
class Interpreter:
    hash_seed: int = 0
    flags: tuple[str, ...] = ()
    search_path: tuple[str, ...] = ()  # folders to import from, besides the usual ones
    sanitizer: str = ""  # besides the one that this process has, or that the user has asked for

    @classmethod
    def current(cls) -> Self:
        given = sys.flags
        flags = ["-" + "O" * given.optimize, "-" + "b" * given.bytes_warning, "-Xdev" * given.dev_mode]
        flags += ["-Xutf8"] * ("utf8" in sys._xoptions) + [f"-W{option}" for option in sys.warnoptions]
        if (digits := getattr(given, "int_max_str_digits", -1)) not in (-1, 4300):
            flags.append(f"-Xint_max_str_digits={digits}")
        return cls(hash_seed() or 0, tuple(dict.fromkeys(filter(SAFE_FLAG.fullmatch, flags))))

    @classmethod
    def strict(cls, hash_seed: int = 0) -> Self:
        """For an input that does not say how it ran: as now, but with assertions on."""
        return cls(hash_seed, tuple(flag for flag in cls.current().flags if not flag.startswith("-O")))

    @property
    def environment(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if name not in _VARIABLES}
        return (
            kept
            | halting_sanitizer()
            | settings_for(self.sanitizer)
            | {"PYTHONHASHSEED": str(self.hash_seed)}
        )
