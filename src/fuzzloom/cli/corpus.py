"""Prune corpora with libFuzzer's -merge, keeping their coverage, and list known findings that are fixed."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.cli.arguments import add_fuzzers
from fuzzloom.errors import EXIT_ERROR, EXIT_FINDING, FuzzloomError
from fuzzloom.findings.display import commands_for, shell_path
from fuzzloom.project.corpus import prune
from fuzzloom.project.discovery import describe, harness_paths
from fuzzloom.terminal import printable, say


def configure(parser: ArgumentParser) -> None:
    add_fuzzers(parser)
    add = parser.add_argument
    add(
        "--from",
        dest="others",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="DIR",
        help="merge in other output folders, such as shards'",
    )
    add("--update", action="store_true", help="also bring the committed corpus, corpus/NAME/, up to date")


def execute(args: Namespace) -> int:
    for folder in args.others:
        if not folder.is_dir():
            raise FuzzloomError(f"there is no folder {folder}")
    code = 0
    for entry in describe(harness_paths(args.fuzzers)):
        try:
            if entry.error:
                raise FuzzloomError(entry.error)
            pruned = prune(entry, args.others, args.update)
        except FuzzloomError as error:
            say(f"fuzzloom: {entry.name}: {error}")
            code = code or EXIT_ERROR
            continue
        lines = [
            f"{shell_path(folder)}: {before} -> {after} files" for folder, before, after in pruned.changes
        ]
        lines = lines or ["no corpus yet"]
        lines += [f"the known finding {shell_path(folder)} is fixed" for folder in pruned.fixed]
        lines += [f"new finding: {commands_for(folder)[0]}" for folder in pruned.new_findings]
        print(*(printable(f"{entry.name}: {line}") for line in lines), sep="\n", flush=True)
        code = EXIT_FINDING if pruned.new_findings else code
    return code
