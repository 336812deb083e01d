"""Run a peer until it is killed: `python -m bench.bugs.peers ENGINE FUZZER SEED HANG_SECONDS`."""

import codecs
import sys
from pathlib import Path
from typing import Any

from bench.bugs.peers.entries import PACKAGES, Hunt, Peer


def with_atheris(fuzzer: str, job: str, seed: int, hang_seconds: float) -> None:
    """The first byte picks the entry. It has the fuzzer's seeds and dictionary."""
    import atheris

    with atheris.instrument_imports(include=PACKAGES[fuzzer]):
        peer = Peer(fuzzer)
    hunt, corpus = Hunt(peer, hang_seconds), Path("corpus")
    corpus.mkdir()
    for index, entry in enumerate(peer.entries):
        *options, last = entry.arguments
        # The provider takes numbers from the end, so a seed is padded to arrive whole.
        probe = atheris.FuzzedDataProvider(bytes(64))
        for option in options:
            option.consume(probe)
        for number, file in enumerate(last.seeds):
            padding = bytes(64 - probe.remaining_bytes())
            (corpus / f"{index}-{number}").write_bytes(bytes([index]) + file.read_bytes() + padding)

    def test_one(data: bytes) -> None:
        index, provider = sum(data[:1]) % len(peer.entries), atheris.FuzzedDataProvider(data[1:])
        hunt.run(f"{job}{index}", [argument.consume(provider) for argument in peer.entries[index].arguments])

    flags = [
        f"-seed={seed}",
        "-rss_limit_mb=4096",
        *(f"-dict={file}" for file in hunt.layout.dictionaries[:1]),
    ]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], test_one)
    atheris.Fuzz()


def with_hypothesis(fuzzer: str, seed: int, hang_seconds: float) -> None:
    import hypothesis
    from hypothesis import strategies as st

    peer = Peer(fuzzer)
    hunt = Hunt(peer, hang_seconds)
    lines = [line for file in hunt.layout.dictionaries for line in file.read_bytes().splitlines()]
    quoted = [line.partition(b'"')[2][:-1] for line in lines if line.endswith(b'"') and line[:1] != b"#"]
    words = [codecs.decode(word, "unicode_escape").encode("latin-1") for word in quoted]
    calls = [
        st.tuples(st.just(index), *(argument.strategy(st, words) for argument in entry.arguments))
        for index, entry in enumerate(peer.entries)
    ]

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=10**9, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(st.one_of(calls))
    def test(call: tuple[Any, ...]) -> None:
        hunt.run(f"check{call[0]}", call[1:])

    test()


if __name__ == "__main__":
    engine, fuzzer, seed, hang_seconds = sys.argv[1:]
    if engine == "hypothesis":
        with_hypothesis(fuzzer, int(seed), float(hang_seconds))
    else:
        with_atheris(fuzzer, "check" if engine == "atheris" else "call", int(seed), float(hang_seconds))
