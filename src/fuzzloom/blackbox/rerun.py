"""Fuzz3's `--replay 1`: run the seeds, the corpus and the findings once more, and write nothing."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from fuzzloom.blackbox.executor import CommandExecutor
from fuzzloom.blackbox.inputs.seeds import input_files, read_input
from fuzzloom.blackbox.judging.failures import as_text, ending_of, failures_of
from fuzzloom.blackbox.outcome import run_one
from fuzzloom.blackbox.output.journal import OWN_FILES
from fuzzloom.blackbox.replay import holds_command, replay_command
from fuzzloom.blackbox.running.runners import runner_for
from fuzzloom.blackbox.settings import Settings
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.checking.replay import Replay, exit_code, tally
from fuzzloom.findings.display import shell_path
from fuzzloom.findings.folder import finding_folders, read_finding
from fuzzloom.terminal import one_line


def rerun(settings: Settings) -> int:
    outcomes = []
    for results in (_files(settings), _findings(settings)):
        for result in results:
            outcomes.append(result.outcome)
            path = one_line(shell_path(result.path), 4096)
            note = one_line(result.occurrence.message if result.occurrence else result.note)
            print(f"{result.outcome:8}{path}  {note}".rstrip(), flush=True)
    if not outcomes:
        raise FuzzloomError("there is no input to replay in the folders of -i, -o and -c")
    print(tally(outcomes, "failing"))
    return exit_code(outcomes)


def _files(settings: Settings) -> Iterator[Replay]:
    target, ours = settings.target, [settings.output / name for name in OWN_FILES]
    saved = [file for folder in (settings.output, settings.crashes) for file in input_files(folder, ours)]
    with closing(runner_for(target)) as runner:
        for file in dict.fromkeys(path.absolute() for path in (*settings.seed_files, *saved)):
            data = read_input(file)
            outcome = run_one(runner, data)
            if failures := failures_of(target, data, outcome):
                yield Replay(file, "fails", note="; ".join(failure.message for failure in failures))
            else:
                printed = as_text(outcome.stdout or outcome.stderr).strip()
                yield Replay(file, "passes", note=f"{ending_of(outcome)}: {printed}".removesuffix(": "))


def _findings(settings: Settings) -> Iterator[Replay]:
    """Through the target of this command line, never through a stored command."""
    for folder in finding_folders(settings.crashes):
        try:
            finding = read_finding(folder)
            if not holds_command(finding):
                raise FuzzloomError("it belongs to a harness: use fuzzloom replay")
            target = settings.target
            if target.argv:  # the name is part of the signature, and a fixed build may have another
                target = replace(target, name=finding.meta["pattern"])
            yield replay_command(CommandExecutor(target), finding, target.limits)
        except FuzzloomError as error:
            yield Replay(folder, "unknown", note=str(error))
