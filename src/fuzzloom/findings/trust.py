"""Which harness may be run for a finding. A stranger's meta.json is data, not a command."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import META, Finding
from fuzzloom.harness.loader import looks_like_harness
from fuzzloom.harness.project import OUTPUT_FOLDER, SUITE_PACKAGE, Layout, project_root, suite_folder


def harness_for(finding: Finding) -> Path:
    """A harness of the project that holds the finding, of the current project, or of the installed suite."""
    if "command" in finding.meta:
        raise FuzzloomError("it comes from `fuzzloom blackbox`, and so has no harness")
    named = Path(finding.meta["harness"])
    folder = finding.folder.resolve()
    roots = [root for root in (_holder(folder.parent), _current(Path.cwd())) if root]
    paths = [root / named for root in roots]
    if "project" in finding.meta:
        paths.insert(0, Path(finding.meta["project"]) / named)
    suite = suite_folder()
    if suite and named.parent == Path(SUITE_PACKAGE):
        paths.append(suite / named.name)
    for path in paths:
        if _is_trusted(path.resolve(), (*roots, *filter(None, [suite]))):
            return path.resolve()
    raise FuzzloomError(
        f"its harness {named} is not in the installed suite, the current project or the project that holds"
        " the finding. If you trust the file, name it with --harness"
    )


def layout_for(finding: Finding, harness: Path | None = None) -> Layout:
    """The folders of the finding's fuzzer. A command's are those of the current project."""
    if "command" in finding.meta:
        return Layout(finding.meta["fuzzer"], Path.cwd() / "command")
    return Layout(finding.meta["fuzzer"], harness or harness_for(finding))


@cache
def _is_trusted(path: Path, roots: tuple[Path, ...]) -> bool:
    root = next((root for root in roots if path.is_relative_to(root)), None)
    if root is None or any(_is_finding(above) for above in path.parents):
        return False
    return looks_like_harness(path)


def _is_finding(folder: Path) -> bool:
    return (folder / META).is_file() and (folder / "input").exists()


@cache
def _current(folder: Path) -> Path:
    return project_root(folder.resolve())


@cache
def _holder(folder: Path) -> Path | None:
    """The project around a folder of findings. With no pyproject.toml, its layout has to show it."""
    for above in (folder, *folder.parents):
        if (above / "pyproject.toml").is_file():
            return above
    if folder.parent.name == "known":
        return folder.parent.parent
    return next((above.parent for above in folder.parents if above.name == OUTPUT_FOLDER), None)


def by_process(
    findings: Iterable[Finding], harness: Path | None
) -> tuple[dict[tuple[Path, int], list[Path]], dict[Path, str]]:
    """The folders that share a harness and a hash seed, and why the others cannot be run."""
    groups: dict[tuple[Path, int], list[Path]] = defaultdict(list)
    refused = {}
    for finding in findings:
        try:
            groups[harness or harness_for(finding), finding.hash_seed].append(finding.folder)
        except FuzzloomError as error:
            refused[finding.folder] = str(error)
    return groups, refused
