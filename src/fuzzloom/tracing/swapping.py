"""Giving a function other code, without making the calls of it slower.

CPython has a fast path for a call, or a property, whose function it knows by a version number. Setting
`__code__` clears that number, and from 3.13 on nothing gives the function another. No API does, either.
"""

import sys
from ctypes import c_uint32, c_void_p, sizeof
from itertools import count
from types import CodeType, FunctionType

# In these releases `func_version` is the last field of a PyFunctionObject (cpython/funcobject.h).
_LOSES_VERSION = sys.version_info[:2] in ((3, 13), (3, 14))
_VERSION_OFFSET = FunctionType.__basicsize__ - sizeof(c_void_p)
_UNUSED_VERSIONS = count(2**32 - 2, -1)  # CPython's own count upwards


class Swapper:
    """As in CPython, functions have the same version only if they have the same code."""

    def __init__(self) -> None:
        self._versions: dict[int, tuple[int, CodeType]] = {}  # by id, so the code is kept alive

    def give(self, function: FunctionType, code: CodeType) -> None:
        function.__code__ = code
        if _LOSES_VERSION:
            if id(code) not in self._versions:
                self._versions[id(code)] = next(_UNUSED_VERSIONS), code
            c_uint32.from_address(id(function) + _VERSION_OFFSET).value = self._versions[id(code)][0]
