"""Write a harness for a package, in the current folder."""

from argparse import ArgumentParser, Namespace

from fuzzloom.scaffold.writer import write_harness


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="the fuzzer's name; the file is fuzz_NAME.py")
    add("--target", required=True, metavar="PACKAGE", help="the package to fuzz, as you import it")
    add("--function", help="its function that takes the input (default: loads, parse, decode or the like)")


def execute(args: Namespace) -> int:
    file, reader = write_harness(args.name, args.target, args.function)
    if reader:
        print(f"Wrote {file}, which calls {args.target}.{reader}.")
    else:
        print(
            f"Wrote {file}. {args.target} has no function that is plainly safe to feed text: add your call."
        )
    print(f"Put a few valid inputs in seeds/{args.name}/, then:\n  python {file} -max_total_time=60")
    return 0
