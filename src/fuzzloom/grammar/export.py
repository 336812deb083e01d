"""Writing a batch to a folder or to stdout, and showing it to decoders."""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import track

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable
from fuzzloom.grammar.decoders import Decoder
from fuzzloom.grammar.errors import Place
from fuzzloom.grammar.grammar import Grammar
from fuzzloom.terminal import printable

_MAX_LISTED = 5


@dataclass
class Batch:
    grammar: Grammar
    count: int = 0
    seconds: float = 0  # of CPU time spent on generating
    digests: set[bytes] = field(default_factory=set)
    covered: set[Place] = field(default_factory=set)

    def outputs(self, count: int, seed: int) -> Iterator[bytes]:
        samples = self.grammar.traced_samples(seed)
        start = time.thread_time()
        for output, alternatives in islice(samples, count):
            self.seconds += time.thread_time() - start
            self.count += 1
            self.digests.add(blake2b(output, digest_size=8).digest())
            self.covered |= alternatives
            yield output
            start = time.thread_time()

    def summary(self) -> str:
        missed = sorted(self.grammar.alternatives - self.covered)
        lines = [
            f"{self.count:,} inputs, {self.count / max(self.seconds, 1e-6):,.0f} per CPU second, "
            f"{len(self.digests):,} distinct; "
            f"{len(self.covered):,} of {len(self.grammar.alternatives):,} alternatives covered",
            *(f"  not covered: {place}" for place in missed[:_MAX_LISTED]),
        ]
        return "\n".join(lines + [f"  and {len(missed) - _MAX_LISTED:,} more"] * (len(missed) > _MAX_LISTED))


def export(
    batch: Batch, count: int, seed: int, folder: Path | None, suffix: str, decoders: Sequence[Decoder]
) -> None:
    """Without a folder or a decoder, the outputs go to stdout, one a line."""
    if "/" in suffix:
        raise FuzzloomError(f"the suffix {suffix!r} cannot end a file's name")
    outputs = batch.outputs(count, seed)
    if folder is None and not decoders:
        for output in outputs:
            shown = (
                printable(output.decode(errors="backslashreplace")).encode()
                if sys.stdout.isatty()
                else output
            )
            sys.stdout.buffer.write(shown + b"\n")
        sys.stdout.flush()
        return
    if folder:
        ensure_writable(folder)
    console = Console(stderr=True)
    shown_outputs = track(
        outputs, "generating", count, console=console, transient=True, disable=not console.is_terminal
    )
    with TemporaryDirectory(prefix="fuzzloom-") as scratch:
        for number, output in enumerate(shown_outputs):
            if folder:
                _keep(folder / f"{seed}-{number:06}{suffix}", output)
            for decoder in decoders:
                # A copy, since a decoder may change or remove its file.
                (copy := Path(scratch, f"input{suffix}")).write_bytes(output)
                decoder.check(copy)


def _keep(file: Path, output: bytes) -> None:
    """Creates the file exclusively, so that it never replaces a broken link or another process's file."""
    try:
        new = file.open("xb")
    except FileExistsError:
        if not (file.is_file() and file.stat().st_size == len(output) and file.read_bytes() == output):
            raise FuzzloomError(
                f"{file} exists and holds something else; choose another folder or seed"
            ) from None
        return
    try:
        with new:
            new.write(output)
    except BaseException:
        file.unlink()  # half an output would stop the next run
        raise
