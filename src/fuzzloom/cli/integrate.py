"""Write the files with which ClusterFuzzLite and OSS-Fuzz fuzz this project. No file is replaced."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.display import shell_path
from fuzzloom.harness.layout import project_root
from fuzzloom.project.discovery import harness_paths, usable
from fuzzloom.project.ossfuzz.recipe import recipe_for, write
from fuzzloom.terminal import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "fuzzers",
        nargs="*",
        metavar="NAME|PATH",
        help="default: the harnesses that the project has at each build",
    )
    add("--repo", default="", metavar="URL", help="what OSS-Fuzz clones (default: Git's remote `origin`)")
    add("--contact", default="", metavar="EMAIL", help="whom OSS-Fuzz tells of a bug")
    add("--extra", action="append", default=[], help="an extra of the project that its harnesses need")
    add(
        "--kit",
        default="",
        metavar="REQUIREMENT",
        help="where pip gets fuzzloom (default: a wheel, written here)",
    )


def execute(args: Namespace) -> int:
    root = project_root(Path.cwd().resolve())
    harnesses = list(map(usable, harness_paths(args.fuzzers)))
    if not all(harness.is_relative_to(root) for harness in harnesses):
        raise FuzzloomError(f"only the harnesses in {root} can be built from it: `fuzzloom init` writes one")
    recipe = recipe_for(
        root, harnesses if args.fuzzers else [], args.kit, args.extra, args.repo, args.contact
    )
    for file, outcome in write(recipe):
        advice = ", which differs: to have it written again, remove it" if outcome == "kept" else ""
        print(printable(f"{outcome:10}{shell_path(file)}{advice}"))
    print("Commit these, and ClusterFuzzLite runs on GitHub.")
    if not recipe.repository:
        print("OSS-Fuzz's files were not written, since they need the project's address: add --repo URL.")
    else:
        contact = "" if recipe.contact else ", and add a primary_contact to its project.yaml"
        print(
            f"For OSS-Fuzz, copy oss-fuzz/{recipe.name} to projects/ in a clone of google/oss-fuzz{contact}."
        )
    return 0
