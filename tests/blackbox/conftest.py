import csv
import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from fuzzloom.cli import main


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.err.split("[SUMMARY-JSON-BEGIN]")[1].split("[SUMMARY-JSON-END]")[0])

    @property
    def messages(self):
        return [finding["message"] for finding in self.report["findings"]]

    @property
    def folder(self):
        (finding,) = self.report["findings"]
        return Path(finding["path"])

    @property
    def steps(self):
        with Path("out/steps.csv").open(newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def fuzzloom(tmp_path, monkeypatch, capsys):
    """The command line, in a folder of its own."""
    (tmp_path / "my work").mkdir()
    monkeypatch.chdir(tmp_path / "my work")
    for name in ("FUZZLOOM_DIR", "ENTROPY_WINDOW_SIZE", "EPSILON_SIZE"):
        monkeypatch.delenv(name, raising=False)

    def run(*words):
        return Run(main(list(map(str, words))), *capsys.readouterr())

    return run


@pytest.fixture
def blackbox(fuzzloom):
    """A seeded run on the given seeds; `sh` is a script that gets the input file as $0."""

    def run(*flags, seeds=("hello\n",), sh=None, n=0):
        Path("seeds").mkdir(exist_ok=True)
        for number, seed in enumerate(seeds):
            Path(f"seeds/{number:03}.txt").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
        folders = "-i", "seeds", "-o", "out", "-c", "crashes"
        command = ["--", "sh", "-c", sh, "@@"] if sh else []
        return fuzzloom("blackbox", *folders, "--seed", 1, "-n", n, *flags, *command)

    return run
