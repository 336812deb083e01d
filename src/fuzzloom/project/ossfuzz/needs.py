"""What a built target must carry, as a process that has loaded the harness sees it."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePath
from random import Random

from fuzzloom.adapters.loading import adapter_for, load_harness
from fuzzloom.engine.dictionary import dictionary_from
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import Layout
from fuzzloom.isolation.sanitizer import loaded, needed_by, strongest

_KIT = frozenset({"fuzzloom", "fuzz_common", "fuzz_atheris", "atheris", "psutil"})
_LONGEST_WORD = 64  # libFuzzer's


@dataclass(frozen=True)
class Needs:
    layout: Layout
    adapter: str | None
    modules: list[str]  # all that it has imported, and all of the targets
    packages: list[str]  # those among them whose data it may read
    search_path: list[str]
    sources: dict[str, Path]  # the targets', by the name that their code has in a built target
    libraries: dict[str, Path]  # the targets' native ones
    own_files: list[Path]  # what an adapter reads as files: the harness, its helpers and their settings
    sanitizer: str
    dictionary: bytes
    seeds: list[bytes]


def needs_of(path: Path) -> Iterator[Needs]:
    earlier, usual_path = set(sys.modules), set(sys.path)
    harness, adapter = load_harness(path), adapter_for(path)
    targets, layout = harness.targets, harness.layout
    specs = {
        name: spec
        for name, module in list(sys.modules.items())
        if name not in earlier
        and isinstance(spec := getattr(module, "__spec__", None), ModuleSpec)
        and spec.name == name
        and spec.has_location
    }
    own_files = _own_files(harness, specs) if adapter else []
    specs = {name: spec for name, spec in specs.items() if Path(spec.origin or "") not in (path, *own_files)}
    sources = {targets.name(str(file)): file for file in targets.files if file != path}
    libraries = {str(PurePath(targets.name(str(f))).with_name(f.name)): f for f in targets.libraries}
    tops = {
        name: spec for name, spec in specs.items() if "." not in name and name not in sys.stdlib_module_names
    }
    # An editable install may be found by a hook, which PyInstaller would not ask.
    folders = [str(Path(spec.origin or "").parents[bool(spec.parent)]) for spec in tops.values()]
    yield Needs(
        layout,
        adapter,
        sorted({*specs, *map(_module_in, [*sources, *libraries])}),
        sorted(name for name, spec in tops.items() if spec.parent and name not in _KIT),
        [folder for folder in dict.fromkeys([*sys.path, *folders]) if folder not in usual_path],
        sources,
        libraries,
        own_files,
        strongest(loaded(), needed_by(libraries.values())),
        dictionary_from(layout.dictionaries) or _tags(harness),
        list(_seeds(harness)),
    )


def _module_in(label: str) -> str:
    return label.partition(".")[0].removesuffix("/__init__").replace("/", ".")


def _own_files(harness: Harness, specs: dict[str, ModuleSpec]) -> list[Path]:
    root = harness.layout.project
    files = {harness.path, *map(Path, harness.files)}
    if "_pytest.main" in specs:  # pytest looks for these in each folder above a test
        folders = {folder for file in files for folder in file.parents if folder.is_relative_to(root)}
        names = "conftest.py", "__init__.py", "pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg"
        files |= {folder / name for folder in folders for name in names}
    return sorted(file for file in files if file.is_file() and file.is_relative_to(root))


def _tags(harness: Harness) -> bytes:
    tags = (harness.tag(pattern) for pattern in harness.patterns)
    return b"".join(b'"%s\\x0a"\n' % tag.rstrip() for tag in tags if 0 < len(tag) <= _LONGEST_WORD)


def _seeds(harness: Harness) -> Iterator[bytes]:
    layout = harness.layout
    yield from (file.read_bytes() for file in layout.seed_files + layout.committed_files)
    yield from harness.examples
    yield from (harness.tag(pattern) + Random(pattern).randbytes(64) for pattern in harness.patterns)
