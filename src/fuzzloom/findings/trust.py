"""Which harness may be run for a finding. A stranger's meta.json is data, not a command."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from fuzzloom.adapters.loading import looks_like_harness
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import META, Finding
from fuzzloom.harness.layout import SUITE_PACKAGE, Layout, project_root, suite_folder
from fuzzloom.isolation.interpreter import Interpreter


def _record_of(harness: Path) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(state, "fuzzloom", "harnesses", hashlib.sha256(bytes(harness)).hexdigest()[:32])


def remember(harness: Path) -> None:
    """Note that this user has run the harness, so that its findings replay from any folder."""
    with suppress(OSError, RuntimeError):  # there may be no home to write to
        record = _record_of(harness)
        record.parent.mkdir(0o700, parents=True, exist_ok=True)
        record.write_bytes(bytes(harness) + b"\n")


def _was_run(harness: Path) -> bool:
    with suppress(OSError, RuntimeError):
        return _record_of(harness).is_file()
    return False


def harness_for(finding: Finding) -> Path:
    """A harness of the installed suite, of the current project, or one that this user has run before."""
    if "command" in finding.meta:
        raise FuzzloomError("it comes from `fuzzloom blackbox`, and so has no harness")
    named, folder = Path(finding.meta["harness"]), finding.folder.resolve()
    roots = [*filter(None, [finding.meta.get("project")]), *folder.parents, _current(Path.cwd())]
    # The first that exists is the one that is meant: another of that name would give a wrong verdict.
    paths = [path for root in roots if (path := Path(root, named)).is_file()][:1]
    if (suite := suite_folder()) and named.parent == Path(SUITE_PACKAGE):
        paths.append(suite / named.name)
    for path in map(Path.resolve, paths):
        if _is_trusted(path, folder):
            return path
    raise FuzzloomError(
        f"its harness {named} is not in the installed suite or the current project, and you have not run it"
        " before. If you trust the file, name it with --harness"
    )


def layout_for(finding: Finding, harness: Path | None = None) -> Layout:
    """The folders of the finding's fuzzer. A command's are those of the current project."""
    if "command" in finding.meta:
        return Layout(finding.meta["fuzzer"], Path.cwd() / "command")
    return Layout(finding.meta["fuzzer"], harness or harness_for(finding))


def _is_trusted(path: Path, finding: Path) -> bool:
    if any(_is_finding(above) for above in path.parents) or not looks_like_harness(path):
        return False
    if path.parent == suite_folder() or _was_run(path):
        return True
    root = _current(Path.cwd())
    # A folder that was unpacked inside the project, with a finding and code for it, is not the project's.
    inner = [above for above in path.parents if above != root and above.is_relative_to(root)]
    came_along = any(finding.is_relative_to(above) for above in inner)
    return project_root(path.parent) == root and not came_along


def _is_finding(folder: Path) -> bool:
    return (folder / META).is_file() and (folder / "input").exists()


@cache
def _current(folder: Path) -> Path:
    return project_root(folder.resolve())


def by_process(
    findings: Iterable[Finding], harness: Path | None
) -> tuple[dict[tuple[Path, Interpreter], list[Path]], dict[Path, str]]:
    """The folders that share a harness and an interpreter, and why the others cannot be run."""
    groups: dict[tuple[Path, Interpreter], list[Path]] = defaultdict(list)
    refused = {}
    for finding in findings:
        try:
            groups[harness or harness_for(finding), finding.interpreter].append(finding.folder)
        except FuzzloomError as error:
            refused[finding.folder] = str(error)
    return groups, refused
