"""The flags and the environment, checked and turned into what a run needs."""

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from pathlib import Path
from random import Random, SystemRandom
from typing import TypeVar

from fuzzloom.blackbox.inputs.mutators import Mutators
from fuzzloom.blackbox.inputs.seeds import input_files, locate, read_input, usual_suffix
from fuzzloom.blackbox.names import look_up
from fuzzloom.blackbox.output.journal import CORPUS, OWN_FILES
from fuzzloom.blackbox.plugins import generate
from fuzzloom.blackbox.target import Target, resolve
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import Layout
from fuzzloom.isolation.limits import Limits

Number = TypeVar("Number", int, float)

ITERATIONS = 50
COMMAND_SECONDS, FUNCTION_SECONDS = 50, 2
MAX_JOBS = 256  # select() watches two pipes for each
OBSERVERS = {"entropy_observer": False, "entropy_sliding_window_observer": True}  # whether it slides
ORACLES = {"entropy_oracle": True, "none": False}
_LEAST_ROOM = 4096


@dataclass(frozen=True)
class Settings:
    target: Target
    layout: Layout
    seed_files: list[Path]
    seeds: list[bytes]
    output: Path
    crashes: Path
    mutators: Mutators
    iterations: float
    seconds: float
    jobs: int
    random_seed: int
    window: int
    epsilon: float
    sliding: bool
    oracle: bool


def settings_of(args: Namespace) -> Settings:
    name, argv = resolve(args.executor, args.executor_args, args.command)
    if args.jobs > MAX_JOBS:
        raise FuzzloomError(f"--jobs is at most {MAX_JOBS}, not {args.jobs}")
    # There is no harness, so the project is the one around the current folder.
    layout = Layout(Target(name, argv).fuzzer, Path.cwd() / name)
    output = args.output or layout.output
    crashes = args.crashes or output / "findings"
    ours = [crashes, *(output / file for file in (CORPUS, *OWN_FILES))]
    files = [file for path in args.input for file in input_files(locate(path), ours)]
    random_seed = SystemRandom().getrandbits(32) if args.seed is None else args.seed
    seeds = [*map(read_input, files), *generate(args.generators, args.seedsno, Random(random_seed))]
    if not seeds and not args.replay:
        where = f"there is no seed in {', '.join(map(str, args.input))}" if args.input else "there is no seed"
        raise FuzzloomError(f"{where}: give -i a folder with at least one input, or name --generators")
    seconds = args.timeout or (COMMAND_SECONDS if argv else FUNCTION_SECONDS)
    target = Target(
        name,
        argv,
        usual_suffix(files) if args.suffix is None else args.suffix,
        tuple(code for codes in args.ok_exit for code in codes),
        tuple(args.ignore),
        args.lossless,
        Limits(seconds, args.rss_limit_mb),
    )
    oracle = True in {look_up("oracle", name, ORACLES) for name in args.oracles}
    if args.lossless and not oracle:
        raise FuzzloomError("--lossless needs the entropy_oracle")
    return Settings(
        target=target,
        layout=layout,
        seed_files=files,
        seeds=list(dict.fromkeys(seeds)),
        output=output,
        crashes=crashes,
        mutators=Mutators(args.mutators, max(_LEAST_ROOM, 2 * max(map(len, seeds), default=0))),
        iterations=(inf if args.time else ITERATIONS) if args.iterations is None else args.iterations,
        seconds=args.time or inf,
        jobs=args.jobs if argv else 1,
        random_seed=random_seed,
        window=_from_environment("ENTROPY_WINDOW_SIZE", int, 1024, least=1),
        epsilon=_from_environment("EPSILON_SIZE", float, 0.05, least=0),
        sliding=True in {look_up("observer", name, OBSERVERS) for name in args.observers},
        oracle=oracle,
    )


def _from_environment(name: str, parse: Callable[[str], Number], default: Number, least: int) -> Number:
    text = os.environ.get(name, "").strip()
    try:
        if least <= (value := parse(text) if text else default) < inf:
            return value
    except ValueError:
        pass
    raise FuzzloomError(f"{name} must be a number of {least} or more, such as {default}, not {text!r}")
