"""The output folder: the corpus, a CSV row for each step, the plot and the report."""

import csv
import hashlib
import json
from contextlib import suppress
from pathlib import Path

from fuzzloom.blackbox.inputs.schedule import EntropyWindow
from fuzzloom.blackbox.target import Target
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable, write_atomically
from fuzzloom.reports.charts import line_chart
from fuzzloom.reports.counting.series import Thinned
from fuzzloom.reports.report import Report

REPORT, STEPS, PLOT = OWN_FILES = "report.json", "steps.csv", "entropy.svg"
CORPUS = "corpus"
MAX_KEPT = 4096
_POINTS = 512
_EXCERPT_BYTES = 60
_COLUMNS = (
    *("step", "source", "ending", "rating", "ms", "input_entropy", "output_entropy"),
    *("distinct_inputs", "distinct_outputs", "window", "input", "result"),
)


def _cell(data: bytes) -> str:
    """A bytes literal starts with a letter, so it is no formula. It holds no separator of any locale."""
    return repr(data[:_EXCERPT_BYTES]).replace(";", "\\x3b").replace(",", "\\x2c")


def _check_is_ours(folder: Path) -> None:
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        if str(json.loads((folder / REPORT).read_bytes())["fuzzer"]).startswith("blackbox-"):
            return
    for file in (folder / name for name in OWN_FILES):
        if file.exists():
            raise FuzzloomError(
                f"{file} is not from fuzzloom blackbox and would be replaced: give another -o"
            )


class Journal:
    def __init__(self, folder: Path, target: Target) -> None:
        _check_is_ours(folder)
        ensure_writable(folder / CORPUS)
        self._folder, self._target = folder, target
        self._file = (folder / STEPS).open("w", encoding="ascii", newline="")
        self._rows = csv.writer(self._file)
        self._rows.writerow(_COLUMNS)
        self._curve: Thinned[tuple[int, float, float, int]] = Thinned(_POINTS)
        self.steps = self.kept = 0

    def step(
        self, words: tuple[str, str, str], seconds: float, window: EntropyWindow, data: bytes, result: bytes
    ) -> None:
        """`words` are the step's source, ending and rating."""
        self.steps += 1
        scorer, given, got = window.scorer, window.input_entropy, window.output_entropy
        figures = f"{seconds * 1000:.3f}", f"{given:.4f}", f"{got:.4f}"
        counts = scorer.distinct_inputs, scorer.distinct_outputs, len(scorer)
        self._rows.writerow((self.steps, *words, *figures, *counts, _cell(data), _cell(result)))
        self._curve.add((self.steps, given, got, scorer.distinct_outputs))

    def keep(self, data: bytes) -> None:
        if self.kept < MAX_KEPT:
            self.kept += 1
            write_atomically(
                self._folder / CORPUS / (hashlib.sha1(data).hexdigest() + self._target.suffix), data
            )

    @property
    def curve(self) -> list[dict[str, float]]:
        return [
            {
                "observations": step,
                "input": round(given, 4),
                "output": round(got, 4),
                "distinct_outputs": distinct,
            }
            for step, given, got, distinct in self._curve.points
        ]

    def checkpoint(self, report: Report) -> None:
        report.save(self._folder / REPORT)
        title, paper = f"Entropy, bits: {self._target.label}", "background: white; color: black"
        plot = line_chart(
            title, self.curve, "observations", ["input", "output"], unit="bits", size=(800, 420), style=paper
        )
        write_atomically(self._folder / PLOT, plot.encode())
        self._file.flush()

    def close(self) -> None:
        self._file.close()
