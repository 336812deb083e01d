"""The files that have ClusterFuzzLite and OSS-Fuzz build a project's targets and run them."""

import os
import re
import subprocess
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from fuzzloom.adapters.loading import adapter_for
from fuzzloom.errors import FuzzloomError
from fuzzloom.project.ossfuzz.rendering import rendered
from fuzzloom.project.ossfuzz.wheel import wheel_name, wheel_of_kit

_LITE = ".clusterfuzzlite"
_WORKFLOWS = ("pull-request", "build", "batch", "prune")
_BUILDS_NATIVE_CODE = re.compile(rb"Extension\(|ext[_-]modules|cythonize|cffi_modules|mesonpy|scikit.build")
# Over HTTPS or SSH. A name and a password before the host are left out.
_REMOTE = re.compile(
    r"(?:https://(?:[^/]*@)?(?P<host>[\w.:-]+)/|(?:ssh://)?[\w.-]+@(?P<ssh>[\w.-]+)(?::\d+/|[:/]))(?P<path>[\w.~/+-]+)",
    re.ASCII,
)


@dataclass(frozen=True)
class Recipe:
    top: Path  # of the repository
    folder: str  # the project's, from there
    name: str
    kit: str  # what pip installs fuzzloom from
    carries_kit: bool
    tools: list[str]  # what else the build needs
    install: list[str]  # pip's arguments for the project
    has_constraints: bool
    fuzzers: list[str]
    sanitizers: list[str]
    repository: str
    contact: str


class Written(NamedTuple):
    file: Path
    outcome: Literal["written", "unchanged", "kept"]


def recipe_for(
    root: Path, harnesses: Sequence[Path], kit: str, extras: Sequence[str], repository: str, contact: str
) -> Recipe:
    """What is not given comes from the project's pyproject.toml and from Git."""
    settings, script = (_read(root / name) for name in ("pyproject.toml", "setup.py"))
    try:
        document = tomllib.loads(settings.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise FuzzloomError(f"{root / 'pyproject.toml'}: {error}") from None
    project = table if isinstance(table := document.get("project"), dict) else {}
    if project or script or "build-system" in document:
        # In place, since a harness at the top of a project imports the package beside it.
        install = ["--editable", f".[{','.join(extras)}]" if extras else "."]
    elif extras:
        raise FuzzloomError(f"{root} is not a package, and so has no extra {extras[0]}: use requirements.txt")
    else:
        install = ["--requirements", "requirements.txt"] if (root / "requirements.txt").is_file() else []
    if repository and not _public(repository):
        raise FuzzloomError(
            f"--repo takes an address such as https://example.org/owner/name, not {repository!r}"
        )
    if contact and not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", contact):
        raise FuzzloomError(f"--contact takes an email address, not {contact!r}")
    top = Path(_git(root, "rev-parse", "--show-toplevel") or root)
    return Recipe(
        top,
        root.relative_to(top).as_posix(),
        re.sub(r"[^a-z0-9_]+", "-", str(project.get("name", top.name)).lower()).strip("-") or "project",
        kit or os.path.relpath(top / _LITE / wheel_name(), root),
        not kit,
        ["pyinstaller", *(["hypothesis"] if "given.harness" in map(adapter_for, harnesses) else [])],
        install,
        (root / "constraints.txt").is_file(),
        [f"./{harness.relative_to(root).as_posix()}" for harness in harnesses],
        ["address", "undefined"] if _BUILDS_NATIVE_CODE.search(settings + script) else ["address"],
        _public(repository or _git(root, "remote", "get-url", "origin")),
        contact,
    )


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _git(folder: Path, *arguments: str) -> str:
    """Empty outside a repository."""
    if not any((above / ".git").exists() for above in (folder, *folder.parents)):
        return ""
    return os.fsdecode(subprocess.run(["git", *arguments], cwd=folder, capture_output=True).stdout).rstrip(
        "\n"
    )


def _public(address: str) -> str:
    found = _REMOTE.fullmatch(address)
    return f"https://{found['host'] or found['ssh']}/{found['path']}" if found else ""


def files_of(recipe: Recipe) -> dict[str, bytes]:
    """By their paths in the repository. OSS-Fuzz's are there only if it has an address to clone."""
    texts = {
        f".github/workflows/fuzz-{w}.yml": rendered("workflow.yml", recipe=recipe, workflow=w)
        for w in _WORKFLOWS
    }
    for name in "project.yaml", "Dockerfile", "build.sh":
        texts[f"{_LITE}/{name}"] = rendered(name, recipe=recipe, oss_fuzz=False)
        if recipe.repository:
            template = "oss-fuzz-build.sh" if name == "build.sh" else name
            texts[f"oss-fuzz/{recipe.name}/{name}"] = rendered(template, recipe=recipe, oss_fuzz=True)
    files = {path: text.encode() for path, text in texts.items()}
    if recipe.carries_kit:
        files[f"{_LITE}/{wheel_name()}"] = wheel_of_kit()
    return dict(sorted(files.items()))


def write(recipe: Recipe) -> Iterator[Written]:
    """A file that is there stays as it is."""
    for path, content in files_of(recipe).items():
        file = recipe.top / path
        if os.path.lexists(file):
            same = _read(file) in (content, content.replace(b"\n", b"\r\n"))
            yield Written(file, "unchanged" if same else "kept")
            continue
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as new:
            new.write(content)
        if file.suffix == ".sh":
            file.chmod(0o755)
        yield Written(file, "written")
