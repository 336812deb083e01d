"""Pruning and merging corpora with libFuzzer's -merge."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fuzzloom.adapters.loading import fuzzing_command
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable, write_atomically
from fuzzloom.findings.accepted.known import known_findings, update_baseline
from fuzzloom.findings.checking.replay import replay
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.harness.layout import files_under, is_installed_suite
from fuzzloom.isolation.interpreter import Interpreter, hash_seed
from fuzzloom.isolation.limits import Limits
from fuzzloom.project.discovery import Entry
from fuzzloom.project.outputs import fuzzer_folders
from fuzzloom.project.pruning import with_lines_of_their_own
from fuzzloom.reports.history import read_history, update_history
from fuzzloom.reports.report import read_report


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
    shards = [folder for root in others for folder in fuzzer_folders(root) if folder.name == entry.name]
    _merge(entry, working, [shard / "corpus" for shard in shards], [], pruned)
    if shards:
        ensure_writable(layout.output)
        update_history(layout.output, others=list(map(read_history, shards)))
    if update:
        # Hit counts multiply the files by ten, and a run from this corpus finds them again in seconds.
        _merge(entry, layout.committed_corpus, [working], ["-use_counters=0"], pruned)
    if accepted := known_findings(layout):
        if update:
            list(InterpreterTask(entry.path, Interpreter.strict(), update_baseline, ()))
        replays = replay(accepted.values(), entry.path, Limits())
        pruned.fixed = [result.path for result in replays if result.outcome == "passes"]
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
        command = [*fuzzing_command(entry.path), f"--report={report}", "-merge=1", *flags, kept, *sources]
        # With a hash seed, the harness need not restart itself.
        settings = os.environ | {"PYTHONHASHSEED": str(hash_seed() or 0)}
        done = subprocess.run(
            list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, env=settings
        )
        if done.returncode or not any(kept.iterdir()):
            last = done.stderr.decode("utf-8", "replace").strip().splitlines()[-1:]
            raise FuzzloomError(f"the merge failed, and {corpus} is as it was: {''.join(last)}")
        findings = read_report(report).new_findings
        chosen = {file.name for file in kept.iterdir()}
    news = [Path(finding.path) for finding in findings]
    pruned.new_findings += news
    files = [*before, *(file for folder in extra for file in files_under(folder))]
    names = {file: hashlib.sha1(file.read_bytes()).hexdigest() for file in files if file.exists()}
    by_name = {name: file for file, name in names.items()}
    dropped = [file for name, file in by_name.items() if name not in chosen]
    wanted = [file for name, file in by_name.items() if name in chosen]
    if dropped:
        wanted += InterpreterTask(entry.path, Interpreter.current(), with_lines_of_their_own, wanted, dropped)
    keep, present = {names[file] for file in wanted}, {names.get(file) for file in before}
    for name in keep - present:
        write_atomically(corpus / name, by_name[name].read_bytes())
    # While a new bug cuts runs short, what an input covers is not known.
    for file in () if news else before:
        # A file that is not named by its hash was put there by a person.
        if (
            file.name == names.get(file)
            and file.name not in keep
            and file.resolve().is_relative_to(corpus.resolve())
        ):
            file.unlink(missing_ok=True)
    pruned.changes.append((corpus, len(before), len(files_under(corpus))))
