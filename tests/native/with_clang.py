"""`make native` runs these. They need clang, and ujson 4.0.2 built from its sdist as the manual says."""

import pytest

from fuzzloom.project.extensions import flags_for
from tests.native.building import build_records, by_claim
from tests.project import meta_of

UJSON = """
from fuzz_common import Fuzzer, Json, instrument

with instrument("ujson"):
    import ujson

fuzzer = Fuzzer("ujson")

@fuzzer.pattern(raw=True)
def loads(case):
    with case.allow(ValueError):
        ujson.loads(case.data)

@fuzzer.pattern()
def dumps(case, value: Json):
    with case.allow(OverflowError, UnicodeEncodeError):
        ujson.dumps(value, indent=case.integer_near(0, 100_000))

if __name__ == "__main__":
    fuzzer.main()
"""


@pytest.fixture
def project(project):
    (project.root / "fuzz_toy.py").unlink()
    return project


def test_coverage_of_the_c_code_leads_to_each_bug_which_then_shrinks_and_is_accepted(project):
    build_records(project.root, "clang", flags_for("address"))
    assert project.cli("doctor", "--sanitizer", "address").returncode == 0
    for accepted in range(2):
        assert project.run("fuzz_records.py", "-seed=1", "-runs=200000").returncode == 77
        assert len(project.findings("records")) == accepted + 1
        assert project.cli("minimize", project.output("records")).returncode == 0
        assert project.cli("replay", project.output("records")).returncode == 1
        assert "1 failed" in project.run("-m", "pytest").stdout
        project.cli("accept", project.output("records"), "--reason", "planted")
    assert project.run("-m", "pytest").stdout.count("2 xfailed") == 1
    smallest = {
        kind: (folder / "input").read_bytes().partition(b"\n")[2]
        for kind, folder in by_claim(project).items()
    }
    assert smallest.keys() == {"heap-buffer-overflow", "heap-use-after-free"}
    assert (len(smallest["heap-buffer-overflow"]), smallest["heap-use-after-free"]) == (7, b"DROP")


@pytest.mark.parametrize("sanitizer", ["address", "undefined"])
def test_each_way_to_die_is_named_by_its_own_function(project, sanitizer):
    build_records(project.root, "clang", flags_for(sanitizer) + " -DEVERY_ENDING")
    project.seeds(b"SUM+", b"LINK", b"QUIT", b"DEEP", name="records")
    assert project.run("fuzz_records.py", "-runs=0", "--keep-going").returncode == 77
    found = {kind: meta_of(folder) for kind, folder in by_claim(project).items()}
    places = {"SEGV": "follow < parse", "ABRT": "give_up < parse", "stack-overflow": "descend"}
    places |= {"signed integer overflow": "records.c:add_up"} if sanitizer == "undefined" else {}
    assert {kind: meta["identity"]["cause"].partition(": ")[0] for kind, meta in found.items()} == places
    assert all(meta["verified"] for meta in found.values())


def test_a_campaign_fuzzes_c_code_that_its_package_would_do_without(project):
    build_records(project.root, "clang", flags_for("address"))
    (project.root / "fuzz_records.py").unlink()
    project.library("try:\n from records import parse as work\nexcept ImportError:\n work = len")
    project.write("fuzz_plain.py", "import atheris, toylib\natheris.Setup([], toylib.work)\natheris.Fuzz()")
    project.seeds(b"DROP", name="plain")
    assert project.cli("run", "--time", "60s", "--jobs", "1", "--flag=-runs=5").returncode == 77
    assert "heap-use-after-free" in by_claim(project, "plain")


def test_a_real_extensions_overflow_is_found_with_no_seed(project):
    project.write("fuzz_ujson.py", UJSON)
    assert project.cli("doctor", "--sanitizer", "address").returncode == 0
    assert project.run("fuzz_ujson.py", "-seed=1", "-runs=100000").returncode == 77
    (finding,) = project.findings("ujson")
    assert "buffer-overflow" in meta_of(finding)["message"]
    assert "ultrajsonenc.c" in (finding / "sanitizer.txt").read_text()
    assert project.cli("replay", finding).returncode == 1
