"""With a harness that is not executable, and spaces in every path."""

import re

import pytest

from tests.project import meta_of


def test_merge_keeps_what_adds_coverage(project):
    for name, data in {"1": b"a", "2": b"b", "3": b"refuse", "4": b"raise"}.items():
        project.write(f"old corpus/{name}", data)
    (project.root / "new corpus").mkdir()
    assert project.fuzz("-merge=1", "new corpus", "old corpus").returncode == 0
    assert sorted(len(file.read_bytes()) for file in project.root.glob("new corpus/*")) == [1, 6]
    assert len(list(project.root.glob("old corpus/*"))) == 4
    assert [meta_of(folder)["kind"] for folder in project.findings()] == ["exception"]


def test_minimize_crash_keeps_the_tag_and_the_finding(project):
    project.write("big crash", b"#pattern=echo\nraise and then some more")
    project.fuzz("-minimize_crash=1", "-runs=3000", "-exact_artifact_path=small crash", "big crash")
    assert (project.root / "small crash").read_bytes() == b"#pattern=echo\nraise"


def test_jobs_lose_no_count_and_no_finding(project):
    project.seeds(b"raise", b"wrong")
    # A job that reloads the others' inputs runs them all, even past -runs.
    done = project.fuzz("-jobs=3", "-workers=2", "-runs=500", "-reload=0", "--keep-going")
    report = project.report()
    assert (done.returncode, report["status"], report["iterations"]) == (77, "finding", 1500)
    assert [finding["count"] >= 3 for finding in report["findings"]] == [True, True]
    assert all(meta_of(folder)["verified"] for folder in project.findings())


def test_fork_finds_and_stops(project):
    project.library(
        "class Refusal(Exception): pass\ndef work(data): return [data][data == b'a long magic word']"
    )
    done = project.fuzz("-fork=2", "-max_total_time=100")
    assert (done.returncode, project.report()["status"]) == (77, "finding")
    assert project.findings()


def test_a_dictionary_as_windows_saves_it(project):
    project.library("import zlib\ndef work(data): assert zlib.crc32(data[:9]) != zlib.crc32(b'xyzzy\\0foo')")
    project.harness("@fuzzer.pattern(raw=True)\ndef word(case): toylib.work(case.data)")
    project.write("my words.dict", b'\xef\xbb\xbf# words\r\n\r\nword="xyzzy\\x00foo"\r\n')
    assert project.fuzz("-dict=my words.dict", "-runs=5000").returncode == 77


@pytest.mark.parametrize("limit", [4, 30])
def test_max_len_bounds_the_whole_input(project, limit):
    project.harness(f"""
        @fuzzer.pattern()
        def short(case):
            toylib.work(b"")
            case.check(len(case.data) <= {limit if limit < 15 else limit - 15}, "it fits")
    """)
    assert project.fuzz(f"-max_len={limit}", "-runs=3000").returncode == 0
    assert project.report()["iterations"] == 3000


def test_libfuzzers_artifact_reproduces(project):
    project.seeds(b"#pattern=echo\nraise")
    project.fuzz("-runs=0", "-artifact_prefix=./")
    (artifact,) = project.root.glob("crash-*")
    signature = project.report()["findings"][0]["signature"]
    done = project.fuzz("--", artifact, "-runs=100")
    assert (done.returncode, project.report()["findings"][0]["signature"]) == (77, signature)
    assert re.findall(r"line \d+, in (\w+)", done.stdout)[-1] == signature.replace("-", "_")
    assert project.cli("replay", artifact, "--harness", "toy").returncode == 1
