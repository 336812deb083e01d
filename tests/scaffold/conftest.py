import os
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from fuzzloom.adapters.loading import load_harness
from fuzzloom.harness.layout import start_here
from fuzzloom.harness.tags import tag_for
from fuzzloom.isolation.child import Child
from fuzzloom.scaffold.initial import write_harness
from fuzzloom.values.kinds import builder_for

builder_for(str)  # or each child would import the builders


def in_child(project, work):
    """What `work` returns or raises. An audit hook stays, and so do a toy's modules."""

    def serve(outbox):
        os.chdir(project.root)
        start_here()
        try:
            outbox.send(work())
        except Exception as error:
            outbox.send(error)

    child, messages = Child(serve), []
    while child.exit_code is None:
        messages += child.poll(0.05)
    if isinstance(messages[0], Exception):
        raise messages[0]
    return messages[0]


class Scaffold:
    """`fuzzloom init` on a toy named mylib, and a short run of its harness with no engine."""

    def __init__(self, project):
        self.project, self.file = project, project.root / "fuzz_it.py"

    def init(self, source=None, **options):
        if source is not None:
            self.project.write("mylib.py", source)
        return in_child(self.project, lambda: write_harness("it", "mylib", **options))

    @property
    def source(self):
        """On one line, wherever it was broken."""
        return re.sub(r",\n *(?=[)\]])|(?<=[(\[])\n *", "", self.file.read_text()).replace(",\n", ",")

    def findings(self, runs=150, **inputs):
        """Of the seeds, of random inputs to each pattern, and of the payloads given for some."""

        def work():
            harness, rng = load_harness(self.file), Random(1)
            data = [file.read_bytes() for file in harness.layout.seed_files]
            data += [tag_for(name) + payload for name, payload in inputs.items()]
            data += [tag_for(name) + rng.randbytes(n % 40) for name in harness.patterns for n in range(runs)]
            return {failure.message: failure for each in data for failure in harness.run(each).failures}

        return in_child(self.project, lambda: sorted(work()))

    def check_style(self):
        ruff = [Path(sys.executable).with_name("ruff"), "check", "--isolated", "--no-cache", self.file]
        done = subprocess.run(
            [*ruff, "--select=E,W,F,I,B,UP,SIM,C4,RET,PIE,RUF"], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout


@pytest.fixture
def scaffold(project):
    return Scaffold(project)
