"""A harness's command line: our options, libFuzzer's flags, and folders or files."""

import argparse
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import started_in
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.sanitizer import RUNTIMES

DEFAULT_FLAGS = {"rss_limit_mb": "4096", "timeout": "10"}
PATH_FLAGS = (
    "artifact_prefix",
    "exact_artifact_path",
    "merge_control_file",
    "features_dir",
    "stop_file",
    "dict",
)
# With one of these, libFuzzer runs no input itself, and starts the harness again for each job.
_LEADING = ("jobs", "fork", "merge", "set_cover_merge", "minimize_crash", "cleanse_crash")
_NUMBERS = (
    *_LEADING,
    *DEFAULT_FLAGS,
    "runs",
    "atheris_runs",
    "max_total_time",
    "max_len",
    "seed",
    "mutate_depth",
    "close_fd_mask",
)

Job = Literal["fuzz", "files", "lead", "merge", "minimize"]


@dataclass(frozen=True)
class Options:
    flags: dict[str, str]
    paths: list[Path]
    keep_going: bool
    checkpoint_interval: int
    seed_corpus_size: int
    trace: Literal["auto", "lean", "full"]
    rare_results: bool
    sanitizer: str  # the process has restarted for it by now
    coordinator: Path | None  # its folder, where this is one of several processes of a run
    managed: bool  # by a campaign, which gives it turns
    report: Path | None  # in place of report.json
    goal: str | None  # the signature that -minimize_crash must keep

    def number(self, flag: str, default: int = 0) -> int:
        value = self.flags.get(flag, "")
        return int(value) if re.fullmatch(r"-?\d+", value) else default

    @property
    def limits(self) -> Limits:
        return Limits(max(0, self.number("timeout")), max(0, self.number("rss_limit_mb")))

    @property
    def fuzzes(self) -> bool:
        """Whether it makes new inputs, itself or through -jobs or -fork, and is no merge or the like."""
        return self.job == "fuzz" or {flag for flag in _LEADING if self.number(flag) > 0} in (
            {"jobs"},
            {"fork"},
        )

    @property
    def job(self) -> Job:
        if any(self.number(flag) > 0 for flag in _LEADING):
            return "lead"
        if self.number("merge_inner"):
            return "merge"
        if self.number("minimize_crash_internal_step"):
            return "minimize"
        return "files" if self.paths and all(path.is_file() for path in self.paths) else "fuzz"


def parse_options(program: str, description: str, arguments: Sequence[str]) -> Options:
    flags, others = dict(DEFAULT_FLAGS), []
    # Split off first: argparse would read -handle_int=0 as -h.
    for argument in arguments:
        if argument == "-ignore_remaining_args=1":
            break
        if flag := re.fullmatch(r"-(\w+)=(.*)", argument, re.DOTALL):
            flags[flag[1]] = flag[2]
        elif re.fullmatch(r"-[a-z]\w+", argument):
            raise FuzzloomError(f"libFuzzer's flags take their value after =, as in {argument}=1")
        elif argument != "--":
            others.append(argument)
    for name in _NUMBERS:
        if name in flags and not re.fullmatch(r"-?\d+", flags[name]):
            raise FuzzloomError(f"-{name} takes a whole number, not {flags[name]!r}")
    # The target may change the current folder.
    flags |= {name: os.path.join(started_in(), flags[name]) for name in PATH_FLAGS if flags.get(name)}  # noqa: PTH118
    if flags.get("artifact_prefix") == "":
        flags["artifact_prefix"] = f"{started_in()}/"
    options = Options(flags, **vars(_parser(program, description).parse_intermixed_args(others)))
    missing = [path for path in options.paths if not path.exists()]
    if missing and not options.number("create_missing_dirs"):
        raise FuzzloomError(f"there is no file or folder {missing[0]}")
    if len({path.is_file() for path in options.paths}) > 1:
        raise FuzzloomError("give either folders, to fuzz from, or files, to run once each; not both")
    # Atheris has this flag only so that exit handlers run, and they always do here.
    if (runs := flags.pop("atheris_runs", None)) and options.job != "files" and int(runs) > 0:
        flags["runs"] = runs
    return options


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def _parser(program: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        program,
        usage="%(prog)s [--options] [-libfuzzer=flags] [DIR... | FILE...]",
        description=description,
        epilog="-help=1 lists libFuzzer's flags. Here -rss_limit_mb defaults to 4096 and -timeout to 10.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=started_in().joinpath,
        metavar="DIR | FILE",
        help="corpus folders, or inputs to run once each",
    )
    add("--keep-going", action="store_true", help="record each distinct finding and go on")
    add(
        "--checkpoint-interval",
        type=_positive,
        default=500,
        metavar="RUNS",
        help="runs between writes of report.json, at most one a second (default: %(default)s)",
    )
    add(
        "--seed-corpus-size",
        type=_positive,
        default=500,
        metavar="INPUTS",
        help="size of each pattern's pool of parents (default: %(default)s)",
    )
    add(
        "--trace",
        choices=("auto", "lean", "full"),
        default="auto",
        help="runs that log what the target compares: none (lean), some (auto, the default) or many (full)",
    )
    add(
        "--rare-results",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="keep an input whose observed result is rare, as if it were new coverage",
    )
    add(
        "--sanitizer",
        choices=RUNTIMES,
        default="",
        help="run with ASan or UBSan (default: the one that the target's extensions were built with)",
    )
    add("--coordinator", type=Path, help=argparse.SUPPRESS)
    add("--managed", action="store_true", help=argparse.SUPPRESS)
    add("--report", type=Path, help=argparse.SUPPRESS)
    add("--goal", help=argparse.SUPPRESS)
    return parser
