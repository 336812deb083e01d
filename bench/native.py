"""What a run costs in a built target and under a sanitizer, beside the script and beside plain Atheris."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.measure import cpu_seconds, write_harness
from fuzzloom.isolation.sanitizer import runtime_file

# Each run parses the same text, so that all do the same work.
TARGET = """
import tomllib

def work(data):
    tomllib.loads('[server]\\nname = "alpha"\\nports = [8001, 8002]\\nup = true')
"""
PLAIN = """
import sys, atheris

with atheris.instrument_imports():
    import target

atheris.Setup(sys.argv, target.work)
atheris.Fuzz()
"""
BUILT = "import os, sys; os.execv('out/fuzz_bench', ['out/fuzz_bench', *sys.argv[1:]])"
FEW, MANY = 10_000, 90_000


def main(folder: Path) -> None:
    harness = write_harness(folder, "target.work(case.data)", TARGET, traced="tomllib")
    (folder / "plain.py").write_text(PLAIN)
    build = [sys.executable, "-m", "fuzzloom", "build", str(harness), "-o", "out"]
    subprocess.run(build, cwd=folder, env=os.environ | {"SANITIZER": "address"}, check=True)
    stock = {"LD_PRELOAD": str(runtime_file("address")), "ASAN_OPTIONS": "detect_leaks=0"}
    ways: dict[str, tuple[list[object], dict[str, str]]] = {
        "script": ([harness], {}),
        "built target": (["-c", BUILT], {}),
        "--sanitizer undefined": ([harness, "--sanitizer=undefined"], {}),
        "--sanitizer address": ([harness, "--sanitizer=address"], {}),
        "--sanitizer address, pymalloc": ([harness, "--sanitizer=address"], {"PYTHONMALLOC": "pymalloc"}),
        "plain Atheris": (["plain.py"], {}),
        "plain Atheris under ASan": (["plain.py", "-detect_leaks=0"], stock),
    }
    for name, (command, settings) in ways.items():
        few, many = (
            cpu_seconds(folder, *command, "-seed=1", f"-runs={runs}", settings=os.environ | settings)
            for runs in (FEW, MANY)
        )
        each = (many - few) / (MANY - FEW)
        print(f"{name}: {each * 1e6:.0f} us a run, {few - FEW * each:.1f} s to start", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
