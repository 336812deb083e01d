"""Whether replay and pruning take time in proportion to their input."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

from bench.measure import cpu_seconds, write_harness
from fuzzloom.findings.occurrence import occurrence_of
from fuzzloom.findings.store import store
from fuzzloom.harness.failure import Failure

FUZZLOOM = "-m", "fuzzloom"
LIBRARY = "def work(data):\n" + "".join(f"    if {byte} in data: pass\n" for byte in range(30))


def with_findings(folder: Path, count: int) -> dict[str, float]:
    write_harness(folder, "case.check(False, 'never', case.text(), s1=case.text(), s2='other')")
    findings = folder / ".fuzz_atheris_corpus/bench/findings"
    for text in map(str, range(count)):
        failure = Failure("invariant", "never", text, pattern="only", evidence={"s1": text, "s2": "other"})
        origin = {"fuzzer": "bench", "harness": "fuzz_bench.py"}
        store(findings, occurrence_of(failure, text.encode(), ".txt"), origin)
    return {"replay": cpu_seconds(folder, *FUZZLOOM, "replay", findings)}


def with_inputs(folder: Path, count: int) -> dict[str, float]:
    write_harness(folder, "target.work(case.data)", LIBRARY)
    corpus, rng = folder / ".fuzz_atheris_corpus/bench/corpus", Random(0)
    corpus.mkdir(parents=True)
    for data in (rng.randbytes(20) for _ in range(count)):
        (corpus / hashlib.sha1(data).hexdigest()).write_bytes(data)
    return {"corpus": cpu_seconds(folder, *FUZZLOOM, "corpus")}


def compare(measure: Callable[[Path, int], dict[str, float]], count: int, what: str) -> None:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = measure(Path(first), count), measure(Path(second), 10 * count)
    for command, seconds in small.items():
        print(
            f"{command}: {seconds:.1f} CPU s for {count:,} {what}, {large[command]:.1f} for 10x as many:"
            f" {large[command] / seconds:.1f}x"
        )


if __name__ == "__main__":
    compare(with_findings, 1000, "findings")
    compare(with_inputs, 10_000, "inputs")
