"""Prints how many lines of a package's functions a corpus runs, leaving out those that its import runs."""

import inspect
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import CodeType

from bench.hangs import Hang, HangGuard
from fuzzloom.harness.tags import split_tag

_TOOL = 4


def lines_reached(package: str, corpus: Path) -> int:
    spec, lines = find_spec(package), set[tuple[str, int]]()
    assert spec and spec.origin
    inside = spec.origin.removesuffix("__init__.py")

    def on_line(code: CodeType, line: int) -> object:
        if code.co_flags & inspect.CO_OPTIMIZED and code.co_filename.startswith(inside):
            lines.add((code.co_filename, line))
        return sys.monitoring.DISABLE

    sys.monitoring.use_tool_id(_TOOL, "bench")
    sys.monitoring.register_callback(_TOOL, sys.monitoring.events.LINE, on_line)
    sys.monitoring.set_events(_TOOL, sys.monitoring.events.LINE)
    target = import_module("target")
    imported = set(lines)
    for file in sorted(corpus.iterdir()):
        with suppress(Hang), HangGuard(2, ()):
            target.work(split_tag(file.read_bytes())[1])
    return len(lines - imported)


if __name__ == "__main__":
    print(lines_reached(sys.argv[1], Path(sys.argv[2])))
