"""With the system's C compiler, which gives no coverage. with_clang.py has the tests that need that."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import Finding, read_finding
from fuzzloom.findings.identity.symptoms import is_same_bug
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.isolation import sanitizer
from fuzzloom.project.extensions import check_library, flags_for
from tests.native.building import build_records, by_claim
from tests.project import meta_of


def test_two_memory_errors_are_two_findings_that_need_no_set_up(project):
    build_records(project.root, "cc", "-g -fsanitize=address")
    project.seeds(b"N:12345", b"DROP", name="records")
    done = project.run("fuzz_records.py", "-runs=0", "--keep-going")
    assert (done.returncode, done.stderr.count("Test unit written")) == (77, 2)
    found = by_claim(project)
    assert found.keys() == {"heap-buffer-overflow", "heap-use-after-free"}
    meta = meta_of(found["heap-buffer-overflow"])
    assert meta["identity"]["cause"] == "copy_name < parse: name[i] = text[i];"
    assert (meta["verified"], meta["sanitizer"], meta["sanitized"]) == (
        True,
        "address",
        {"records": ["address"]},
    )
    assert "in drop_entry records.c:18" in (found["heap-use-after-free"] / "sanitizer.txt").read_text()

    project.cli("accept", found["heap-use-after-free"], "--reason", "planted")
    done = project.run("fuzz_records.py", "-runs=0")
    # ClusterFuzz would take the known one, which runs first, for the crash of the run.
    assert (done.returncode, done.stderr.count("Test unit written")) == (77, 1)
    assert "ERROR: AddressSanitizer: heap-use-after-free" not in done.stderr

    build_records(project.root, "cc", "-g")
    done = project.cli("replay", found["heap-use-after-free"])
    assert (done.returncode, "no longer built with -fsanitize=address" in done.stdout + done.stderr) == (
        2,
        True,
    )


def test_weights_mutators_and_operands_work_under_a_sanitizer(project):
    project.library("def work(data):\n    if data[3:] == b'magic'.hex().encode(): raise EOFError")
    project.harness("""
        @fuzzer.pattern(weight=3, raw=True)
        def heavy(case): toylib.work(case.data)
        @fuzzer.pattern(weight=1)
        def light(case): case.count("mutated", case.data == b"by the harness")
        @fuzzer.mutator("light")
        def mine(payload, rng): return b"by the harness"
    """)
    done = project.fuzz("--sanitizer", "undefined", "-runs=4000", "--keep-going")
    assert "Using preloaded libfuzzer" in done.stderr
    report = project.report()
    assert report["patterns"]["heavy"]["share"] == pytest.approx(0.75, abs=0.05)
    assert report["counters"]["mutated"] > 0
    (finding,) = project.findings()
    assert (meta_of(finding)["identity"]["claim"], meta_of(finding)["sanitizer"]) == ("EOFError", "undefined")


def test_settings_keep_the_users_own_and_do_not_grow(monkeypatch):
    given = {"LD_PRELOAD": "/mine.so /old/ubsan_with_fuzzer.so", "ASAN_OPTIONS": "redzone=64"}
    monkeypatch.setattr(os, "environ", given)
    given |= (settings := sanitizer.settings_for("address"))
    assert settings["LD_PRELOAD"] == "asan_with_fuzzer.so:/mine.so"
    assert ":redzone=64:" in settings["ASAN_OPTIONS"]
    assert sanitizer.settings_for("undefined") == settings
    given[sanitizer.VARIABLE] = "memory"
    with pytest.raises(FuzzloomError, match="must be address or undefined"):
        sanitizer.wanted()


@pytest.mark.parametrize("stored", [{"sanitizer": "/tmp/evil.so"}, {"sanitized": {"x": [["address"]]}}])
def test_a_strangers_finding_cannot_choose_what_is_loaded(tmp_path, stored):
    meta = dict.fromkeys(["fuzzer", "pattern", "signature", "message", "harness"], "x")
    (tmp_path / "meta.json").write_text(json.dumps(meta | {"format": 2, "kind": "crash"} | stored))
    with pytest.raises(FuzzloomError, match="sanitize"):
        read_finding(tmp_path)


OVERFLOW = "AddressSanitizer: heap-buffer-overflow"


@pytest.mark.parametrize(
    ("claim", "cause", "today", "same"),
    [
        (OVERFLOW, "copy < parse: a[i] = 0;", "copy < parse", True),  # the source is not at hand
        (OVERFLOW, "copy < parse: a[i] = 0;", "fill < parse: a[i] = 0;", True),
        (OVERFLOW, "copy < parse: a[i] = 0;", "copy < parse: b[i] = 0;", False),
        (OVERFLOW, "copy < parse", "fill < parse", False),
        (OVERFLOW, "x.so+0x10 < x.so+0x20", "x.so+0x18 < x.so+0x28", True),
        ("AddressSanitizer: SEGV", "copy < parse", "copy < parse", False),
        ("the process exited", "", "copy < parse", True),  # as stored under an LD_PRELOAD of the user's
        ("Segmentation fault", "lib.py:load `parse(data)`", "copy < parse", False),
    ],
)
def test_which_stored_crash_a_report_stands_for(claim, cause, today, same):
    meta = {
        "kind": "crash",
        "signature": "old",
        "message": claim,
        "identity": {"claim": claim, "cause": cause},
    }
    occurrence = Occurrence("new", "crash", "p", "", b"", {"stack.txt": b"lib.py:load"})
    assert is_same_bug(Finding(Path(), meta), replace(occurrence, claim=OVERFLOW, cause=today)) == same


@pytest.mark.parametrize(
    ("content", "asked", "problem"),
    [
        (b"plain", "", ""),
        (b"plain", "address", "without clang's coverage and the address sanitizer"),
        (b"__asan_init .debug_line\0", "", "without clang's coverage"),
        (b"__sanitizer_cov_ __asan_init .debug_line\0", "undefined", "without the undefined sanitizer"),
        (b"__sanitizer_cov_ __asan_init", "address", "no debug information"),
        (b"__sanitizer_cov_ __asan_init .debug_line\0", "address", ""),
    ],
)
def test_doctor_names_what_a_library_lacks(tmp_path, content, asked, problem):
    (tmp_path / "x.so").write_bytes(content)
    check = check_library(tmp_path / "x.so", asked)
    assert (bool(check.remedy), problem in check.found) == (bool(problem), True)


def test_the_manual_gives_the_flags_that_doctor_does():
    assert flags_for("address") in (Path(__file__).parents[2] / "docs/c-extensions.md").read_text()
