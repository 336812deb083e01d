"""Handing libFuzzer what a compiler and a linker would: our counters, and our mutator."""

import ctypes
import importlib
import mmap
import struct
import sys
from itertools import count, takewhile

from fuzzloom.errors import FuzzloomError

# libFuzzer scans all that it has been given after each run, and takes at most 4,096 gifts.
_STEP = 512
_PC_BYTES = 16

_MUTATOR = "LLVMFuzzerCustomMutator"
_RTLD_DL_LINKMAP = 2
_DT_STRTAB, _DT_SYMTAB, _DT_RELA, _DT_RELASZ = 5, 6, 7, 8
_SYMBOL_BYTES = 24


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


def connect_mutator() -> None:
    """For a preloaded libFuzzer, before it starts.

    The linker looked for the mutator before Atheris was imported, and left a null in libFuzzer's table of
    addresses. This puts the address there, as the linker would have.
    """
    process, link_map = ctypes.CDLL(None), ctypes.POINTER(ctypes.c_uint64)()
    mutator = ctypes.CDLL(importlib.import_module("atheris.custom_mutator").__file__)[_MUTATOR]
    process.dladdr1(
        process.LLVMFuzzerRunDriver, (ctypes.c_void_p * 4)(), ctypes.byref(link_map), _RTLD_DL_LINKMAP
    )
    base, dynamic = link_map[0], ctypes.cast(link_map[2], ctypes.POINTER(ctypes.c_uint64))
    tables = {dynamic[n]: dynamic[n + 1] for n in takewhile(dynamic.__getitem__, count(0, 2))}
    relocations = ctypes.string_at(tables[_DT_RELA], tables[_DT_RELASZ])
    for offset, _, symbol, _ in struct.iter_unpack("<QIIq", relocations):
        name = ctypes.c_uint32.from_address(tables[_DT_SYMTAB] + symbol * _SYMBOL_BYTES).value
        if symbol and ctypes.string_at(tables[_DT_STRTAB] + name) == _MUTATOR.encode():
            page = ctypes.c_void_p((base + offset) & -mmap.PAGESIZE)
            process.mprotect(page, ctypes.c_size_t(mmap.PAGESIZE), mmap.PROT_READ | mmap.PROT_WRITE)
            ctypes.c_void_p.from_address(base + offset).value = ctypes.cast(mutator, ctypes.c_void_p).value
            return
    raise FuzzloomError(
        "this process has a libFuzzer of its own that takes no mutator: use --sanitizer instead"
    )
