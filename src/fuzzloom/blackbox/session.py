"""A run from start to end. It is reported however it ends."""

import shlex
import time
from contextlib import ExitStack, closing
from pathlib import Path

from fuzzloom.blackbox.executor import CommandExecutor
from fuzzloom.blackbox.judging.failures import COULD_NOT_START
from fuzzloom.blackbox.loop import Loop
from fuzzloom.blackbox.output.findings import Findings
from fuzzloom.blackbox.output.journal import Journal
from fuzzloom.blackbox.output.progress import progress
from fuzzloom.blackbox.running.runners import runner_for
from fuzzloom.blackbox.settings import Settings
from fuzzloom.errors import EXIT_ERROR, EXIT_FINDING, FuzzloomError
from fuzzloom.files import ensure_writable
from fuzzloom.findings.checking.checker import mark_flaky
from fuzzloom.findings.display import brief_values, shell_path
from fuzzloom.isolation.signals import Stopped, noting_signals
from fuzzloom.reports.console import announce, banner
from fuzzloom.reports.provenance import now
from fuzzloom.reports.report import PatternReport, Report, Status
from fuzzloom.terminal import one_line, say

_SHOW_SECONDS = 0.2
_CHECKPOINT_SECONDS = 2


def fuzz(settings: Settings) -> int:
    target, signals = settings.target, list[int]()
    with ExitStack() as stack:
        stack.enter_context(noting_signals(signals))
        runners = [stack.enter_context(closing(runner_for(target))) for _ in range(settings.jobs)]
        findings = Findings(CommandExecutor(target, signals), settings.crashes, settings.layout)
        ensure_writable(settings.crashes)
        journal = stack.enter_context(closing(Journal(settings.output, target)))
        return _Session(settings, Loop(settings, runners, journal, findings), journal, findings).run(signals)


class _Session:
    def __init__(self, settings: Settings, loop: Loop, journal: Journal, findings: Findings) -> None:
        self._settings, self._loop, self._journal, self._findings = settings, loop, journal, findings
        self._seconds, self._started = 0.0, now()

    def run(self, signals: list[int]) -> int:
        status: Status = "completed"
        code, error = 0, ""
        self._journal.checkpoint(self._report("running"))
        say(self._banner())
        try:
            self._findings.recheck_accepted()
            self._loop.began = time.monotonic()
            self._follow_loop(signals)
            self._check_it_started()
            self._journal.checkpoint(self._report("running"))
            self._findings.conclude()
        except Stopped as stop:
            status, code = "stopped", stop.exit_code
        except (FuzzloomError, OSError) as failure:
            status, code, error = "stopped", EXIT_ERROR, str(failure)
        report = self._report(status)
        if report.new_findings and not error:
            report.status, code = "stopped" if code else "finding", EXIT_FINDING
        report.exit_code, report.errors = code, [error] if error else []
        mark_flaky(report)
        announce(report, self._next_steps)
        self._journal.checkpoint(report)
        return code

    def _follow_loop(self, signals: list[int]) -> None:
        settings, loop = self._settings, self._loop
        shown = saved = 0.0
        with progress() as show:
            for _ in loop.run(signals):
                self._seconds = spent = time.monotonic() - loop.began
                if spent - shown >= _SHOW_SECONDS:
                    shown = spent
                    done = max(loop.iterations / max(1, settings.iterations), spent / settings.seconds)
                    show(min(1, done), self._figures())
                if spent - saved >= _CHECKPOINT_SECONDS:
                    saved = spent
                    self._journal.checkpoint(self._report("running"))

    def _check_it_started(self) -> None:
        endings, said = self._loop.endings, one_line(self._loop.start_error)
        if endings and all(ending in COULD_NOT_START for ending in endings):
            raise FuzzloomError(
                f"the command could not start: every input ended with {' or '.join(sorted(endings))}."
                f" Check the programs that it runs{said and ': '}{said}"
            )

    def _banner(self) -> str:
        settings = self._settings
        limits = settings.target.limits
        rows = {
            "target": one_line(settings.target.label, 500),
            "seeds": f"{len(settings.seeds)}, with --seed {settings.random_seed}",
            "limits": f"{limits.seconds:g} s an input, {limits.growth_mb:g} MB, {settings.jobs} at a time",
            "output": shell_path(settings.output),
            "findings": shell_path(settings.crashes),
        }
        return banner(settings.target.fuzzer, rows)

    def _figures(self) -> str:
        window, steps = self._loop.window, self._journal.steps
        return (
            f"{steps:,} steps, {steps / self._seconds:,.0f}/s, bits in {window.input_entropy:.2f}"
            f" out {window.output_entropy:.2f}, {len(self._findings.listed())} findings"
        )

    def _next_steps(self, folder: Path) -> list[str]:
        argv = self._settings.target.argv
        replay = f"fuzzloom replay {shell_path(folder)}" + (f" -- {shlex.join(argv)}" if argv else "")
        return [*brief_values(folder), replay]

    def _report(self, status: Status) -> Report:
        target, loop, journal = self._settings.target, self._loop, self._journal
        seconds = round(self._seconds, 3)
        return Report(
            fuzzer=target.fuzzer,
            status=status,
            started=self._started,
            iterations=loop.iterations,
            steps=journal.steps,
            seconds=seconds,
            executions_per_second=round(journal.steps / seconds, 1) if seconds else 0.0,
            seed=self._settings.random_seed,
            command=target.stored(),
            findings=self._findings.listed(),
            patterns={target.name: PatternReport(1, loop.iterations, seconds)},
            sources=dict(loop.sources),
            endings=dict(loop.endings),
            kept=journal.kept,
            entropy={target.name: journal.curve},
            warnings=self._warnings(),
        )

    def _warnings(self) -> list[str]:
        warnings = [
            f"{limit}, so {count} more inputs were not stored: use --ok-exit if it is a refusal, or --ignore"
            " for the part that varies"
            for limit, count in self._findings.not_stored.items()
        ]
        if self._journal.steps and not self._loop.passed:
            warnings.append(
                "every input was refused or failed, the seeds too: check the command and the seeds"
                if self._loop.refused
                else "every input failed, the seeds too: check the command, or use --ok-exit"
            )
        return warnings
