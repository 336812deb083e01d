"""Whether a finding is the bug: it replays on the broken copy, and on no fixed one."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from bench.bugs.manifest import Copies
from bench.bugs.peers.entries import Peer
from bench.measure import SUITE, environment
from fuzzloom.adapters.loading import load_harness
from fuzzloom.findings.checking.triage import candidates_of, reproduce
from fuzzloom.findings.execution.executor import Reproducer
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.folder import Finding, read_finding
from fuzzloom.findings.store import Candidate
from fuzzloom.isolation.limits import Limits

HANG_SECONDS = 5


class Replayer:
    """A process that has imported one copy of the library, and forks for each question."""

    def __init__(self, fuzzer: str, of_peers: bool, copy: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, fuzzer, "peers" if of_peers else "suite"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(copy) | {"PYTHONHASHSEED": "0"},
        )

    def shows(self, finding: Finding, candidates: Sequence[Candidate]) -> Candidate | None:
        assert self._process.stdin and self._process.stdout
        pickle.dump((finding, candidates), self._process.stdin)
        self._process.stdin.flush()
        answer: Candidate | None = pickle.load(self._process.stdout)
        return answer

    def close(self) -> None:
        self._process.communicate()


class Judge:
    def __init__(self, fuzzer: str, of_peers: bool, copies: Copies) -> None:
        self._fuzzer, self._of_peers, self._copies = fuzzer, of_peers, copies
        self._replayers: dict[Path, Replayer] = {}

    def is_the_bug(self, folder: Path) -> bool:
        finding = read_finding(folder)

        def shows(copy: Path, *candidates: Candidate) -> Candidate | None:
            if copy not in self._replayers:
                self._replayers[copy] = Replayer(self._fuzzer, self._of_peers, copy)
            return self._replayers[copy].shows(finding, candidates)

        # Asked first, because most findings are other bugs.
        if shows(self._copies.fixed[0], Candidate(finding.input, finding.history)):
            return False
        witness = shows(self._copies.broken, *candidates_of(finding))
        return witness is not None and not any(shows(copy, witness) for copy in self._copies.fixed)

    def close(self) -> None:
        for replayer in self._replayers.values():
            replayer.close()


def serve(fuzzer: str, side: str) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    harness = Peer(fuzzer).harness if side == "peers" else load_harness(SUITE / f"fuzz_{fuzzer}.py")
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        finding, candidates = pickle.load(sys.stdin.buffer)
        seen = reproduce(Reproducer(HarnessExecutor(harness), finding, Limits(HANG_SECONDS)), candidates)
        pickle.dump(seen and Candidate(seen.input, seen.history), answers)
        answers.flush()


if __name__ == "__main__":
    serve(*sys.argv[1:])
