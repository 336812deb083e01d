"""The rules for code that is made, loaded or named at run time."""

import dis
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from itertools import takewhile
from types import BuiltinFunctionType, CodeType, FrameType
from typing import Any

from fuzzloom.isolation import injection
from fuzzloom.isolation.sandbox.rule import (
    RUN,
    Blocked,
    Rule,
    is_importing,
    module_of,
    stack,
    text_of,
)

# They compile only names that they have checked.
_CLASS_MAKERS = frozenset({"collections", "dataclasses", "enum"})
_IMPORT = re.compile(r"import ((\w+)(?:\.[a-zA-Z]\w*)*)", re.ASCII)
_ANNOTATION_READERS = frozenset({"annotationlib", "inspect", "typing", "typing_extensions"})


class Execution:
    def __init__(
        self, payload: Callable[[], bytes], is_target: Callable[[str], object], scratch: str
    ) -> None:
        self._payload, self._is_target, self._root = payload, is_target, scratch
        self._source = ""  # what was compiled last

    def rules(self) -> dict[str, Rule]:
        return {
            **dict.fromkeys(("ctypes.dlopen", "ctypes.dlsym"), _native),
            **dict.fromkeys(("marshal.load", "marshal.loads"), _marshal),
            "compile": self._compile,
            "exec": self._exec,
            "pickle.find_class": self._find_class,
        }

    def _compile(self, arguments: tuple[Any, ...], frame: FrameType) -> None:
        source = arguments[0]
        self._source = source.decode(errors="replace") if isinstance(source, bytes) else source

    def _exec(self, arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
        """Text can be changed on its way, so code runs only if it is known not to come from the input."""
        code, source = arguments[0], self._source if isinstance(self._source, str) else ""
        if not isinstance(code, CodeType):
            return None  # an error follows
        if injection.in_code(source, code):
            return Blocked(RUN, source, injection.CODE)
        if code.co_filename.startswith(self._root):
            return Blocked(RUN, code.co_filename)
        if (name := _imported_by_name(frame)) and not self._is_target(code.co_filename):
            chosen = name.encode(errors="replace") in self._payload()
            return Blocked(RUN, f"import {name}") if chosen else None
        module = module_of(frame)
        if module in _ANNOTATION_READERS:
            named = b"(" in self._payload() and all(
                name.encode() in self._payload() for name in code.co_names
            )
            known = not (named and any("CALL" in step.opname for step in dis.get_instructions(code)))
        else:
            known = (
                module in _CLASS_MAKERS
                or _is_constant(code, source, frame)
                or self._is_own_word(code, source, frame)
                or self._is_own_import(code, source, frame)
            )
        return None if known or is_importing(frame) else Blocked(RUN, source)

    def _is_own_word(self, code: CodeType, source: str, frame: FrameType) -> bool:
        """A quoted word out of a caller's own file, as when a grammar is read from docstrings."""
        if code.co_names or code.co_consts != (source[1:-1],):
            return False
        files = (each.f_code.co_filename for each in _libraries_calling(frame))
        return any(source in _text_in(file) for file in files) and not self._is_given(source)

    def _is_own_import(self, code: CodeType, source: str, frame: FrameType) -> bool:
        """As in `exec("import " + name)`, for a module of a library that has made this very call."""
        if not (found := _IMPORT.fullmatch(source)) or code.co_names != tuple(dict.fromkeys(found.groups())):
            return False
        return found[2] in map(_package_of, _libraries_calling(frame)) and not self._is_given(found[1])

    def _is_given(self, text: str) -> bool:
        return text.lower().encode(errors="replace") in self._payload().lower()

    def _find_class(self, arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
        module, name = arguments
        if module == injection.CANARY:
            return Blocked(RUN, f"{module}.{name}", injection.PICKLE)
        is_native = isinstance(getattr(sys.modules.get(module), name, None), BuiltinFunctionType)
        fuzzed = name.encode(errors="replace") in self._payload()
        dangerous = fuzzed or (is_native and module in sys.stdlib_module_names)
        return Blocked(RUN, f"{module}.{name}") if dangerous and not is_importing(frame) else None


def _native(arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
    return None if is_importing(frame) else Blocked("load native code", text_of(arguments[-1]))


def _marshal(arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
    return None if is_importing(frame) else Blocked(RUN, "marshal")


def _imported_by_name(frame: FrameType) -> str:
    """The module that `import_module` is about to run, if any."""
    inside = takewhile(lambda each: module_of(each).startswith("importlib"), stack(frame))
    return next((each.f_locals["name"] for each in inside if each.f_code is import_module.__code__), "")


def _package_of(frame: FrameType) -> str:
    return module_of(frame).partition(".")[0]


def _libraries_calling(frame: FrameType) -> Iterator[FrameType]:
    """The frames above the kit's, without Python's own."""
    above = takewhile(lambda each: _package_of(each) != "fuzzloom", stack(frame))
    return (each for each in above if _package_of(each) not in sys.stdlib_module_names)


@cache
def _text_in(file: str) -> str:
    return "".join(linecache.getlines(file))


def _is_constant(code: CodeType, source: str, frame: FrameType) -> bool:
    """Whether the caller's own source spells it out."""
    return code.co_filename == "<string>" and source in frame.f_code.co_consts
