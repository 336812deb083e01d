"""Lines reached in equal CPU time, and runs a second on identical inputs, for plain Atheris harnesses.

LIST is a file with one harness a line: its path, and the package whose lines count. Both contenders run the
same file, and the time counts from the first input that is kept, since Atheris takes seconds to start.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from bench.bugs.watch import running
from bench.contest import CONTENDERS, print_table, project
from bench.measure import family_cpu_seconds
from bench.plain.wrappers import HANG_SECONDS

_OURS = ["-P", "-m", "fuzzloom", "fuzz"]
_WRAP = "from bench.plain import wrappers; wrappers.wrap(wrappers.{})\n"
_TARGET = """\
from pathlib import Path
from bench.plain.wrappers import going_on
from fuzzloom.adapters.plain.script import Script
test = Script(Path({!r})).run_up_to_fuzz().test_one_input
work = going_on(test)
"""
_DROP_HANGS = "import target, bench.plain.wrappers as w; w.drop_hangs(target.test, 'inputs')"
_MOST_INPUTS = 100
_RATE_SECONDS = 2.5


@dataclass
class Trial:
    harness: Path
    package: str
    folder: Path
    settings: Mapping[str, str]

    def _command(self, contender: str, wrapper: str) -> list[str]:
        copy = self.folder / self.harness.name
        copy.write_bytes((_WRAP.format(wrapper) if wrapper else "").encode() + self.harness.read_bytes())
        if contender == "atheris":
            return [str(copy), "-rss_limit_mb=0"]
        return [*_OURS, str(copy), "--keep-going", f"-timeout={HANG_SECONDS}"]

    def _wait(self, process: subprocess.Popen[bytes], until: Callable[[], object]) -> None:
        while not until():
            if process.poll() is not None and not until():
                raise ChildProcessError
            time.sleep(0.1)

    def lines(self, contender: str, seconds: float, seed: int) -> int:
        (corpus := self.folder / f"kept-by-{contender}").mkdir()
        command = self._command(contender, "going_on" if contender == "atheris" else "")
        with running(
            contender, [*command, f"-seed={seed}", str(corpus)], self.folder, self.settings
        ) as process:
            self._wait(process, lambda: b"INITED" in (self.folder / "log").read_bytes())
            end = family_cpu_seconds(process.pid) + seconds
            self._wait(process, lambda: family_cpu_seconds(process.pid) > end)
        counts = re.findall(rb"(?m)^#(\d+)", (self.folder / "log").read_bytes())
        print(
            f"{self.package}, {contender}: over {int(counts[-1]):,} runs in its last process", file=sys.stderr
        )
        (self.folder / "target.py").write_text(_TARGET.format(str(self.harness)))
        replay = [sys.executable, "-m", "bench.parsers.replay", self.package, str(corpus)]
        printed = subprocess.check_output(replay, cwd=self.folder, env=self.settings)
        return int(printed.split()[-1])

    def rate(self, contender: str) -> float:
        """On some of the inputs that each contender has kept."""
        if not (inputs := self.folder / "inputs").exists():
            inputs.mkdir()
            for corpus in self.folder.glob("kept-by-*"):
                for file in sorted(corpus.iterdir())[:_MOST_INPUTS]:
                    shutil.copy(file, inputs)
            (inputs / "empty").touch()
            subprocess.run(
                [sys.executable, "-c", _DROP_HANGS], cwd=self.folder, env=self.settings, check=True
            )
        (rate := self.folder / "rate").unlink(missing_ok=True)
        command = self._command(contender, f"cycling, {str(inputs)!r}, {_RATE_SECONDS}")
        with running(contender, command, self.folder, self.settings) as process:
            self._wait(process, lambda: rate.exists() and rate.stat().st_size)
        return float(rate.read_text())


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.plain", description=__doc__)
    add = parser.add_argument
    add("list", type=Path, metavar="LIST")
    add("--libraries", type=Path, required=True, help="the folder that their libraries are installed in")
    add("--seconds", type=float, default=5, help="of CPU time for each trial (default: %(default)s)")
    add("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    add("--seed", type=int, default=1, help="libFuzzer's random seed (default: 1)")
    add("--keep", type=Path, help="a folder for fuzzloom's findings")
    options = parser.parse_args()
    compared, rows, ratios = set(options.contenders) == set(CONTENDERS), [], []
    for line in options.list.read_text().splitlines():
        path, package = line.rsplit(maxsplit=1)
        with project(options.libraries.resolve()) as (folder, settings):
            trial = Trial((options.list.parent / path).resolve(), package, folder, settings)
            lines = {each: trial.lines(each, options.seconds, options.seed) for each in options.contenders}
            if options.keep and (output := folder / ".fuzz_atheris_corpus").exists():
                shutil.copytree(output, options.keep / package, dirs_exist_ok=True)
            rates = {each: trial.rate(each) for each in CONTENDERS if compared}
        print(json.dumps([package, lines, rates]), file=sys.stderr)
        if compared:
            ratios.append([max(1, each["fuzzloom"]) / max(1, each["atheris"]) for each in (lines, rates)])
            rows.append([package, *(f"{each[name]:,.0f}" for each in (lines, rates) for name in CONTENDERS)])
    if compared:
        print_table(
            ["Library", *(f"{what}, {name}" for what in ("Lines", "Runs") for name in CONTENDERS)], rows
        )
        lines_mean, rate_mean = map(geometric_mean, zip(*ratios, strict=True))
        print(f"Geometric means: {lines_mean:.2f}x the lines, {rate_mean:.2f}x the runs a second.")


if __name__ == "__main__":
    main()
