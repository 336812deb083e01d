import sys

from tests.project import meta_of

LIMITS = "-timeout=1", "-rss_limit_mb=120"


def test_it_survives_every_kind_and_keeps_one_folder_for_each_cause(project):
    project.seeds(
        *(word + tail for word in (b"raise", b"hang", b"segv", b"grow", b"wrong") for tail in (b"", b" 2"))
    )
    done = project.fuzz("--keep-going", "-runs=100", "-max_len=4", *LIMITS)
    assert done.returncode == 77
    done = project.fuzz("--keep-going", *LIMITS, *sorted(project.root.glob("seeds/toy/*")))
    report = project.report()
    assert (done.returncode, report["iterations"]) == (77, 10)
    assert sorted((f["kind"], f["count"]) for f in report["findings"]) == [
        ("crash", 2),
        ("exception", 2),
        ("invariant", 2),
        ("memory", 2),
        ("timeout", 2),
    ]
    assert report["cut_short"] >= 1
    by_kind = {meta_of(folder)["kind"]: folder for folder in project.findings()}
    assert len(project.findings()) == 5
    assert (by_kind["exception"] / "input").read_bytes().endswith(b"raise")
    assert meta_of(by_kind["timeout"])["message"] == "hang (toylib.py:spin `while True: step()`)"


def test_a_restart_keeps_to_the_budget(project):
    project.harness("""
        @fuzzer.pattern()
        def sometimes(case):
            toylib.work(b"segv" if case.integer(0, 255) == 200 else b"")
    """)
    project.fuzz("--keep-going", "-runs=3000")
    report = project.report()
    assert report["iterations"] == 3000
    assert report["findings"][0]["count"] >= report["restarts"] >= 2
    assert len(list(project.output().glob("crash-*"))) == 1


def test_a_fuzzed_cause_cannot_fill_the_disk(project):
    project.harness("""
        @fuzzer.pattern()
        def careless(case):
            toylib.work(b"")
            case.check(False, "never", case.data)
    """)
    project.fuzz("--keep-going", "-runs=1000")
    assert len(project.findings()) == 100
    assert "over 100 causes" in project.report()["warnings"][0]


def test_a_known_finding_stops_nothing_and_hides_nothing(project):
    project.seeds(b"raise", b"segv")
    project.fuzz("--keep-going", "-runs=0")
    assert project.cli("accept", project.output() / "findings", "--reason", "see the manual").returncode == 0
    assert "my project" not in "".join(file.read_text() for file in project.root.glob("known/toy/*/*"))
    assert project.fuzz("-runs=0").returncode == 0
    assert [finding["known"] for finding in project.report()["findings"]] == [True, True]
    assert len(list(project.output().glob("crash-*"))) == 1  # the first run's artifact is the user's by now

    project.seeds(b"raise", b"segv", b"this is wrong")
    assert project.fuzz("-runs=0").returncode == 77
    assert [f["kind"] for f in project.report()["findings"] if not f["known"]] == ["invariant"]


def test_a_known_bug_in_one_part_does_not_stop_the_next(project):
    project.harness("""
        @fuzzer.pattern(raw=True)
        def both(case):
            for name in "first", "second":
                with case.part(name):
                    toylib.work(case.data)
    """)
    project.seeds(b"raise")
    for name in "first", "second":
        assert project.fuzz("-runs=0").returncode == 77
        (new,) = [finding for finding in project.report()["findings"] if not finding["known"]]
        assert new["message"].startswith(name)
        project.cli("accept", new["path"], "--reason", "as documented")


def test_sampling_a_slow_run_near_the_end_of_the_stack_does_not_disturb_it(project):
    project.library("""
        import time

        def room():
            try:
                return room() + 1
            except RecursionError:
                return 0

        def descend(levels):
            return descend(levels - 1) if levels else time.sleep(0.15)
    """)
    # Room for a signal handler's own frame and no more. Python 3.11 counts the call of sleep too.
    spare = 1 + (sys.version_info < (3, 12))
    project.harness(f"@fuzzer.pattern()\ndef deep(case): toylib.descend(toylib.room() - {spare})")
    assert project.fuzz("-runs=3").returncode == 0
