"""Reading a finding's folder. docs/findings.md describes the format."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast, get_args

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.failure import SLOW_KINDS, Kind, Signature
from fuzzloom.harness.harness import FUZZER_NAME
from fuzzloom.isolation.interpreter import SAFE_FLAG, Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.sanitizer import RUNTIMES
from fuzzloom.reports.provenance import Sighting
from fuzzloom.reports.report import ReportedFinding

Verdict: TypeAlias = Literal["serious", "minor", "intended"]
BugName: TypeAlias = str  # FUZZER/SIGNATURE

FORMAT = 2
REGRESSED = "-regressed"  # ends the signature of a known failure on an input where it is news
META = "meta.json"
DRAWN = "drawn"
MAX_META_BYTES = 1 << 20

_LINK = r"(?i)https?://(?:\w[\w.-]*|\[[0-9a-f:.]+\])(?::\d+)?(?:[/?#][^\s<>\"`\\]*)?"
_REQUIRED = ("fuzzer", "pattern", "kind", "signature", "message", "harness")
_OPTIONAL = {
    "project": str,
    "reason": str,
    "verdict": str,
    "upstream": str,
    "upstream_state": str,
    "symptom_of": str,
    "hash_seed": int,
    "versions": dict,
    "limits": dict,
    "evidence": list,
    "command": dict,
    "identity": dict,
    "first_seen": dict,
    "draws": dict,
    "seeds": dict,
    "python_flags": list,
    "sanitizer": str,
    "sanitized": dict,
}


@dataclass(frozen=True)
class Finding:
    folder: Path
    meta: dict[str, Any]

    @property
    def signature(self) -> Signature:
        return str(self.meta["signature"])

    @property
    def name(self) -> BugName:
        return f"{self.meta['fuzzer']}/{self.signature}"

    @property
    def plain_signature(self) -> Signature:
        return self.signature.removesuffix(REGRESSED)

    @property
    def kind(self) -> Kind:
        return cast(Kind, self.meta["kind"])

    @property
    def first_seen(self) -> Sighting | None:
        """0.1.0 did not note it."""
        seen = self.meta.get("first_seen")
        return Sighting(seen["time"], seen["commit"], seen["versions"]) if seen else None

    @property
    def input(self) -> bytes:
        return self._read(self.folder / "input")

    @property
    def drawn(self) -> str:
        """The values as Python, once a fresh process has written them down. It is shown, and never run."""
        file = self.folder / DRAWN
        return self._read(file).decode("utf-8-sig", "replace") if file.exists() else ""

    @property
    def history(self) -> tuple[bytes, ...]:
        return tuple(map(self._read, sorted((self.folder / "history").glob("[!.]*"))))

    @property
    def evidence(self) -> dict[str, bytes]:
        files = [self.folder / name for name in self.meta.get("evidence", [])]
        return {file.name: self._read(file) for file in files if file.exists()}

    def reported(self, replay: str | None = None) -> ReportedFinding:
        """As a report lists one that did not show in its run. `replay` says why it is still open."""
        meta, seen = self.meta, self.first_seen
        described = self.signature, self.kind, meta["pattern"], meta["message"], "reason" in meta
        return ReportedFinding(
            *described, str(self.folder), replay=replay, first_seen=seen.time if seen else None
        )

    def limits(self, most: Limits) -> Limits:
        """A hang or a blow-up is one under the limit that it passed. A stranger's can only lower `most`."""
        given = self.meta.get("limits", {}) if self.kind in SLOW_KINDS else {}
        return Limits(given.get("seconds", 0), given.get("growth_mb", 0)).within(most)

    @property
    def interpreter(self) -> Interpreter:
        if "python_flags" not in self.meta:
            return Interpreter.strict(self.hash_seed)
        return Interpreter(
            self.hash_seed, tuple(self.meta["python_flags"]), (), self.meta.get("sanitizer", "")
        )

    @property
    def hash_seed(self) -> int:
        return int(self.meta.get("hash_seed") or 0)

    def _read(self, file: Path) -> bytes:
        # A stranger's folder must not put one of the user's files on a screen, in a report or in a commit.
        if file.is_symlink() or (file.parent != self.folder and file.parent.is_symlink()):
            raise FuzzloomError(f"{file} is a link, and a finding holds only plain files")
        if not file.is_file():
            raise FuzzloomError(f"the finding {self.folder} has lost its file {file.name}")
        return file.read_bytes()


def read_finding(folder: Path) -> Finding:
    file = folder / META
    try:
        if file.stat().st_size > MAX_META_BYTES or not file.is_file():
            raise ValueError(f"it is not a file of up to {MAX_META_BYTES} bytes")
        meta = json.loads(file.read_bytes())
        if isinstance(meta, dict) and type(meta.get("format")) is int and meta["format"] > FORMAT:
            raise FuzzloomError(
                f"{file} has format {meta['format']}, newer than this fuzzloom reads ({FORMAT}): upgrade it"
            )
        _check(meta)
    except OSError as error:
        raise FuzzloomError(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise FuzzloomError(f"{file} is damaged: {error}") from None
    return Finding(folder, meta)


def _check(meta: Any) -> None:
    if not isinstance(meta, dict):
        raise ValueError("it does not hold a JSON object")
    wrong = [key for key in _REQUIRED if not isinstance(meta.get(key), str)]
    wrong += [key for key, kind in _OPTIONAL.items() if key in meta and type(meta[key]) is not kind]
    if not wrong:
        sound = {
            "format": type(meta.get("format")) is int and meta["format"] >= 1,
            "kind": meta["kind"] in get_args(Kind),
            "fuzzer": FUZZER_NAME.fullmatch(meta["fuzzer"]),
            "signature": FUZZER_NAME.fullmatch(meta["signature"]),
            "harness": "\0" not in meta["harness"] + meta.get("project", ""),
            "hash_seed": 0 <= meta.get("hash_seed", 0) < 2**32,
            "limits": all(
                type(n) in (int, float) and 0 <= n < 2**32 for n in meta.get("limits", {}).values()
            ),
            "evidence": all(isinstance(n, str) and _is_file_name(n) for n in meta.get("evidence", [])),
            "python_flags": all(
                type(f) is str and SAFE_FLAG.fullmatch(f) for f in meta.get("python_flags", [])
            ),
            "verdict": "verdict" not in meta or meta["verdict"] in get_args(Verdict),
            "upstream": "upstream" not in meta or is_link(meta["upstream"]),
            "sanitizer": meta.get("sanitizer", "") in ("", *RUNTIMES),
            "sanitized": all(
                type(names) is list and all(name in tuple(RUNTIMES) for name in names)
                for names in meta.get("sanitized", {}).values()
            ),
            "identity": _has(meta.get("identity"), claim=str, cause=str),
            "first_seen": _has(meta.get("first_seen"), time=str, commit=str, versions=dict),
            "seeds": _has(meta.get("seeds"), passed=str, failed=str),
            "draws": _has(meta.get("draws"), count=int, values=str, lines=str),
        }
        wrong = [key for key, ok in sound.items() if not ok]
    if wrong:
        raise ValueError(f'its field "{wrong[0]}" is missing or not valid')


def is_link(text: str) -> bool:
    """An http(s) URL, with nothing that could end it early in a page or hide a part of it."""
    return text.isprintable() and bool(re.fullmatch(_LINK, text))


def _has(record: dict[str, Any] | None, **fields: type) -> bool:
    return record is None or all(type(record.get(name)) is kind for name, kind in fields.items())


def _is_file_name(name: str) -> bool:
    return bool(FUZZER_NAME.fullmatch(name.replace("-", "_")))


def finding_folders(root: Path) -> Iterator[Path]:
    """Each finding at or under `root`, even one that has lost its meta.json."""
    for folder, inner, files in os.walk(root):
        if META in files or ("input" in files and "findings" in Path(folder).absolute().parent.name):
            inner.clear()
            yield Path(folder)
        # A name with .tmp is a finding that is still being written.
        inner[:] = sorted(
            name for name in inner if not name.endswith(".tmp") and name not in _NEVER_HOLD_FINDINGS
        )


_NEVER_HOLD_FINDINGS = frozenset({".git", ".venv", "__pycache__", "node_modules"})


def gather(paths: Iterable[Path]) -> tuple[list[Finding], list[Path], dict[Path, str]]:
    """Sort paths into findings, plain input files, and what cannot be read."""
    findings, files, unreadable = {}, [], {}
    for path in paths:
        if path.is_file() and not (path.parent / META).is_file():
            files.append(path)
            continue
        folders = [path.parent] if path.is_file() else list(finding_folders(path))
        if not path.exists():
            unreadable[path] = "there is no such file or folder"
        elif not folders and (path / "input").exists():
            unreadable[path] = f"it has no {META}"
        for folder in folders:
            try:
                findings[folder.resolve()] = read_finding(folder)
            except FuzzloomError as error:
                unreadable[folder] = str(error)
    return list(findings.values()), files, unreadable


def only_findings(paths: Sequence[Path]) -> list[Finding]:
    findings, files, unreadable = gather(paths)
    for path, reason in (unreadable | dict.fromkeys(files, "it is a plain file, not a finding")).items():
        raise FuzzloomError(f"{path}: {reason}")
    if not findings:
        raise FuzzloomError(f"there is no finding in {', '.join(map(str, paths))}")
    return findings
