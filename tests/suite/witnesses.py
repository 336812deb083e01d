"""Planting a second fault on the input of an accepted finding."""

import json

from tests.suite.planting import ROOT, fuzzer, known_signatures, plant


def shows_beside(monkeypatch, name, cause, function, old, new):
    """Whether the fault turns the accepted finding with this cause into a new one of the same invariant."""
    metas = {meta.parent: json.loads(meta.read_bytes()) for meta in ROOT.glob(f"known/{name}/*/meta.json")}
    folder = next(folder for folder in sorted(metas) if cause in metas[folder]["message"])
    data, known = (folder / "input").read_bytes(), known_signatures(name)
    before = {failure.signature: failure.headline for failure in fuzzer(name).run(data).failures}
    assert before.keys() <= known
    headline = before[metas[folder]["signature"]]
    plant(monkeypatch, function, old, new)
    return any(f.headline == headline and f.signature not in known for f in fuzzer(name).run(data).failures)
