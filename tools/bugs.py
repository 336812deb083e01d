"""The list of bugs: one page of the serious ones, by harm, and one of the rest for each library."""

import ast
import html
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.bugs import accepted_findings, by_bug
from fuzzloom.findings.folder import Finding
from fuzzloom.terminal import printable

HARM = Path(__file__).with_name("harm.toml")
# An underscore inside a word means nothing to Markdown, and the names of functions are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|#$|^\d+[.)](?= |$)")


@dataclass(frozen=True)
class Bug:
    findings: Sequence[Finding]  # the first stands for the bug, and the others are its symptoms
    heading: str  # "library: what goes wrong"
    code: str

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> Self:
        first = findings[0]
        if "verdict" not in first.meta or not (first.folder / "snippet.py").is_file():
            raise FuzzloomError(f"{first.folder} needs a --verdict and a snippet.py, or else a --symptom-of")
        source = (first.folder / "snippet.py").read_text("utf-8")
        module = ast.parse(source)
        heading = " ".join((ast.get_docstring(module) or "").partition("\n\n")[0].split()).rstrip(".")
        return cls(findings, heading, "\n".join(source.split("\n")[module.body[0].end_lineno :]).strip())

    @property
    def library(self) -> str:
        return self.heading.partition(": ")[0]

    @property
    def release(self) -> str:
        versions = {name.lower(): version for name, version in self.findings[0].meta["versions"].items()}
        return f"{self.library} {versions.get(self.library, '')}".rstrip()

    def label(self, name: str) -> str:
        return str(self.findings[0].meta.get(name, ""))


def read_bugs(known: Path) -> list[Bug]:
    return sorted(map(Bug.of, by_bug(accepted_findings([known])).values()), key=lambda bug: bug.heading)


def read_harm() -> dict[str, str]:
    return tomllib.loads(HARM.read_text("utf-8"))


def judged(bugs: Sequence[Bug], verdict: str) -> list[Bug]:
    return [bug for bug in bugs if bug.label("verdict") == verdict]


def serious_page(bugs: Sequence[Bug], harm: Mapping[str, str], notice: str) -> Iterator[str]:
    """A serious bug that `harm` does not rank comes last."""
    ranks = {heading: rank for rank, heading in enumerate(harm)}
    serious = sorted(judged(bugs, "serious"), key=lambda bug: ranks.get(bug.heading, len(ranks)))
    findings = sum(len(bug.findings) for bug in bugs)
    minor, intended = len(judged(bugs, "minor")), len(judged(bugs, "intended"))
    yield f"""# Bugs found

{notice}

The suite has found {len(serious)} distinct serious bugs in the pinned releases. A bug is *serious* if
ordinary use gives a wrong value or loses data with no error, if valid input crashes a running program, if a
small input hangs it, or if a secret leaks. A refusal with an error, a wrong type of exception, a flaw of
layout, and what a programmer sees at the first try are *minor*. Findings with one root cause count as one.

The verdicts, the grouping and the order are model-labelled. This project has reported none of these bugs.
Their states upstream come from stored copies of trackers and repositories, so "no report found" does not mean
that there is none.

## Serious bugs, the most harmful first

| | Bug | Harm | Upstream |
|--:|---|---|---|"""
    for rank, bug in enumerate(serious, 1):
        state = bug.label("upstream_state") or "Not looked up."
        cells = [
            f"[{_text(bug.heading)}](#bug-{rank})",
            _text(harm.get(bug.heading, "")),
            _linked(state, bug),
        ]
        yield f"| {rank} | {' | '.join(cells)} |"
    yield f"""
## By library

The {findings} known findings also show {minor} minor bugs, and {intended} behaviours that a library intends.
Each library has a page of them.

| Library | Serious | Minor | Intended |
|---|--:|--:|--:|"""
    for library in sorted({bug.library for bug in bugs}):
        own = [bug for bug in bugs if bug.library == library]
        counts = (str(len(judged(own, verdict))) for verdict in ("serious", "minor", "intended"))
        yield f"| [{_text(own[0].release)}](bugs/{page_name(library)}) | {' | '.join(counts)} |"
    yield "\n## Causes and snippets\n"
    yield "Each snippet needs only its library, and fails on the release that is named above.\n"
    for rank, bug in enumerate(serious, 1):
        title = html.escape(printable(bug.heading))
        yield f'<details><summary><a id="bug-{rank}"></a>{rank}. {title}</summary>\n'
        yield f"{_explained(bug, '..')}\n</details>"


def library_page(bugs: Sequence[Bug], notice: str) -> Iterator[str]:
    yield f"# {_text(bugs[0].release)}\n\n{notice}\n"
    yield "The verdicts are model-labelled. Serious bugs are on [the main page](../bugs.md)."
    for verdict, section in ("minor", "Minor bugs"), ("intended", "Intended behaviour"):
        if listed := judged(bugs, verdict):
            yield f"\n## {section}"
        for bug in listed:
            yield f"\n### {_text(bug.heading.partition(': ')[2])}\n"
            yield "\n\n".join(filter(None, [_explained(bug, "../.."), _upstream(bug)]))


def page_name(library: str) -> str:
    return re.sub(r"[^\w.-]", "-", library) + ".md"


def _explained(bug: Bug, root: str) -> str:
    links = ", ".join(f"[{each.meta['fuzzer']}]({root}/known/{each.name})" for each in bug.findings)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", bug.code))])
    return f"{_text(bug.label('reason'))}\nFindings: {links}.\n\n{fence}python\n{bug.code}\n{fence}"


def _upstream(bug: Bug) -> str:
    state, lead = _text(bug.label("upstream_state")), _linked("Upstream", bug)
    return f"{lead}: {state}" if state else bug.label("upstream") and f"{lead}."


def _linked(text: str, bug: Bug) -> str:
    link = quote(bug.label("upstream"), safe="%/:?#=&+@,;")
    return f"[{_text(text)}]({link})" if link else _text(text)


def _text(text: str) -> str:
    """On one line, with nothing that Markdown or HTML would obey."""
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", printable(" ".join(text.split())))
