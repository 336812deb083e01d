"""The runner that suits a target, and several of them at once."""

from collections.abc import Sequence

from fuzzloom.blackbox.outcome import POLL_SECONDS, Outcome, Runner
from fuzzloom.blackbox.plugins import functions
from fuzzloom.blackbox.running.command import CommandRunner, wait_for_any
from fuzzloom.blackbox.running.worker import WorkerRunner
from fuzzloom.blackbox.target import Target


def runner_for(target: Target) -> Runner:
    """Raises if the program or the library is missing."""
    return CommandRunner(target) if target.argv else WorkerRunner(functions()[target.name], target.limits)


def poll_all(running: Sequence[Runner]) -> list[Outcome | None]:
    """Wait briefly. Only commands run side by side."""
    if len(running) == 1:
        return [running[0].poll(POLL_SECONDS)]
    wait_for_any([runner for runner in running if isinstance(runner, CommandRunner)])
    return [runner.poll(0) for runner in running]
