"""The files of one target: what OSS-Fuzz runs, and what it looks for beside that."""

import hashlib
import os
import re
import shutil
import zipfile
from collections.abc import Container
from importlib.util import find_spec
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable, refuse_foreign
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.isolation import sanitizer
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.project.ossfuzz.freezing import freeze
from fuzzloom.project.ossfuzz.needs import Needs, needs_of
from fuzzloom.project.ossfuzz.rendering import rendered

_WRAPPER_MARK = b"OSS-Fuzz knows a fuzz target by this word"
_BESIDE_THE_WRAPPER = (".pkg", ".pkg.deps.zip", ".dict", ".options", "_seed_corpus.zip")
_KINDS_OF_BUILD = ("", "none", *sanitizer.RUNTIMES, "coverage")


def kind_of_build() -> str:
    """OSS-Fuzz says in $SANITIZER what it wants."""
    if (kind := os.environ.get("SANITIZER", "")) not in _KINDS_OF_BUILD:
        raise FuzzloomError(f"SANITIZER must be one of {', '.join(_KINDS_OF_BUILD[1:])}, not {kind!r}")
    return kind


def build(harness: Path, output: Path, kind: str, earlier: Container[Path]) -> Path:
    """Write the target and the files beside it. It may not replace one of the `earlier` targets."""
    if find_spec("PyInstaller") is None:
        raise FuzzloomError(
            "building needs PyInstaller: install fuzzloom's `build` extra, or `pip install pyinstaller`"
        )
    ensure_writable(output)
    (needs,) = InterpreterTask(harness, Interpreter.current(), needs_of, load=False)
    name = _name_of(needs)
    if (wrapper := output / name) in earlier:
        raise FuzzloomError(f"{harness} would be built as {name}, as another harness has been: rename one")
    refuse_foreign(wrapper, _WRAPPER_MARK)
    for ending in _BESIDE_THE_WRAPPER:
        if wrapper.exists():  # it vouches for them
            (output / f"{name}{ending}").unlink(missing_ok=True)
        refuse_foreign(output / f"{name}{ending}", _WRAPPER_MARK)
    # A sanitizer has nothing to find in pure Python, and would only slow it down.
    runtime = sanitizer.strongest(needs.sanitizer, kind if needs.libraries else "")
    measures = kind == "coverage"
    if runtime:
        shutil.copyfile(sanitizer.runtime_file(runtime), output / sanitizer.RUNTIMES[runtime])
    freeze(needs, output / f"{name}.pkg", runtime, measures)
    wrapper.write_text(
        rendered("wrapper.sh", name=name, runtime=runtime, measures=measures, sanitizer=sanitizer)
    )
    wrapper.chmod(0o755)
    if measures:
        (output / f"{name}.pkg").chmod(0o644)
        _zip_sources(needs, output / f"{name}.pkg.deps.zip")
    with zipfile.ZipFile(output / f"{name}_seed_corpus.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for data in dict.fromkeys(needs.seeds):
            archive.writestr(hashlib.sha1(data).hexdigest(), data)
    options = "[libfuzzer]\ndetect_leaks = 0\n"
    if needs.dictionary:  # ClusterFuzz refuses one that is empty
        (output / f"{name}.dict").write_bytes(needs.dictionary)
        options += f"dict = {name}.dict\n"
    (output / f"{name}.options").write_text(options)
    return wrapper


def _name_of(needs: Needs) -> str:
    """ClusterFuzz keeps corpora by name, so a plain harness has the one that OSS-Fuzz's build gives it."""
    name = needs.layout.harness.stem if needs.adapter == "plain" else f"fuzz_{needs.layout.name}"
    return re.sub(r"[^\w-]", "_", name, flags=re.ASCII)  # ClusterFuzz takes no other character


def _zip_sources(needs: Needs, file: Path) -> None:
    """The coverage job unpacks `medio`, and finds each measured file there by the end of its path."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.mkdir("medio", 0o755)
        for label, source in needs.sources.items():
            archive.write(source, f"medio/{label}")
