"""A user's project in a temporary folder, driven as a user drives it."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import time

import psutil

from fuzzloom.isolation.signals import STOP_SIGNALS

LIBRARY = """
import ctypes, os, time
from operator import methodcaller
from types import SimpleNamespace

# The words are out of the fuzzer's sight, so that a test decides which faults are met.
starts = SimpleNamespace(**{
    word: methodcaller("startswith", word.strip("_").encode())
    for word in ("raise_", "hang", "segv", "grow", "refuse", "prime", "fire")
})
garble = methodcaller("replace", b"wrong", b"WRONG")

class Refusal(Exception):
    pass

primed = False

def work(data):
    global primed
    if starts.raise_(data):
        return [][0]
    if starts.hang(data):
        spin()
    if starts.segv(data):
        ctypes.string_at(0)
    if starts.grow(data):
        hoard()
    if starts.refuse(data):
        raise Refusal
    if starts.prime(data):
        primed = True
    if starts.fire(data) and primed:
        raise KeyError("primed")
    return garble(data)

def spin():
    while True:
        step()

def step():
    time.sleep(0.001)

def hoard():
    kept = []
    while True:
        kept.append(bytearray(1 << 20))
        time.sleep(0.0005)
"""
FIXED_LIBRARY = "class Refusal(Exception): pass\ndef work(data): return data\n"
PATTERNS = """
@fuzzer.pattern(weight=3, raw=True)
def echo(case):
    with case.allow(toylib.Refusal):
        result = toylib.work(case.data)
    case.check(result == case.data, "data comes back", expected=case.data, actual=result)

@fuzzer.pattern(weight=1)
def digit(case):
    case.count("digits", case.integer(0, 9))
"""
_HARNESS = """\
from fuzz_common import Case, Fuzzer, instrument

with instrument("toylib"):
    import toylib

fuzzer = Fuzzer({name!r}{settings})
{patterns}

if __name__ == "__main__":
    fuzzer.main()
"""


def hear_signals():
    """Tests that run under nohup, or in the background, would pass some on as ignored."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)


class Project:
    def __init__(self, root):
        self.root = root
        self.env = {k: v for k, v in os.environ.items() if k not in ("FUZZLOOM_DIR", "PYTHONHASHSEED")}
        self.write("pyproject.toml", "")
        self.library(LIBRARY)
        self.harness(PATTERNS)

    def write(self, name, content):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return file

    def library(self, source):
        self.write("toylib.py", source)
        for cached in self.root.glob("__pycache__/toylib*"):
            cached.unlink()

    def harness(self, patterns, name="toy", settings=""):
        source = _HARNESS.format(name=name, patterns=textwrap.dedent(patterns), settings=settings)
        return self.write(f"fuzz_{name}.py", source)

    def seeds(self, *inputs, name="toy"):
        for number, data in enumerate(inputs):
            self.write(f"seeds/{name}/{number}", data)

    def run(self, *command, cwd=None, env=None):
        return subprocess.run(
            [sys.executable, *map(str, command)],
            cwd=cwd or self.root,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=240,
        )

    def fuzz(self, *arguments, **how):
        return self.run(self.root / "fuzz_toy.py", "-seed=1", *arguments, **how)

    def cli(self, *arguments, **how):
        return self.run("-P", "-m", "fuzzloom", *arguments, **how)

    def start(self, *command):
        with (self.root / "log").open("wb") as log:
            return subprocess.Popen(
                [sys.executable, *command],
                cwd=self.root,
                env=self.env,
                stdout=log,
                stderr=log,
                preexec_fn=hear_signals,
            )

    def output(self, name="toy"):
        return self.root / ".fuzz_atheris_corpus" / name

    def report(self, name="toy"):
        return json.loads((self.output(name) / "report.json").read_bytes())

    def findings(self, name="toy"):
        return sorted((self.output(name) / "findings").glob("[!.]*"))

    def wait_for_runs(self, name="toy"):
        wait_until(lambda: (self.output(name) / "report.json").exists() and self.report(name)["iterations"])

    def without_atheris(self):
        self.write("blocked/atheris.py", "raise ImportError('not here')")
        return {"PYTHONPATH": str(self.root / "blocked")}


def meta_of(folder):
    return json.loads((folder / "meta.json").read_bytes())


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
