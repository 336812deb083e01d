"""Writes the pages of docs/ that are made from the code and the known findings."""

import ast
import inspect
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from fuzzloom.adapters.loading import load_harness
from fuzzloom.harness.harness import Harness
from fuzzloom.project.discovery import harness_paths
from tools import bugs
from tools.invariants import invariants_of

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by `make docs`. Edit the sources, not this page. -->"


def _cell(text: str) -> str:
    return re.sub(r"\s+", " ", text).replace("|", "\\|").replace("<", "&lt;")


def _summary(path: Path) -> str:
    return (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n\n")[0].replace("\n", " ")


def inventory() -> Iterator[str]:
    harnesses = [load_harness(path) for path in harness_paths([str(ROOT / "fuzz_atheris")])]
    patterns = sum(len(harness.patterns) for harness in harnesses)
    yield f"# The fuzzers\n\n{NOTICE}\n\n{len(harnesses)} fuzzers with {patterns} patterns.\n"
    yield "| Fuzzer | Patterns | What it fuzzes |\n|---|--:|---|"
    for harness in harnesses:
        link = f"[{harness.name}](#{harness.name})"
        yield f"| {link} | {len(harness.patterns)} | {_cell(_summary(harness.path))} |"
    for harness in harnesses:
        yield from _fuzzer(harness)


def _fuzzer(harness: Harness) -> Iterator[str]:
    yield f"\n## {harness.name}\n\nTargets: {', '.join(f'`{name}`' for name in harness.targets.names)}.\n"
    yield "| Pattern | Weight | Claim | Invariants |\n|---|--:|---|---|"
    numbers: dict[str, int] = {}
    for name, pattern in harness.patterns.items():
        claim = (inspect.getdoc(pattern.body) or "").partition("\n\n")[0]
        checked = sorted(numbers.setdefault(text, len(numbers) + 1) for text in invariants_of(pattern.body))
        raw = " (raw)" if pattern.raw else ""
        yield f"| `{name}`{raw} | {pattern.weight:.3g} | {_cell(claim)} | {', '.join(map(str, checked))} |"
    yield ""
    yield from (f"{number}. {_cell(text)}" for text, number in numbers.items())


def _pages() -> dict[Path, Callable[[], Iterator[str]]]:
    found, docs = bugs.read_bugs(ROOT / "known"), ROOT / "docs"
    pages: dict[Path, Callable[[], Iterator[str]]] = {
        docs / "fuzzers.md": inventory,
        docs / "bugs.md": partial(bugs.serious_page, found, bugs.read_harm(), NOTICE),
    }
    for library in sorted({bug.library for bug in found}):
        own = [bug for bug in found if bug.library == library]
        pages[docs / "bugs" / bugs.page_name(library)] = partial(bugs.library_page, own, NOTICE)
    return pages


PAGES = _pages()


def text_of(page: Path) -> str:
    return "\n".join(PAGES[page]()) + "\n"


if __name__ == "__main__":
    for file in set(ROOT.glob("docs/bugs/*.md")) - PAGES.keys():
        file.unlink()
    for file in PAGES:
        file.parent.mkdir(exist_ok=True)
        file.write_text(text_of(file), "utf-8")
