"""Write a harness for a package's public API, in the current folder."""

import textwrap
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict

from fuzzloom.terminal import printable

_MANY = 60


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="the fuzzer's name; the file is fuzz_NAME.py")
    add("--target", required=True, metavar="MODULE", help="the package or module to fuzz, as you import it")
    add(
        "--function", action="append", default=[], help="only this function, class or method; may be repeated"
    )
    add(
        "--against",
        metavar="RELEASE",
        help="compare with another release: a folder, or the likes of mylib==1.4",
    )
    add("--trust-import", action="store_true", help="import the package outside the sandbox")


def execute(args: Namespace) -> int:
    from fuzzloom.scaffold.initial import write_harness
    from fuzzloom.scaffold.writing.writer import command

    summary = write_harness(args.name, args.target, args.function, args.against, args.trust_import)
    print(f"Wrote {summary.file}: {summary.patterns} patterns, {summary.seeds} seeds in seeds/{args.name}/.")
    reasons = defaultdict(list)
    for path, reason in summary.left_out.items():
        reasons[f"Left out, since {reason}"].append(path)
    for title, paths in {
        "Covered": summary.covered,
        "Laws that held on the examples": summary.laws,
        **reasons,
    }.items():
        if paths:
            names = ", ".join(_grouped([path.removeprefix(f"{args.target}.") for path in paths]))
            print(printable(f"\n{title}:\n" + textwrap.indent(textwrap.fill(names, 100), "  ")))
    print(f"\nRun it:\n  {command(args.name)}")
    return 0


def _grouped(names: list[str]) -> list[str]:
    """In a long list, the members of one class or module are counted and not named."""
    counts = Counter(name.rpartition(".")[0] for name in names if "." in name and len(names) > _MANY)
    crowded = {owner: f"{owner}.* ({count})" for owner, count in counts.items() if count > 3}
    return list(dict.fromkeys(crowded.get(name.rpartition(".")[0], name) for name in names))
