"""Writes the pages of docs/ that are made from the code and the known findings."""

import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from fuzzloom.adapters.loading import load_harness
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.harness.harness import Harness
from fuzzloom.project.discovery import harness_paths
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
        claim = (inspect.getdoc(pattern.function) or "").partition("\n\n")[0]
        checked = sorted(
            numbers.setdefault(text, len(numbers) + 1) for text in invariants_of(pattern.function)
        )
        raw = " (raw)" if pattern.raw else ""
        yield f"| `{name}`{raw} | {pattern.weight:.3g} | {_cell(claim)} | {', '.join(map(str, checked))} |"
    yield ""
    yield from (f"{number}. {_cell(text)}" for text, number in numbers.items())


def bugs() -> Iterator[str]:
    by_library: dict[str, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in map(read_finding, finding_folders(ROOT / "known")):
        library, _, title = _summary(finding.folder / "snippet.py").partition(": ")
        by_library[library][title].append(finding)
    yield f"# Bugs found\n\n{NOTICE}\n"
    yield "Each is a known finding of the suite, model-labelled: no maintainer has confirmed it."
    yield "Its snippet needs only the library, and fails on the release that is named.\n"
    yield "| Library | Bugs |\n|---|--:|"
    yield from (f"| {library} | {len(titles)} |" for library, titles in sorted(by_library.items()))
    for library, titles in sorted(by_library.items()):
        first = next(iter(titles.values()))[0]
        versions = {name.lower(): version for name, version in first.meta.get("versions", {}).items()}
        yield f"\n## {library} {versions.get(library.lower(), '')}".rstrip()
        for title, findings in sorted(titles.items()):
            yield from _bug(title, findings)


def _bug(title: str, findings: list[Finding]) -> Iterator[str]:
    source = (findings[0].folder / "snippet.py").read_text("utf-8")
    code = "\n".join(source.split("\n")[ast.parse(source).body[0].end_lineno :]).strip()
    links = (f"[{f.meta['fuzzer']}](../{f.folder.relative_to(ROOT).as_posix()})" for f in findings)
    yield f"\n### {_cell(title[:1].upper() + title[1:].rstrip('.'))}\n\n{_cell(findings[0].meta['reason'])}"
    yield f"Findings: {', '.join(links)}.\n\n```python\n{code}\n```"


PAGES = {ROOT / "docs" / "fuzzers.md": inventory, ROOT / "docs" / "bugs.md": bugs}


def text_of(page: Path) -> str:
    return "\n".join(PAGES[page]()) + "\n"


if __name__ == "__main__":
    for file in PAGES:
        file.write_text(text_of(file), "utf-8")
