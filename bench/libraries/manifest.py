"""The bugs, the releases that have them, and what each looks like."""

import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bench.measure import ROOT

GROUPS = ("tuning", "held-out")
HOME = Path(os.environ.get("FUZZLOOM_BENCH_DIR", ROOT / ".bench")) / "libraries"
HANG_SECONDS = 2
# No trial can reach a network, whatever a library tries.
OFFLINE = ("unshare", "--map-root-user", "--net")

_CHECK = """
import os, signal, sys, traceback
from contextlib import suppress
import {target}
signal.signal(signal.SIGPROF, lambda *_: (print("hang", flush=True), os._exit(0)))
signal.setitimer(signal.ITIMER_PROF, {seconds})
try:
    exec({check!r})
except Exception as error:
    own = [step for step in traceback.extract_tb(error.__traceback__) if step.filename.startswith({folder!r})]
    print(type(error).__name__, *[f'line {{step.lineno}}, in {{step.name}}' for step in own[-1:]])
"""


@dataclass(frozen=True)
class Bug:
    name: str
    group: str
    package: str
    target: str
    broken: str
    fixed: str
    kind: Literal["exception", "hang", "wrong"]
    entry: Sequence[str]
    call: str
    check: str
    good: str = ""
    shows: str = ""
    holds: str = ""

    def release(self, version: str) -> Path:
        return installed(f"{self.package}=={version}")

    def symptom(self, version: str) -> str:
        """Empty if the check passes. Else "hang", or the exception and its innermost place in the library."""
        folder = self.release(version)
        code = _CHECK.format(target=self.target, check=self.check, folder=str(folder), seconds=HANG_SECONDS)
        settings = os.environ | {"PYTHONPATH": str(folder)}
        command = [*OFFLINE, sys.executable, "-Wignore", "-c", code]
        return subprocess.check_output(command, env=settings, text=True).strip()


def all_bugs() -> list[Bug]:
    table = tomllib.loads(Path(__file__).with_name("bugs.toml").read_text("utf-8"))
    return [Bug(name, **fields) for name, fields in table.items()]


def installed(requirement: str) -> Path:
    """A folder from which that release and what it needs can be imported."""
    folder = HOME / "releases" / requirement.replace("==", "-")
    if not folder.exists():
        draft = folder.with_name(f"draft-{os.getpid()}")
        shutil.rmtree(draft, ignore_errors=True)
        uv = os.environ.get("UV") or shutil.which("uv") or ROOT / ".tools" / "bin" / "uv"
        flags = ["--quiet", "--link-mode=copy", "--python", sys.executable, "--target", str(draft)]
        subprocess.run([uv, "pip", "install", *flags, *requirement.split()], check=True)
        draft.rename(folder)
    return folder
