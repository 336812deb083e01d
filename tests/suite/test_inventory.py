"""The patterns of FTLLexEngine's own suite keep their names and relative weights."""

import json

import pytest

from tests.suite.planting import fuzzer


def test_names_and_relative_weights_are_kept(shared):
    for name, weights in json.loads((shared / "sources/inventory-weights.json").read_bytes()).items():
        ours = {pattern.name: pattern.weight for pattern in fuzzer(name).patterns.values()}
        # These share the weight of `security` between them.
        parts = {pattern: weight for pattern, weight in weights.items() if pattern.startswith("security_")}
        whole = weights.pop("security", 0)
        weights |= {pattern: whole * weight / sum(parts.values()) for pattern, weight in parts.items()}
        first = next(iter(weights))
        scaled = {pattern: ours.get(pattern, 0) * weights[first] / ours[first] for pattern in weights}
        assert scaled == pytest.approx(weights), name
