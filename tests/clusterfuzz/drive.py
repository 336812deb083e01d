"""Drives a built target with ClusterFuzz's own engine. `make clusterfuzz` runs it."""

import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from clusterfuzz import environment, fuzz, stacktraces


def step(claim, ok, shown=""):
    print("ok    " if ok else "FAILED", claim, flush=True)
    if not ok:
        sys.exit(shown)


def crash_state(output):
    return stacktraces.StackParser(symbolized=True, include_ubsan=False).parse(output).crash_state


def drive(built, scratch):
    moved = Path(shutil.copytree(built, scratch / "moved"))
    target, corpus, crashes = str(moved / "fuzz_planted"), scratch / "corpus", scratch / "crashes"
    for folder in corpus, crashes, scratch / "pruned":
        folder.mkdir()
    with environment.Environment("libFuzzer", "address", target, interactive=False):
        engine = fuzz.get_engine("libFuzzer")
        options = engine.prepare(str(corpus), target, str(moved))
        result = engine.fuzz(target, options, str(crashes), 120)
        step("the engine fuzzes, and finds a planted bug", len(result.crashes) == 1, result.logs)
        report = json.loads(result.logs.split("[SUMMARY-JSON-BEGIN]")[1].split("[SUMMARY-JSON-END]")[0])
        step("the mutator is active", "Custom-" in result.logs and not report["warnings"], result.logs)
        step("the known finding stopped nothing", any(f["known"] for f in report["findings"]), str(report))

        again = engine.reproduce(target, result.crashes[0].input_path, [], 60)
        same = crash_state(again.output) == crash_state(result.crashes[0].stacktrace) != ""
        step("it reproduces, with the same crash state", again.return_code == 77 and same, again.output)

        states = set()
        for name, data in (
            ("one", b"#pattern=words\nFUZZLOOM"),
            ("two", b"#pattern=numbers\n\x39\x05\x07\x00"),
        ):
            (scratch / name).write_bytes(data)
            states.add(crash_state(engine.reproduce(target, str(scratch / name), [], 60).output))
        step("two invariants get two crash states", len(states - {""}) == 2, str(states))

        with zipfile.ZipFile(moved / "fuzz_planted_seed_corpus.zip") as seeds:
            seeds.extractall(corpus)
        for number in range(50):
            (corpus / f"redundant-{number}").write_bytes(b"#pattern=words\nsame %d" % number)
        merged = engine.minimize_corpus(target, [], [str(corpus)], str(scratch / "pruned"), str(crashes), 120)
        step("it minimises the corpus", 0 < len(list((scratch / "pruned").iterdir())) < 20, merged.logs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        drive(sys.argv[1], Path(folder))
