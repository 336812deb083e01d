"""Accepted findings as bugs: what is said of each, and which findings are symptoms of one bug."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import META, BugName, Finding, Verdict, finding_folders, is_link, read_finding
from fuzzloom.harness.layout import Layout
from fuzzloom.terminal import one_line

MAX_TEXT = 10_000  # keeps a meta.json far below the size at which it is refused


@dataclass(frozen=True)
class Labels:
    """What to say of a finding. None leaves a field as it is, and an empty text removes it."""

    reason: str | None = None
    verdict: Verdict | None = None
    upstream: str | None = None
    upstream_state: str | None = None
    symptom_of: BugName | None = None

    def __post_init__(self) -> None:
        for name, text in asdict(self).items():
            if len(text or "") > MAX_TEXT:
                raise FuzzloomError(f"--{name.replace('_', '-')} takes up to {MAX_TEXT:,} characters")
        if self.upstream and not is_link(self.upstream.strip()):
            raise FuzzloomError(
                f"--upstream takes an http or https URL, such as https://example.org/issues/7, not"
                f" '{one_line(self.upstream)}'. Words go in --upstream-state"
            )

    def over(self, earlier: Finding | None) -> dict[str, str]:
        """The fields of meta.json. A finding has either a verdict or a bug that it is a symptom of."""
        given = asdict(self)
        fields = {name: earlier.meta.get(name, "") if earlier else "" for name in given}
        if self.verdict or self.symptom_of:
            fields |= {"verdict": "", "symptom_of": ""}
        fields |= {name: text.strip() for name, text in given.items() if text is not None}
        return {name: text for name, text in fields.items() if text}


def accepted_findings(roots: Iterable[Path]) -> dict[BugName, Finding]:
    """Those of all fuzzers. A later root overrules an earlier one."""
    findings = (read_finding(folder) for root in roots for folder in finding_folders(root))
    return {finding.name: finding for finding in findings}


def lineage(finding: Finding, accepted: Mapping[BugName, Finding]) -> list[Finding]:
    """The finding, the one that it is a symptom of, and so on. The last stands for the bug."""
    line = {finding.name: finding}
    while (name := finding.meta.get("symptom_of", "")) in accepted:
        if name in line:
            raise FuzzloomError(
                f"symptoms go in a circle: {' -> '.join([*line, name])}. Give one of them a --verdict"
            )
        finding = line[name] = accepted[name]
    return list(line.values())


def by_bug(accepted: Mapping[BugName, Finding]) -> dict[BugName, list[Finding]]:
    """The findings of each distinct bug, led by the one that stands for it."""
    bugs: dict[BugName, list[Finding]] = {}
    for finding in accepted.values():
        bug = lineage(finding, accepted)[-1]
        bugs.setdefault(bug.name, [bug]).extend([finding] if finding is not bug else [])
    return bugs


def bug_for(symptom: Finding, text: str, layout: Layout) -> Finding:
    """The accepted finding that `text` names: by its folder, as FUZZER/SIGNATURE, or by its signature."""
    accepted = accepted_findings(known.parent for known in layout.known)
    name = read_finding(Path(text)).name if Path(text, META).is_file() else text
    own = accepted.get(f"{layout.name}/{name}")
    matches = [own] if own else [each for each in accepted.values() if name in (each.name, each.signature)]
    if not matches:
        raise FuzzloomError(
            f"'{one_line(text)}' is no accepted finding of this project. Accept the bug first, and give"
            " --symptom-of its folder, known/FUZZER/SIGNATURE"
        )
    if len(matches) > 1:
        choices = " or ".join(each.name for each in matches)
        raise FuzzloomError(f"several fuzzers know {name}: write --symptom-of {choices}")
    pointed = Finding(symptom.folder, symptom.meta | {"symptom_of": matches[0].name})
    lineage(pointed, accepted | {pointed.name: pointed})
    return matches[0]
