"""Builds the targets that drive.py runs, as OSS-Fuzz would ask for them."""

import shutil
import sys
import tempfile
from pathlib import Path

from fuzzloom.project.extensions import flags_for
from tests.native.building import build_records
from tests.project import Project


def main(output, project):
    def build(kind, folder, *harnesses):
        done = project.cli("build", "-o", folder, *harnesses, env={"SANITIZER": kind})
        print(done.stdout, end="", flush=True)
        assert done.returncode == 0, done.stderr

    shutil.copytree(Path(__file__).parent / "project", project.root, dirs_exist_ok=True)
    build_records(project.root, "clang", flags_for("address"))
    project.seeds(b"DROP", name="records")
    project.run("fuzz_records.py", "-runs=0")
    assert project.cli("accept", project.output("records"), "--reason", "planted").returncode == 0
    (project.root / "records.c").unlink()  # as it is where ClusterFuzz runs the target
    shutil.rmtree(output, ignore_errors=True)
    for harness in "fuzz_planted.py", "fuzz_records.py", "fuzz_plain.py", "properties/test_doubling.py":
        build("address", output, harness)
    build("coverage", output / "coverage", "fuzz_planted.py")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Project(Path(scratch, "my project")))
