"""Handing libFuzzer counters of our own, through the functions that a compiler's instrumentation calls."""

import ctypes
import mmap
import sys

# libFuzzer scans all that it has been given after each run, and takes at most 4,096 gifts.
_STEP = 512
_PC_BYTES = 16


class Registration:
    """Only from within a run: Atheris loads libFuzzer when fuzzing starts."""

    def __init__(self, counters: bytearray) -> None:
        self._counters = ctypes.addressof(ctypes.c_char.from_buffer(counters))
        # It counts edges by their entries in this table, and never looks at what they hold.
        self._table = mmap.mmap(-1, len(counters) * _PC_BYTES, mmap.MAP_PRIVATE)
        self._pcs = ctypes.addressof(ctypes.c_char.from_buffer(self._table))
        self._given = 0

    def extend_to(self, size: int) -> None:
        if size > self._given:
            start, self._given = self._given, -(-size // _STEP) * _STEP
            core = sys.modules.get("atheris.core_with_libfuzzer")  # absent where libFuzzer is preloaded
            library = ctypes.CDLL(core.__file__ if core else None)
            for name, base, width in (
                ("__sanitizer_cov_8bit_counters_init", self._counters, 1),
                ("__sanitizer_cov_pcs_init", self._pcs, _PC_BYTES),
            ):
                library[name](*(ctypes.c_void_p(base + place * width) for place in (start, self._given)))
