"""Building a harness into a target for OSS-Fuzz and ClusterFuzzLite."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path
from random import Random

import fuzzloom
from fuzzloom.adapters.loading import load_harness
from fuzzloom.engine.dictionary import dictionary_from
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable, refuse_foreign
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.harness.layout import Layout, suite_folder
from fuzzloom.harness.tags import tag_for
from fuzzloom.harness.target.source import SOURCES_FOLDER
from fuzzloom.isolation.interpreter import Interpreter

# The stock wrapper preloads a sanitizer, which turns the custom mutator off.
_WRAPPER = """#!/bin/sh
# LLVMFuzzerTestOneInput: OSS-Fuzz knows a fuzz target by this word.
export PYTHONHASHSEED=0
exec "$(dirname "$0")/{name}.pkg" "$@"
"""
_WRAPPER_MARK = b"OSS-Fuzz knows a fuzz target by this word"
_OPTIONS = "[libfuzzer]\ndict = {name}.dict\ndetect_leaks = 0\n"
_NOT_DATA = frozenset({"fuzzloom", "fuzz_common", "fuzz_atheris", "atheris", "psutil"})


@dataclass(frozen=True)
class _Needs:
    layout: Layout
    patterns: list[str]
    targets: list[str]
    packages: list[str]  # all that the harness imports, outside the standard library
    dictionary: bytes
    sources: dict[str, Path]  # by the name that their code has in a built target


def _needs_of(path: Path) -> Iterator[_Needs]:
    before = set(sys.modules)
    harness = load_harness(path)
    imported = {name.partition(".")[0] for name in sys.modules.keys() - before}
    packages = [
        n
        for n in sorted(imported - sys.stdlib_module_names - _NOT_DATA)
        if hasattr(sys.modules.get(n), "__path__")
    ]
    dictionary = dictionary_from(harness.layout.dictionaries)
    sources = {harness.targets.name(str(file)): file for file in harness.targets.files} | {path.name: path}
    yield _Needs(harness.layout, list(harness.patterns), harness.targets.names, packages, dictionary, sources)


def build(harness: Path, output: Path) -> Path:
    """Write fuzz_NAME, with its executable, seed zip, dictionary and options."""
    if find_spec("PyInstaller") is None:
        raise FuzzloomError(
            "building needs PyInstaller: install fuzzloom's `build` extra, or `pip install pyinstaller`"
        )
    ensure_writable(output)
    (needs,) = InterpreterTask(harness, Interpreter.current(), _needs_of, load=False)
    name = f"fuzz_{needs.layout.name}"
    refuse_foreign(output / name, _WRAPPER_MARK)
    if not (output / name).exists():  # the wrapper vouches for the files beside it
        for ending in (".pkg", ".dict", ".options", "_seed_corpus.zip"):
            refuse_foreign(output / f"{name}{ending}", _WRAPPER_MARK)
    with tempfile.TemporaryDirectory(prefix="fuzzloom-") as scratch:
        command = [
            sys.executable,
            "-P",
            "-m",
            "PyInstaller",
            *_pyinstaller_arguments(needs, name, scratch),
            str(harness),
        ]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        if done.returncode:
            raise FuzzloomError(f"PyInstaller failed on {harness}:\n{done.stderr[-2000:]}")
        shutil.copy(Path(scratch, "dist", f"{name}.pkg"), output)
    _zip_seeds(needs, output / f"{name}_seed_corpus.zip")
    # ClusterFuzz wants a dictionary that is not empty.
    tags = "".join(
        f'"#pattern={pattern}\\x0a"\n' for pattern in needs.patterns if len(tag_for(pattern)) <= 64
    )
    (output / f"{name}.dict").write_bytes(needs.dictionary or tags.encode())
    (output / f"{name}.options").write_text(_OPTIONS.format(name=name))
    (output / name).write_text(_WRAPPER.format(name=name))
    (output / name).chmod(0o755)
    return output / name


def _pyinstaller_arguments(needs: _Needs, name: str, scratch: str) -> Iterator[str]:
    yield from (
        "--onefile",
        "--noconfirm",
        "--log-level=ERROR",
        f"--name={name}.pkg",
        "--python-option=hash_seed=0",
    )
    yield from (f"--distpath={scratch}/dist", f"--workpath={scratch}/work", f"--specpath={scratch}")
    suite = suite_folder()
    yield from (
        f"--paths={folder}"
        for folder in (Path(fuzzloom.__file__).parents[1], suite and suite.parent)
        if folder
    )
    yield from (f"--collect-submodules={target}" for target in needs.targets)
    # The kit imports it only for a strategy, and it would bring NumPy and pytest with it.
    if "hypothesis" not in needs.packages:
        yield "--exclude-module=hypothesis"
    distributions = packages_distributions()
    for package in needs.packages:
        yield f"--collect-data={package}"
        yield from (f"--copy-metadata={distribution}" for distribution in distributions.get(package, []))
    layout = needs.layout
    for number, (kind, folder) in enumerate(
        [("seeds", layout.seeds), *(("known", known) for known in layout.known)]
    ):
        if folder.is_dir() and any(folder.iterdir()):
            copy = shutil.copytree(folder, Path(scratch, f"data{number}"))  # a path with no colon in it
            yield f"--add-data={copy}:{kind}/{layout.name}"
    if layout.baselines[-1].is_file():
        yield f"--add-data={shutil.copy(layout.baselines[-1], scratch)}:known"
    # Findings are told apart by the text of their source.
    for label, file in needs.sources.items():
        if file.is_file():
            (copy := Path(scratch, SOURCES_FOLDER, label)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    yield f"--add-data={Path(scratch, SOURCES_FOLDER)}:{SOURCES_FOLDER}"


def _zip_seeds(needs: _Needs, file: Path) -> None:
    layout = needs.layout
    inputs = [each.read_bytes() for each in layout.seed_files + layout.committed_files]
    inputs += [tag_for(pattern) + Random(pattern).randbytes(64) for pattern in needs.patterns]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for data in dict.fromkeys(inputs):
            archive.writestr(hashlib.sha1(data).hexdigest(), data)
