"""CPU seconds of each command, on made-up projects of one fuzzer, of the suite's size, and of ten times that.

A fuzzer has as many patterns, inputs and findings as the suite's have on average. The commands that take no
fuzzer get an input that grows with the project. `--deep` makes one fuzzer grow, in place of their number.
"""

import argparse
import hashlib
from dataclasses import dataclass
from pathlib import Path
from random import Random

from bench.contest import print_table, project
from bench.measure import cpu_seconds
from fuzzloom.findings.occurrence import occurrence_of
from fuzzloom.findings.store import store
from fuzzloom.harness.failure import Failure

OUTPUT = ".fuzz_atheris_corpus"
SPEC = "<start> ::= <word> ('=' <word>)*\n<word> ::= r'[a-z]{1,8}'\nwhere len(str(<start>)) > 5\n"
_FUNCTION = """
def read_{0}(text: str) -> int:
    count = 0
    for word in text.split():
        if word.startswith("{0}"):
            count += 1
    return count
"""
_HARNESS = """\
from fuzz_common import Fuzzer, instrument

with instrument("library.{0}"):
    from library import {0} as part

fuzzer = Fuzzer("{0}")

@fuzzer.pattern(raw=True)
def judged(case):
    text = case.text()
    part.read_0(text)
    case.check(not text.startswith("bug "), "no bug", text.partition(":")[0], text=text)
{1}
if __name__ == "__main__":
    fuzzer.main()
"""
_PATTERN = "\n@fuzzer.pattern()\ndef reads_{0}(case):\n    part.read_{0}(case.text())\n"


@dataclass(frozen=True)
class Size:
    fuzzers: int
    depth: int  # how many fuzzers' worth each has

    @property
    def scale(self) -> int:
        return self.fuzzers * self.depth


def write_fuzzer(root: Path, name: str, depth: int) -> None:
    """It has 16 patterns, 40 functions to call, 100 inputs and 15 findings, each times `depth`."""
    patterns, rng = range(1, 16 * depth), Random(name)
    (root / "library" / f"{name}.py").write_text("".join(map(_FUNCTION.format, range(40 * depth))))
    (root / f"fuzz_{name}.py").write_text(_HARNESS.format(name, "".join(map(_PATTERN.format, patterns))))
    (corpus := root / OUTPUT / name / "corpus").mkdir(parents=True)
    for _ in range(100 * depth):
        data = f"#pattern=reads_{rng.choice(patterns)}\n{rng.randrange(99)} {rng.random()}".encode()
        (corpus / hashlib.sha1(data).hexdigest()).write_bytes(data)
    for number in range(15 * depth):
        text = f"bug {number}: and more than it takes"
        failure = Failure("invariant", "no bug", f"bug {number}", pattern="judged", evidence={"text": text})
        origin = {"fuzzer": name, "harness": f"fuzz_{name}.py"}
        store(corpus.with_name("findings"), occurrence_of(failure, text.encode(), ".txt"), origin)


def write_project(root: Path, size: Size) -> dict[str, list[object]]:
    """Returns the arguments of Python for each command, in the order in which they must run."""
    for folder in "library", "files":
        (root / folder).mkdir()
    (root / "pyproject.toml").touch()
    (root / "library/__init__.py").touch()
    (root / "words.fan").write_text(SPEC)
    for number in range(size.fuzzers):
        write_fuzzer(root, f"part{number}", size.depth)
    for number in range(10 * size.scale):
        (root / "files" / str(number)).write_text(str(number))
    one = min(root.glob(f"{OUTPUT}/part0/findings/*"))
    commands: dict[str, list[object]] = {
        "--version": ["--version"],
        "list": ["list"],
        "replay, one finding": ["replay", one],
        "minimize, one finding": ["minimize", one],
        "export, one finding": ["export", one, "-o", "exported.py"],
        "replay, all": ["replay", OUTPUT],
        "accept, all": ["accept", OUTPUT, "--reason", "planted"],
        "fuzz, one fuzzer's start": ["fuzz", "part0", "-runs=0"],
        "coverage": ["coverage"],
        "corpus --update": ["corpus", "--update"],
        "report": ["report"],
        "generate": ["generate", "words.fan", "-n", 100 * size.scale, "-o", "generated"],
        "blackbox": ["blackbox", "-i", "files", "-o", "o", "-c", "c", "--iterations", 20 * size.scale],
        "init": ["init", "whole", "--target", "library"],
    }
    commands["blackbox"] += ["--", "cat", "@@"]
    pytest: list[object] = ["-m", "pytest", "-q", "--ignore=exported.py", "--ignore=fuzz_whole.py"]
    return {name: ["-m", "fuzzloom", *arguments] for name, arguments in commands.items()} | {
        "pytest --collect-only": [*pytest, "--collect-only"],
        "pytest": pytest,
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.commands", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 25, 250], help="in fuzzers (1 25 250)")
    parser.add_argument("--deep", action="store_true", help="put all of it into one fuzzer")
    options = parser.parse_args()
    rows: dict[str, list[str]] = {}
    for scale in options.sizes:
        with project() as (root, settings):
            size = Size(1, scale) if options.deep else Size(scale, 1)
            for name, arguments in write_project(root, size).items():
                rows.setdefault(name, []).append(f"{cpu_seconds(root, *arguments, settings=settings):.2f}")
                print(scale, name, rows[name][-1], flush=True)
    print_table(["Command", *map(str, options.sizes)], [[name, *cells] for name, cells in rows.items()])


if __name__ == "__main__":
    main()
