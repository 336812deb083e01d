"""Make inputs from a .fan grammar, and see how many of them a decoder accepts."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.cli.arguments import duration, positive
from fuzzloom.grammar import Grammar
from fuzzloom.grammar.decoders import Decoder
from fuzzloom.grammar.export import Batch, export
from fuzzloom.grammar.limits import SECONDS
from fuzzloom.grammar.syntax.spec import START
from fuzzloom.terminal import say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("spec", type=Path, metavar="SPEC", help="a .fan file")
    add("-n", "--count", type=positive, default=100, metavar="N", help="how many (default: %(default)s)")
    add("--seed", type=int, default=0, metavar="S", help="the same seed gives the same inputs (default: 0)")
    add("--start", default=START, metavar="SYMBOL", help="the rule of a whole input (default: %(default)s)")
    add("-o", "--output", type=Path, metavar="DIR", help="a folder for one file an input (default: stdout)")
    add("--suffix", default="", metavar=".EXT", help="the end of each file's name")
    add("--check", action="append", default=[], metavar="'CMD {}'", help="a decoder that exits 0 to accept")
    add("--timeout", type=duration, default="10s", help="for one run of a decoder (default: %(default)s)")
    add(
        "--give-up",
        type=duration,
        default=SECONDS,
        metavar="TIME",
        help="CPU time for loading, and for one input (default: 4s)",
    )
    add(
        "--bits",
        action="store_true",
        help="write each bit as 0 or 1, so that an input need not be whole bytes",
    )
    add("--allow-python", action="store_true", help="let the spec run any code and include any file")


def execute(args: Namespace) -> int:
    decoders = [Decoder(command, args.timeout) for command in args.check]
    grammar = Grammar.load(
        args.spec, start=args.start, allow_python=args.allow_python, seconds=args.give_up, bits=args.bits
    )
    batch = Batch(grammar)
    try:
        export(batch, args.count, args.seed, args.output, args.suffix, decoders)
    finally:
        if batch.count:
            say("\n".join([batch.summary(), *(decoder.summary() for decoder in decoders)]))
    return 0
