"""Follows docs/tutorial.md: saves its files, runs its commands, and looks for the output that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tools.pages import ROOT

BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_the_tutorial_is_true(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "FUZZLOOM_DIR"}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    blocks = BLOCK.findall((ROOT / "docs/tutorial.md").read_text("utf-8"))
    assert len(blocks) > 10
    for language, text in blocks:
        if language == "python":
            (tmp_path / text.partition("\n")[0].removeprefix("# ")).write_text(text, "utf-8")
            continue
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            seeded = re.sub(r"-runs=\d+", r"\g<0> -seed=1", command)
            seeded = seeded.replace("--time 2s", "--time 9m --flag=-runs=500")
            done = subprocess.run(
                seeded,
                shell=True,
                cwd=tmp_path,
                env=env,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            assert shown or done.returncode == 0, done.stdout
            for line in shown:
                pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
                assert re.search(rf"^ *{pattern}$", done.stdout, re.MULTILINE), f"{command}:\n{done.stdout}"
