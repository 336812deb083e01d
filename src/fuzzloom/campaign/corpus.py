"""Pruning and merging corpora with libFuzzer's -merge."""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fuzzloom.campaign.discovery import Entry
from fuzzloom.campaign.results import fuzzer_folders
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable, write_atomically
from fuzzloom.findings.fresh import Fresh
from fuzzloom.findings.replay import fixed_among_known
from fuzzloom.harness.project import files_under, is_installed_suite


@dataclass
class Pruned:
    changes: list[tuple[Path, int, int]] = field(default_factory=list)  # a folder, its files before and after
    new_findings: list[Path] = field(default_factory=list)
    fixed: list[Path] = field(default_factory=list)


def prune(entry: Entry, others: Sequence[Path], update: bool) -> Pruned:
    """Prune the working corpus, merging in those of `others`; with `update`, the committed one too."""
    layout, pruned = entry.layout, Pruned()
    if update and is_installed_suite(layout.project):
        raise FuzzloomError("the installed suite's corpus is not yours to change: use --update in a clone")
    working = layout.output / "corpus"
    shards = [
        folder / "corpus" for root in others for folder in fuzzer_folders(root) if folder.name == entry.name
    ]
    _merge(entry, working, shards, [], pruned)
    if update:
        # Hit counts multiply the files by ten, and a run from this corpus finds them again in seconds.
        _merge(entry, layout.committed_corpus, [working], ["-use_counters=0"], pruned)
    if any(root.is_dir() for root in layout.known):
        pruned.fixed = list(Fresh(entry.path, 0, fixed_among_known, ()))
    return pruned


def _merge(entry: Entry, corpus: Path, extra: list[Path], flags: list[str], pruned: Pruned) -> None:
    # Listed first: what a running fuzzer adds meanwhile has not been judged, and stays.
    before = files_under(corpus)
    sources = [folder for folder in (corpus, *extra) if folder.is_dir() and any(folder.iterdir())]
    if not sources:
        return
    ensure_writable(corpus)
    with tempfile.TemporaryDirectory(prefix="fuzzloom-") as scratch:
        kept, report = Path(scratch, "kept"), Path(scratch, "report.json")
        kept.mkdir()
        command = [sys.executable, entry.path, f"--report={report}", "-merge=1", *flags, kept, *sources]
        done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode or not any(kept.iterdir()):
            last = done.stderr.decode("utf-8", "replace").strip().splitlines()[-1:]
            raise FuzzloomError(f"the merge failed, and {corpus} is as it was: {''.join(last)}")
        findings = json.loads(report.read_bytes())["findings"]
        pruned.new_findings += [Path(finding["path"]) for finding in findings if not finding["known"]]
        names = {file: hashlib.sha1(file.read_bytes()).hexdigest() for file in before if file.exists()}
        wanted = {file.name for file in kept.iterdir()}
        for name in wanted - set(names.values()):
            write_atomically(corpus / name, (kept / name).read_bytes())
    for file, name in names.items():
        # A file that is not named by its hash was put there by a person.
        if file.name == name and name not in wanted:
            file.unlink(missing_ok=True)
    pruned.changes.append((corpus, len(before), len(files_under(corpus))))
