"""Drives built targets with ClusterFuzz's own engine. `make clusterfuzz` runs it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from clusterfuzz import environment, fuzz, stacktraces


def step(claim, ok, shown=""):
    print("ok    " if ok else "FAILED", claim, flush=True)
    if not ok:
        sys.exit(shown)


def crash_state(output):
    return stacktraces.StackParser(symbolized=True, include_ubsan=False).parse(output).crash_state


def fuzz_until_crash(target, scratch):
    """What a run shows, and the crash state of its input when that is run again."""
    corpus, crashes = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
    engine = fuzz.get_engine("libFuzzer")
    result = engine.fuzz(
        target, engine.prepare(str(corpus), target, str(Path(target).parent)), str(crashes), 120
    )
    name = Path(target).name
    short = subprocess.run([target, "--", "-seed=1337", "-runs=4"], capture_output=True, text=True)
    step(f"{name}: it counts runs as the build check expects", "Done 4 runs" in short.stderr, short.stderr)
    step(f"{name}: the engine fuzzes, and finds a planted bug", len(result.crashes) == 1, result.logs)
    step(f"{name}: the crash's file is there", Path(result.crashes[0].input_path).is_file(), result.logs)
    step(f"{name}: the mutator is active", "found LLVMFuzzerCustomMutator" in result.logs, result.logs)
    again = engine.reproduce(target, result.crashes[0].input_path, [], 120)
    same = crash_state(again.output) == crash_state(result.crashes[0].stacktrace) != ""
    step(f"{name}: it reproduces, with the same crash state", again.return_code == 77 and same, again.output)
    report = json.loads(result.logs.split("[SUMMARY-JSON-BEGIN]")[1].split("[SUMMARY-JSON-END]")[0])
    return report, crash_state(again.output)


def drive_pure_python(target, scratch):
    report, _ = fuzz_until_crash(target, scratch)
    step("the known finding stopped nothing", any(f["known"] for f in report["findings"]), str(report))

    engine, states = fuzz.get_engine("libFuzzer"), set()
    for name, data in ("one", b"#pattern=words\nFUZZLOOM"), ("two", b"#pattern=numbers\n\x39\x05\x07\x00"):
        (scratch / name).write_bytes(data)
        states.add(crash_state(engine.reproduce(target, str(scratch / name), [], 60).output))
    step("two invariants get two crash states", len(states - {""}) == 2, str(states))

    corpus, pruned, crashes = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(3))
    with zipfile.ZipFile(f"{target}_seed_corpus.zip") as seeds:
        seeds.extractall(corpus)
    for number in range(50):
        (corpus / f"redundant-{number}").write_bytes(b"#pattern=words\nsame %d" % number)
    merged = engine.minimize_corpus(target, [], [str(corpus)], str(pruned), str(crashes), 120)
    step("it minimises the corpus", 0 < len(list(pruned.iterdir())) < 20, merged.logs)


def drive_extension(target, scratch):
    report, state = fuzz_until_crash(target, scratch)
    step("the known native crash stopped nothing", any(f["known"] for f in report["findings"]), str(report))
    step("ASan's report names the new one", state.split()[:2] == ["copy_name", "parse"], state)


def drive_coverage_build(folder, scratch):
    executable = [file.name for file in folder.iterdir() if os.access(file, os.X_OK)]
    step("the coverage build has one executable file", executable == ["fuzz_planted"], str(executable))
    (corpus := scratch / "measured").mkdir()
    (corpus / "known").write_bytes(b"?")
    subprocess.run(
        [folder / "fuzz_planted", corpus, "-atheris_runs=4"], cwd=folder, capture_output=True, check=True
    )
    with closing(sqlite3.connect(folder / ".coverage")) as data:
        ((file, lines),) = data.execute("select path, numbits from file join line_bits on file.id = file_id")
    raised = int.from_bytes(lines, "little") >> 6 & 1
    step("it records the lines that the corpus runs", file.endswith("/planted.py") and raised, file)
    with zipfile.ZipFile(folder / "fuzz_planted.pkg.deps.zip") as sources:
        step("it brings their source", "medio/planted.py" in sources.namelist())


def main(built, scratch):
    moved = Path(shutil.copytree(built, scratch / "moved"))
    for name, drive in {
        "fuzz_planted": drive_pure_python,
        "fuzz_records": drive_extension,
        "fuzz_plain": fuzz_until_crash,
        "fuzz_test_doubling": fuzz_until_crash,
    }.items():
        with environment.Environment("libFuzzer", "address", target := str(moved / name), interactive=False):
            drive(target, scratch)
    drive_coverage_build(moved / "coverage", scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
