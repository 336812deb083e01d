"""Making one executable of a harness, its libraries and Python, with PyInstaller."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path, PurePath
from zipfile import ZIP_DEFLATED, ZipFile

import fuzzloom
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import suite_folder
from fuzzloom.harness.target.packages import Targets
from fuzzloom.harness.target.source import SOURCES_ARCHIVE
from fuzzloom.project.ossfuzz.needs import Needs

# An adapter runs the harness from its source, which lies in this folder of the executable.
_PROJECT_FOLDER = "fuzzloom-project"
_THROUGH_ADAPTER = """\
import os, sys
from pathlib import Path

from fuzzloom.adapters.loading import load_harness
from fuzzloom.api import fuzz
from fuzzloom.harness.script import restart_with_fixed_settings, show_mistakes_plainly
from fuzzloom.isolation.sharing import serve_if_relaunched

show_mistakes_plainly()
restart_with_fixed_settings()
os.environ["PYTEST_ADDOPTS"] = {pytest_options!r}
harness = load_harness(Path(sys._MEIPASS, {path!r}))
harness.command = [sys.executable, *sys.argv[1:]]
serve_if_relaunched(harness)
fuzz(harness, sys.argv[1:])
"""
_ALLOCATING = "from fuzzloom.isolation.sanitizer import allocate_with_malloc; allocate_with_malloc()"
_MEASURING = """\
def _measure():
    import atexit, os
    import coverage

    measurement = coverage.Coverage(os.path.abspath(".coverage"), config_file=False, include={patterns!r})
    measurement.start()
    atexit.register(measurement.save)
    atexit.register(measurement.stop)

_measure()
"""
# A finding is known by the text that raised, in whichever library. Only the analysis, `a`, knows them all.
_ADDING_SOURCES = """\
import pathlib, zipfile

with zipfile.ZipFile({archive!r}, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
    carried = set(archive.namelist())
    for module, file, _ in a.pure:
        file = pathlib.Path(file or "")
        label = module.replace(".", "/") + ("/__init__.py" if file.stem == "__init__" else ".py")
        if file.suffix == ".py" and label not in carried:
            archive.writestr(label, file.read_bytes())
"""
# The kit or Python refers to these, and they are large. A harness that uses one has imported it.
_SELDOM_NEEDED = ("hypothesis", "setuptools")


def freeze(needs: Needs, executable: Path, sanitizer: str, measures: bool) -> None:
    """With `measures`, the executable writes the lines that it has run to .coverage."""
    with tempfile.TemporaryDirectory(prefix="fuzzloom-") as folder:
        scratch = Path(folder)
        _pyinstaller(
            "PyInstaller.utils.cliutils.makespec",
            *("--onefile", "--python-option=hash_seed=0"),
            *(f"--name={executable.name}", f"--specpath={scratch}"),
            *_imports(needs, sanitizer),
            *_data(needs, scratch / "data"),
            *_scripts(needs, scratch, sanitizer, measures),
        )
        spec = scratch / f"{executable.name}.spec"
        analysis, assembly = spec.read_text("utf-8").split("\npyz = ")
        adding = _ADDING_SOURCES.format(archive=str(scratch / "data" / SOURCES_ARCHIVE))
        spec.write_text(f"{analysis}\n{adding}pyz = {assembly}", "utf-8")
        _pyinstaller("PyInstaller", f"--distpath={scratch}/dist", f"--workpath={scratch}/work", str(spec))
        shutil.copy(scratch / "dist" / executable.name, executable)


def _pyinstaller(module: str, *arguments: str) -> None:
    done = subprocess.run(
        [sys.executable, "-P", "-m", module, "--log-level=ERROR", *arguments],
        # Its own level takes longer than all the rest of a build, and saves a tenth of the size.
        env={"PYINSTALLER_ZLIB_COMPRESSION_LEVEL": "1", **os.environ},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise FuzzloomError(f"PyInstaller failed:\n{done.stderr[-2000:]}")


def _imports(needs: Needs, sanitizer: str) -> Iterator[str]:
    suite = suite_folder()
    folders = [*needs.search_path, Path(fuzzloom.__file__).parents[1], suite and suite.parent]
    yield from (f"--paths={folder}" for folder in folders if folder)
    # By name, since an extension that is built with a sanitizer cannot be imported to look for more.
    yield from (f"--hidden-import={module}" for module in needs.modules)
    unused = [name for name in _SELDOM_NEEDED if name not in needs.modules]
    unused += ["atheris.custom_crossover", f"atheris.core_with{'' if sanitizer else 'out'}_libfuzzer"]
    yield from (f"--exclude-module={module}" for module in unused)
    distributions = packages_distributions()
    for package in needs.packages:
        yield f"--collect-data={package}"
        yield from (f"--copy-metadata={distribution}" for distribution in distributions.get(package, []))
    # A package may load these through ctypes.
    yield from (f"--add-binary={file}:{PurePath(label).parent}" for label, file in needs.libraries.items())


def _place_of(needs: Needs, file: Path) -> PurePath:
    return PurePath(_PROJECT_FOLDER, file.relative_to(needs.layout.project))


def _data(needs: Needs, copies: Path) -> Iterator[str]:
    layout = needs.layout
    home = _place_of(needs, layout.harness).parent if needs.adapter else PurePath()
    for kind, folder in ("seeds", layout.seeds), *(("known", known) for known in layout.known):
        if folder.is_dir():
            shutil.copytree(folder, copies / home / kind / layout.name, dirs_exist_ok=True)
    files = {home / "known" / baseline.name: baseline for baseline in layout.baselines[-1:]}
    files |= {_place_of(needs, file): file for file in needs.own_files}
    for place, file in files.items():
        if file.is_file():
            (copies / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copies / place)
    copies.mkdir(exist_ok=True)
    sources = _standard_sources() | needs.sources | {layout.harness.name: layout.harness}
    with ZipFile(copies / SOURCES_ARCHIVE, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for label, file in sources.items():
            archive.writestr(label, file.read_bytes())
    yield f"--add-data={copies}:."


def _standard_sources() -> dict[str, Path]:
    """PyInstaller's analysis does not list those that Python needs in order to start."""
    modules = Targets()
    for name in sorted(filter(find_spec, sys.stdlib_module_names)):
        modules.add(name)
    return {modules.name(str(file)): file for file in modules.files}


def _scripts(needs: Needs, scratch: Path, sanitizer: str, measures: bool) -> Iterator[str]:
    harness = needs.layout.harness
    if sanitizer == "address":
        (hook := scratch / "fuzzloom_allocating.py").write_text(_ALLOCATING)
        yield f"--runtime-hook={hook}"
    if measures:
        tops = sorted({label.partition("/")[0] for label in needs.sources})
        patterns = [f"*/{top}" if top.endswith(".py") else f"*/{top}/*" for top in tops]
        (hook := scratch / "fuzzloom_measuring.py").write_text(_MEASURING.format(patterns=patterns))
        yield f"--runtime-hook={hook}"
    if needs.adapter:
        place, options = str(_place_of(needs, harness)), os.environ.get("PYTEST_ADDOPTS", "")
        (entry := scratch / "fuzzloom_entry.py").write_text(
            _THROUGH_ADAPTER.format(path=place, pytest_options=options), "utf-8"
        )
        yield str(entry)  # it never returns, so the harness is there only to have its imports followed
    yield str(harness)
