"""Finding the code that is traced: the targets', and the harness's own."""

import gc
from collections.abc import Iterator
from types import CodeType, FunctionType

from fuzzloom.harness.harness import Harness


def functions_in(harness: Harness) -> list[FunctionType]:
    """In an order that is the same in every process, so that parallel workers number their counters alike."""
    label = harness.targets.label
    functions = [
        value
        for value in gc.get_objects()
        if type(value) is FunctionType
        and (label(file := value.__code__.co_filename) or file in harness.files)
    ]
    return sorted(
        functions, key=lambda f: (f.__code__.co_filename, f.__code__.co_firstlineno, f.__qualname__)
    )


def code_tree(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_tree(constant)
