"""The inputs that a run starts from. libFuzzer by itself would skip some, and cut others short."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from fuzzloom.harness.layout import files_under

LIBFUZZER_MAX_LEN = 1 << 20


def linked_into(folder: Path, files: Iterable[Path]) -> Path:
    folder.mkdir()
    for number, file in enumerate(files):
        (folder / str(number)).symlink_to(file)
    return folder


def unseen_by_libfuzzer(folders: Iterable[Path]) -> list[Path]:
    """It enters no folder that is hidden or is a link."""
    files = []
    for folder in folders:
        for parent, inner, _ in os.walk(folder):
            unseen = [name for name in inner if name.startswith(".") or Path(parent, name).is_symlink()]
            files += [file for name in unseen if name != ".git" for file in files_under(Path(parent, name))]
            inner[:] = sorted(set(inner) - set(unseen))
    return files


class Oversized:
    """The files that are longer than -max_len, by the start of them that libFuzzer hands over."""

    def __init__(self, files: Sequence[Path], max_len: int) -> None:
        self._limit = max_len if max_len > 0 else LIBFUZZER_MAX_LEN
        self._files: dict[int, list[Path]] = defaultdict(list)
        self.longest = max_len
        for file in files:
            try:
                size = file.stat().st_size
            except FileNotFoundError:  # a parallel worker has replaced it with a shorter one
                continue
            self.longest = max(self.longest, size)
            if size > self._limit:
                self._files[hash(file.read_bytes()[: self._limit])].append(file)

    def whole(self, data: bytes) -> bytes:
        """The input that `data` stands for."""
        files = self._files.get(hash(data)) if len(data) == self._limit else None
        return files.pop().read_bytes() if files else data
