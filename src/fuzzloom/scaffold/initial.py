"""`fuzzloom init`: read a package, try its calls, and write a harness with its seeds."""

import importlib
import inspect
import keyword
import pkgutil
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fuzzloom.adapters.loading import load_harness
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import Layout, make_importable, project_root
from fuzzloom.isolation.sandbox.hook import sandbox
from fuzzloom.oracles.releases import Release
from fuzzloom.scaffold.planning.checkpoints import Checkpoints, survive
from fuzzloom.scaffold.planning.plan import Call, Inverse, Plan, Subject
from fuzzloom.scaffold.planning.planner import Planner
from fuzzloom.scaffold.planning.trials import start_trials
from fuzzloom.scaffold.reading.examples import read_examples
from fuzzloom.scaffold.reading.surface import Member, Surface
from fuzzloom.scaffold.writing.seeds import Encoder, dictionary
from fuzzloom.scaffold.writing.writer import Writer

_REASONS_SHOWN = 10


class Summary(NamedTuple):
    file: Path
    patterns: int
    seeds: int
    covered: list[str]
    laws: list[str]
    left_out: dict[str, str]  # with the reason for each


def write_harness(
    name: str,
    target: str,
    functions: Sequence[str] = (),
    against: str | None = None,
    trust_import: bool = False,
) -> Summary:
    """Into the current folder. After an error, no file is left."""
    if not re.fullmatch(r"\w{1,90}", name, re.ASCII) or name in ("common", "atheris"):
        raise FuzzloomError(
            f"{name!r} cannot name a fuzzer: use letters, digits and _, and not common or atheris"
        )
    file = Path(f"fuzz_{name}.py")
    if file.exists():
        raise FuzzloomError(f"{file} is there already: choose another name")
    return survive(partial(_write, file, name, target, functions, against, trust_import))


def _write(
    file: Path,
    name: str,
    target: str,
    functions: Sequence[str],
    against: str | None,
    trust_import: bool,
    checkpoints: Checkpoints,
) -> Summary:
    _import(target, trust_import)
    if against:
        Release(target, against, base=Path.cwd())  # to fail early, and to install it
    trials = start_trials(checkpoints)
    surface = Surface(target, trials.problem_of)
    examples = read_examples(surface.top, surface.place, surface.docstrings(), project_root(Path.cwd()))
    surface.documented = examples.documented
    members = surface.members()
    wanted = [_named(surface, members, function)._replace(is_wanted=True) for function in functions]
    members = list({each.path: each for each in members + wanted if not each.owner}.values())
    plan = Planner(surface, examples, trials).plan(members, wanted)
    writer = Writer(name, surface, plan, against, trust_import)
    source = writer.source(*_chosen(plan, wanted))
    covered = list(dict.fromkeys(path for pattern in writer.patterns for path in pattern.covers))
    makers = [call.member.path for maker in writer.makers.values() for call in maker.ways]
    left_out = _left_out(surface, plan, {*covered, *makers}, wanted)
    if not writer.patterns:
        reasons = "".join(f"\n  {path}: {why}" for path, why in list(left_out.items())[:_REASONS_SHOWN])
        advice = f"Left out:{reasons}" if reasons else "Name a module that has public functions or classes."
        raise FuzzloomError(f"{target} has nothing to call, so no file was written. {advice}")
    with file.open("x", encoding="utf-8") as output:
        output.write(source)
    try:
        harness = load_harness(file)
        seeds = dict(Encoder(writer, vars(sys.modules[harness.module])).seeds())
    except BaseException:
        file.unlink()
        raise
    _store(Layout(name, file.resolve()).seeds, seeds, dictionary(examples.texts))
    laws = [each.name for each in writer.patterns if re.search("_then_|^compare_", each.name)]
    return Summary(file, len(writer.patterns), len(seeds), covered, laws, left_out)


def _left_out(surface: Surface, plan: Plan, used: set[str], wanted: list[Member]) -> dict[str, str]:
    idle = (call.member.path for call in plan.calls if not call.parameters)
    reasons = dict.fromkeys(idle, "it takes no argument that can be drawn") | surface.left_out
    within = tuple(f"{each.path}." for each in wanted) or ""
    found = {path: reasons[path] for path in sorted(reasons.keys() - used) if f"{path}.".startswith(within)}
    calls = [*plan.calls, *(method for each in plan.subjects.values() for method in each.methods)]
    options = (f"{c.member.path}({name}=)" for c in calls if c.member.path in used for name in c.undrawn)
    return found | dict.fromkeys(options, "no fitting values are known for it, so it keeps its default")


def _import(package: str, is_trusted: bool) -> None:
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in package.split(".")):
        raise FuzzloomError(f"--target takes the name that you import, such as mylib, not {package!r}")
    sys.path.insert(0, str(Path.cwd()))  # as it will be for the harness
    make_importable(Path.cwd())
    try:
        with nullcontext() if is_trusted else sandbox().importing("if you trust that, add --trust-import"):
            importlib.import_module(package)
    except FuzzloomError as error:
        raise FuzzloomError(f"cannot import {package}: {error}") from None
    except (Exception, SystemExit) as error:
        advice = ". Install it here, as with `pip install -e .`" * isinstance(error, ImportError)
        raise FuzzloomError(f"cannot import {package}: {type(error).__name__}: {error}{advice}") from None


def _named(surface: Surface, members: list[Member], function: str) -> Member:
    path = f"{surface.target}.{function.removeprefix(surface.target + '.')}"
    if found := [each for each in members if each.path == path] or [e for e in members if e.name == function]:
        return found[0]
    try:
        value, holder = pkgutil.resolve_name(path), pkgutil.resolve_name(path.rpartition(".")[0])
    except (ImportError, AttributeError, ValueError):
        value = holder = None
    if not callable(value):
        raise FuzzloomError(f"{surface.target} has no function {function}")
    surface.left_out.pop(path, None)
    if inspect.isclass(holder) and (home := surface.place_of(holder)):
        return Member(f"{home.path}.{path.rpartition('.')[2]}", value, home.module, holder)
    return Member(path, value, holder.__name__ if inspect.ismodule(holder) else surface.target)


def _chosen(plan: Plan, wanted: list[Member]) -> tuple[list[Call], list[Subject], list[Inverse]]:
    if not wanted:
        return plan.calls, list(plan.subjects.values()), plan.inverses
    paths, classes = {each.path for each in wanted}, [each.function for each in wanted]
    subjects = [each for kind, each in plan.subjects.items() if kind in classes]
    for subject in plan.subjects.values():
        if subject not in subjects and (
            methods := [each for each in subject.methods if each.member.path in paths]
        ):
            subject.methods, subject.comparisons = methods, []
            subjects.append(subject)
    calls = [call for call in plan.calls if call.member.path in paths]
    return calls, subjects, [each for each in plan.inverses if each.read.path in paths]


def _store(folder: Path, seeds: dict[str, bytes], words: str) -> None:
    """What is there already stays."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (seeds | ({"words.dict": words.encode()} if words else {})).items():
        if not (folder / name).exists():
            (folder / name).write_bytes(content)
