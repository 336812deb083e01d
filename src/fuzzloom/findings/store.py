"""Writing findings. Each is stored at once; what a fresh process should check waits in its pending/."""

import ctypes
import json
import os
import shutil
import sys
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import locked, write_atomically, write_json
from fuzzloom.findings.folder import DRAWN, FORMAT, META, Finding, read_finding
from fuzzloom.findings.occurrence import Occurrence

PENDING = "pending"
_AT_CURRENT_FOLDER, _RENAME_EXCHANGE = -100, 2


class Candidate(NamedTuple):
    """An input that has shown the finding, and what ran before it."""

    input: bytes
    history: tuple[bytes, ...] = ()
    recent: tuple[bytes, ...] = ()


def store(root: Path, occurrence: Occurrence, origin: Mapping[str, Any]) -> Path:
    """Make the finding's folder under `root`, or offer the input to the folder that is there."""
    folder = root / occurrence.signature
    root.mkdir(parents=True, exist_ok=True)
    with locked(root):
        if not (folder / META).exists() or _was_fixed(folder):
            _write(folder, occurrence, _described(occurrence, {**origin, "verified": False, "flaky": False}))
        _offer(folder / PENDING, Candidate(occurrence.input, occurrence.history, occurrence.recent))
    return folder


def _was_fixed(folder: Path) -> bool:
    try:
        return bool(read_finding(folder).meta.get("fixed"))
    except FuzzloomError:
        return False


def amend(folder: Path, **fields: object) -> None:
    with locked(folder.parent):
        write_json(folder / META, read_finding(folder).meta | fields)


def note_drawn(folder: Path, drawn: str) -> None:
    if drawn:
        with locked(folder.parent):
            write_atomically(folder / DRAWN, drawn.encode())


def _described(occurrence: Occurrence, meta: Mapping[str, Any]) -> dict[str, Any]:
    described = {
        "format": FORMAT,
        "fuzzer": meta["fuzzer"],
        "pattern": occurrence.pattern,
        "kind": occurrence.kind,
        "signature": occurrence.signature,
        "message": occurrence.message,
        "identity": {"claim": occurrence.claim, "cause": occurrence.cause},
        "evidence": list(occurrence.evidence),
    }
    return described | dict(meta) | described | ({"draws": occurrence.draws} if occurrence.draws else {})


def _offer(pending: Path, candidate: Candidate) -> None:
    """Two candidates wait at most: the first, which brings its history, and the smallest."""
    pending.mkdir(exist_ok=True)
    file = pending / "smaller.json" if (pending / "first.json").exists() else pending / "first.json"
    if not file.exists() or len(candidate.input) < len(_read_candidate(file).input):
        groups = [candidate.input], candidate.history, candidate.recent
        write_json(file, [[b64encode(data).decode() for data in group] for group in groups])


def _read_candidate(file: Path) -> Candidate:
    try:
        (data,), history, recent = (tuple(map(b64decode, group)) for group in json.loads(file.read_bytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise FuzzloomError(f"{file} is damaged: {error}") from None
    return Candidate(data, history, recent)


def waiting(folder: Path) -> dict[Path, Candidate]:
    return {file: _read_candidate(file) for file in sorted((folder / PENDING).glob("*.json"))}


def settle(
    finding: Finding, best: Occurrence | None, tried: Mapping[Path, Candidate], **changes: Any
) -> None:
    """Record what a fresh process showed: the occurrence that reproduces, or that none did."""
    folder = finding.folder.resolve()
    with locked(folder.parent):
        meta = read_finding(folder).meta
        if best:
            best = replace(best, signature=finding.signature)
            if finding.signature != finding.plain_signature:
                best = replace(best, message=meta["message"])
            _write(folder, best, _described(best, meta | changes | {"verified": True, "flaky": False}))
        else:
            write_json(folder / META, meta | {"verified": False, "flaky": True})
        for file, candidate in waiting(folder).items():
            if candidate in tried.values():
                file.unlink()
        if (folder / PENDING).is_dir() and not waiting(folder):
            shutil.rmtree(folder / PENDING)


def copy_without_pending(finding: Finding, folder: Path, meta: Mapping[str, Any]) -> None:
    occurrence = Occurrence(
        finding.signature,
        meta["kind"],
        meta["pattern"],
        meta["message"],
        finding.input,
        finding.evidence,
        finding.history,
        drawn=finding.drawn,
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(folder.parent):
        _write(folder, occurrence, meta)


def _write(folder: Path, occurrence: Occurrence, meta: Mapping[str, Any]) -> None:
    """Replace the folder in one step. Files that are not ours, such as a user's notes, stay."""
    draft = folder.with_name(f".{folder.name}.tmp")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        if folder.exists():
            ours = {"input", "history", DRAWN, META, *occurrence.evidence}
            with suppress(FuzzloomError):
                ours.update(read_finding(folder).meta.get("evidence", []))
            shutil.copytree(
                folder, draft, symlinks=True, ignore=lambda at, _: ours if Path(at) == folder else ()
            )
        draft.mkdir(exist_ok=True)
        history = {f"history/{number:06}": data for number, data in enumerate(occurrence.history, 1)}
        if history:
            (draft / "history").mkdir()
        for name, content in {"input": occurrence.input, **occurrence.evidence, **history}.items():
            (draft / name).write_bytes(content)
        if occurrence.drawn:
            (draft / DRAWN).write_text(occurrence.drawn, "utf-8")
        write_json(draft / META, dict(meta))
        _put_in_place(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _put_in_place(draft: Path, folder: Path) -> None:
    if not folder.exists():
        draft.rename(folder)
        return
    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    here = _AT_CURRENT_FOLDER
    if not exchange or exchange(here, bytes(draft), here, bytes(folder), _RENAME_EXCHANGE):
        # Where folders cannot be swapped, a kill in between leaves the finding whole under another name.
        aside = folder.with_name(f"{folder.name}.{os.getpid()}")
        folder.rename(aside)
        draft.rename(folder)
        shutil.rmtree(aside)
