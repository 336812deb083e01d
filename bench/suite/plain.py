"""Plain Atheris on a harness's patterns: instrumented at import, with the first byte choosing the pattern."""

import ast
import sys
from contextlib import suppress
from pathlib import Path
from types import CodeType

import atheris

from bench.hangs import Hang, HangGuard
from fuzzloom.adapters.loading import load_harness
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.tags import tag_for

_TOOL = 4


def packages_of(harness: Path) -> list[str]:
    calls = [node for node in ast.walk(ast.parse(harness.read_bytes())) if isinstance(node, ast.Call)]
    names = [name for call in calls if ast.unparse(call.func) == "instrument" for name in call.args]
    return sorted({ast.literal_eval(name).partition(".")[0] for name in names})


def count_lines(harness: Harness, tally: Path) -> None:
    """As fuzzloom's report counts them. The file grows by a byte for each."""
    lines, file = set[tuple[str, int]](), tally.open("wb", buffering=0)

    def on_line(code: CodeType, line: int) -> object:
        with suppress(RecursionError):
            if harness.targets.label(code.co_filename) and (code.co_filename, line) not in lines:
                lines.add((code.co_filename, line))
                file.write(b".")
            return sys.monitoring.DISABLE
        return None

    sys.monitoring.use_tool_id(_TOOL, "bench")
    sys.monitoring.register_callback(_TOOL, sys.monitoring.events.LINE, on_line)
    sys.monitoring.set_events(_TOOL, sys.monitoring.events.LINE)


def add_seeds(harness: Harness, corpus: Path) -> None:
    """Each seed goes to the patterns that fuzzloom gives it to."""
    names = list(harness.patterns)
    for number, file in enumerate(harness.layout.seed_files):
        patterns, payload = harness.route(file.read_bytes())
        for pattern in patterns:
            (corpus / f"{number}-{pattern.name}").write_bytes(bytes([names.index(pattern.name)]) + payload)


def main(path: Path, arguments: list[str]) -> None:
    with atheris.instrument_imports(include=packages_of(path)):
        harness = load_harness(path)
    tags = [tag_for(name) for name in harness.patterns]
    guard = HangGuard(10, known_findings(harness.layout).values())

    def test_one(data: bytes) -> None:
        with suppress(Hang), guard:
            harness.run(data if data.startswith(b"#pattern=") else tags[sum(data[:1]) % len(tags)] + data[1:])

    add_seeds(harness, next(Path(each) for each in arguments if each[0] != "-"))
    count_lines(harness, Path("lines"))
    dictionary = [f"-dict={file}" for file in harness.layout.dictionaries[:1]]
    atheris.Setup([sys.argv[0], "-rss_limit_mb=4096", *dictionary, *arguments], test_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
