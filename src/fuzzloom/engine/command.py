"""The command line that libFuzzer gets."""

import hashlib
import math
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from fuzzloom.adapters.loading import fuzzing_command
from fuzzloom.engine.dictionary import dictionary_from
from fuzzloom.engine.inputs import LIBFUZZER_MAX_LEN, Oversized, linked_into, unseen_by_libfuzzer
from fuzzloom.engine.options import PATH_FLAGS, Options
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import FROZEN, files_under
from fuzzloom.isolation.exits import is_measured
from fuzzloom.isolation.sanitizer import loaded

_PLAIN = re.compile(r"[\w./=+-]*", re.ASCII)
_SUPERVISORS_SIGNALS = ("handle_int", "handle_usr1", "handle_usr2")
# libFuzzer's own are 5 and 4,096. Long bursts cost less a run, and quadratic work needs long inputs.
_BURST, _MAX_LEN = 48, 1 << 16
# Python leaks by design. Memory counts once it is used, as it does without a sanitizer and in a replay.
_UNDER_A_SANITIZER = {"detect_leaks": "0", "malloc_limit_mb": str(1 << 30)}
_ARTIFACTS = {"timeout": "timeout-", "memory": "oom-", "crash": "crash-"}


class Command:
    def __init__(self, harness: Harness, options: Options, scratch: Path) -> None:
        self._harness, self._options, self._scratch = harness, options, scratch
        self.flags = options.flags | dict.fromkeys(_SUPERVISORS_SIGNALS, "0")
        if loaded():
            self.flags = _UNDER_A_SANITIZER | self.flags
        self.paths = list(options.paths)
        self._spent = 0
        self.committed: set[int] = set()  # hashes of the seeds and the committed corpus
        if options.coordinator is None or options.managed:
            self._fill_in_defaults()
        files = [file for path in self.paths for file in ([path] if path.is_file() else files_under(path))]
        self.oversized = Oversized(files, options.number("max_len"))
        if options.job == "fuzz":
            self.flags.setdefault("cross_over", "0")  # it would copy tags into payloads
            self.flags.setdefault("mutate_depth", str(_BURST))
            self.flags.setdefault(
                "max_len", str(max(_MAX_LEN, min(self.oversized.longest, LIBFUZZER_MAX_LEN)))
            )
        self._earlier_files = set(Path(self.flags.get("artifact_prefix", "") + "name").parent.glob("*-*"))
        self.corpus = self.paths[0].absolute() if self.paths else scratch

    def _fill_in_defaults(self) -> None:
        options, layout = self._options, self._harness.layout
        if "artifact_prefix" not in self.flags:
            self.flags["artifact_prefix"] = f"{layout.output}/"
        if not self.paths:
            for flag in ("merge", "set_cover_merge", "minimize_crash", "cleanse_crash"):
                if options.number(flag):
                    raise FuzzloomError(
                        f"-{flag}=1 needs {'folders' if 'merge' in flag else 'a file'} to work on"
                    )
            self.paths = self._default_folders()
        elif unseen := unseen_by_libfuzzer(filter(Path.is_dir, self.paths)):
            self.paths.append(linked_into(self._scratch / "linked", unseen))
        if not self.paths[0].is_file():
            ensure_writable(self.paths[0])
        if self._harness.examples and options.job == "fuzz" and not FROZEN:  # they are among its seeds
            self.paths.append(self._examples())
        files = [Path(self.flags["dict"])] if self.flags.get("dict") else layout.dictionaries
        if options.job != "files" and (dictionary := dictionary_from(files)):
            (self._scratch / "dict").write_bytes(dictionary)
            self.flags["dict"] = str(self._scratch / "dict")

    def _default_folders(self) -> list[Path]:
        layout = self._harness.layout
        if FROZEN:  # ClusterFuzz brings the seeds, and its build check counts the runs
            return [self._scratch / "corpus"]
        # libFuzzer would run the dictionary and the grammars too, if it were given the folder of seeds.
        files = layout.seed_files + layout.committed_files
        self.committed = {hash(data) for file in files if (data := file.read_bytes())}
        seeds = linked_into(self._scratch / "seeds", files)
        if not layout.seed_files:  # libFuzzer would make up this one, and lose its coverage at a restart
            (seeds / "newline").write_bytes(b"\n")
        return [layout.output / "corpus", seeds]

    def _examples(self) -> Path:
        folder = self._scratch / "examples"
        folder.mkdir()
        for number, data in enumerate(self._harness.examples):
            (folder / str(number)).write_bytes(data)
            self.committed.add(hash(data))
        return folder

    def argv(self, worker_options: Sequence[str] = ()) -> list[str]:
        flags, paths = self.flags, list(map(str, self.paths))
        if self._options.job == "lead":
            flags = {
                name: self._for_shell(value) if name in PATH_FLAGS else value for name, value in flags.items()
            }
            paths = [self._for_shell(path, whole=True) for path in paths]
        program = fuzzing_command(self._harness.path)
        return [shlex.join([*program, *worker_options]), *(f"-{k}={v}" for k, v in flags.items()), *paths]

    def _for_shell(self, path: str, whole: bool = False) -> str:
        """libFuzzer passes paths to its workers through a shell, unquoted. A link gives them a plain name."""
        if _PLAIN.fullmatch(path):
            return path
        folder, name = os.path.split(path)
        if whole or not _PLAIN.fullmatch(name):
            folder, name = path, ""
            whole = True
        link = self._scratch / f"path-{hashlib.sha1(os.fsencode(folder)).hexdigest()[:10]}"
        if not link.is_symlink():
            link.symlink_to(Path(folder).absolute())
        return str(link) if whole else f"{link}/{name}"

    def spend(self, runs: int, seconds: float, restarts: int, inputs_ran: bool) -> bool:
        """Make ready for a restart after `runs` and `seconds` in all. False if the budget is used up."""
        options = self._options
        if options.job == "files":
            each = max(1, options.number("runs"))
            self.paths = self.paths[math.ceil((runs - self._spent) / each) :]
            self._spent = runs
            return bool(self.paths)
        if seed := options.number("seed"):
            self.flags["seed"] = str(seed + restarts)
        left = {"runs": options.number("runs") - runs} if options.number("runs") > 0 else {}
        if options.number("max_total_time") > 0:
            left["max_total_time"] = round(options.number("max_total_time") - seconds)
        if any(amount <= 0 for amount in left.values()):
            self.flags["runs"] = "0"  # the starting inputs run whatever the budget
            return not inputs_ran or is_measured()  # a tool's data has died with the worker
        self.flags |= {flag: str(amount) for flag, amount in left.items()}
        return True

    def remove_artifact(self, kind: str, data: bytes) -> None:
        """The file in which libFuzzer has just saved a fatal input, unless it was there before this run."""
        file = Path(self.flags.get("artifact_prefix", "") + _ARTIFACTS[kind] + hashlib.sha1(data).hexdigest())
        if file not in self._earlier_files:
            file.unlink(missing_ok=True)
