"""What a peer can call, and how its findings are stored so that the judge can replay them."""

import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from bench.bugs.peers.arguments import Argument
from bench.hangs import Hang, HangGuard
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import store
from fuzzloom.harness.case import Case
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import Layout
from fuzzloom.harness.tags import tag_for
from fuzzloom.harness.verdict import Verdict

_FLUENT = ("ftllexengine", "fluent")
PACKAGES = {
    **dict.fromkeys(("parser", "serializer", "runtime"), _FLUENT),
    **dict.fromkeys(("currency", "numbers", "plural"), ("ftllexengine",)),
    "babel": ("babel",),
    "ppm": ("PIL", "netpbmfile"),
    "geocode": ("openlocationcode",),
    "http": ("httpcore", "h11"),
}


class Entry(NamedTuple):
    arguments: Sequence[Argument]
    check: Callable[..., object]  # our oracle: takes a Case, then the values
    calls: Sequence[Callable[..., object]]  # the libraries alone: each takes the values
    refusals: tuple[type[Exception], ...] = ()


def _call_alone(entry: Entry, case: Case, *values: Any) -> None:
    for call in entry.calls:
        with case.part("call"), suppress(*entry.refusals):
            call(*values)


def _replay(function: Callable[..., object], case: Case) -> None:
    # Taken, so that an oracle which draws gets the simplest values, as it did while fuzzing.
    function(case, *pickle.loads(case.take(case.remaining)))


class Peer:
    """All the entries of one fuzzer, as the patterns `check0`, `call0`, `check1` and so on."""

    def __init__(self, fuzzer: str) -> None:
        self.entries: Sequence[Entry] = import_module(f"{__package__}.{fuzzer}").ENTRIES
        self.harness = Harness(fuzzer)
        for package in PACKAGES[fuzzer]:
            self.harness.targets.add(package)
        self.functions: dict[str, Callable[..., object]] = {}
        for index, entry in enumerate(self.entries):
            self.functions |= {f"check{index}": entry.check, f"call{index}": partial(_call_alone, entry)}
        for name, function in self.functions.items():
            self.harness.pattern(name=name)(partial(_replay, function))


class Hunt:
    """Goes on past a failure, and stores the first input for each signature, as `--keep-going` does."""

    def __init__(self, peer: Peer, hang_seconds: float) -> None:
        self._peer, self._verdict = peer, Verdict(peer.harness.blame)
        self.layout = Layout(peer.harness.name, Path("harness").absolute())
        known = known_findings(self.layout)
        self._seen, self._guard = set(known), HangGuard(hang_seconds, known.values())

    def run(self, name: str, values: Sequence[Any]) -> None:
        case = Case(b"", name, self._verdict)
        try:
            with self._guard:
                self._peer.functions[name](case, *values)
        except BaseException as error:
            case.absorb(error)
        while self._verdict.failures:
            failure = self._verdict.failures.pop()
            if failure.headline == Hang.__name__:
                if self._guard.was_brief:
                    continue
                failure = replace(failure, kind="timeout")
            if failure.signature not in self._seen and failure.kind != "entropy":
                self._seen.add(failure.signature)
                data = tag_for(name) + pickle.dumps(values)
                occurrence = Occurrence(failure.signature, failure.kind, name, failure.message, data)
                origin = {"fuzzer": self.layout.name, "harness": "peer"}
                store(self.layout.output / "findings", occurrence, origin)
