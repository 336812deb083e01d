"""Replay findings without Atheris. The same as `fuzzloom replay PATH...`."""

import sys

from fuzzloom.cli import main

if __name__ == "__main__":
    sys.exit(main(["replay", *sys.argv[1:]]))
