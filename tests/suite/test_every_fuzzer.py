import json

import pytest

from tests.suite.planting import ROOT, fuzzer, known_signatures, random_inputs, stored_inputs

NAMES = [
    path.stem.removeprefix("fuzz_")
    for path in sorted(ROOT.glob("fuzz_atheris/fuzz_*.py"))
    if path.stem != "fuzz_atheris_replay_finding"
]

pytestmark = pytest.mark.parametrize("name", NAMES)


def test_it_has_its_files_name_and_starting_inputs(name):
    assert fuzzer(name).name == name
    assert any(ROOT.glob(f"seeds/{name}/*"))
    assert any(ROOT.glob(f"corpus/{name}/*"))


def test_seeds_and_corpus_give_no_new_finding(name):
    found = {f.signature: f.message for data in stored_inputs(name) for f in fuzzer(name).run(data).failures}
    assert [found[signature] for signature in found.keys() - known_signatures(name)] == []


def test_every_pattern_reaches_a_check(name):
    harness = fuzzer(name)
    # Stored inputs first: in this process nothing would stop a random one that meets a known hang.
    idle = set(harness.patterns)
    for data in stored_inputs(name):
        (first, *others), _ = harness.route(data)
        if first.name in idle and not others and harness.run(data).checks:
            idle.remove(first.name)
    idle = [p for p in idle if not any(harness.run(data).checks for data in random_inputs([p], 200))]
    assert idle == []


def test_known_findings_have_reasons_and_still_fire(name):
    for folder in ROOT.glob(f"known/{name}/*/"):
        meta = json.loads((folder / "meta.json").read_bytes())
        assert meta["reason"].strip()
        if meta["kind"] in {"invariant", "exception"} and not (folder / "history").exists():
            failures = fuzzer(name).run((folder / "input").read_bytes()).failures
            assert meta["signature"] in [failure.signature for failure in failures]
