"""Lets a spec that may run Python import the modules that lie beside its files."""

import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType


class LocalModules:
    """Only inside a `with` block can they be imported, so two specs can each have their own `helpers.py`."""

    def __init__(self, spec_files: Iterable[Path]) -> None:
        self.folders = list(dict.fromkeys(str(file.parent.resolve()) for file in spec_files))
        self._modules: dict[str, ModuleType] = {}
        # The modules of a folder that is on the path anyway are shared with the rest of the program.
        importable = {str(Path(entry).resolve()) for entry in sys.path}
        self._added = [folder for folder in self.folders if folder not in importable]
        self._hidden: dict[str, ModuleType] = {}
        self._count = 0

    def __enter__(self) -> None:
        # At the end of the path, a file beside the spec cannot hide an installed module.
        sys.path += self._added
        self._hidden = {name: sys.modules[name] for name in self._modules if name in sys.modules}
        sys.modules.update(self._modules)
        self._count = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        if len(sys.modules) != self._count:
            new = list(sys.modules)[self._count :]
            self._modules |= {name: sys.modules[name] for name in new if self._is_local(name)}
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)
        for folder in self._added:
            if folder in sys.path:
                sys.path.remove(folder)

    def _is_local(self, name: str) -> bool:
        spec = getattr(sys.modules.get(name.partition(".")[0]), "__spec__", None)
        locations = (spec.submodule_search_locations or [spec.origin]) if spec else []
        return any(str(Path(location or "").parent) in self._added for location in locations)
