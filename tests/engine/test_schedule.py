import re

WEIGHTED = """
for name, weight in {"heavy": 70, "middle": 25, "light": 4, "rare": 1}.items():
    @fuzzer.pattern(weight=weight, name=name)
    def pattern(case):
        toylib.classify(case.take(4) if case.pattern == "rare" else b"")
"""
BRANCHY = "def classify(data):\n" + "".join(f"    if {n} in data: data += b'x'\n" for n in range(40))


def test_shares_follow_the_weights_wherever_the_coverage_is(project):
    project.library(BRANCHY)
    project.harness(WEIGHTED)
    project.fuzz("-runs=100000")
    patterns = project.report()["patterns"]
    for pattern in patterns.values():
        assert abs(pattern["runs"] / 1000 - pattern["weight"]) < 1
    assert patterns["rare"]["corpus_earned"] > 10 > patterns["heavy"]["corpus_earned"]


def test_a_restart_from_the_corpus_loses_no_coverage(project):
    project.library(BRANCHY)
    project.harness(WEIGHTED)
    first, again = (re.findall(r"DONE +cov: (\d+)", project.fuzz(f"-runs={n}").stderr) for n in (20000, 0))
    assert int(again[0]) >= int(first[0]) > 40


def test_a_pattern_that_starves_the_others_is_held_back_and_named(project):
    project.harness("""
        import time

        @fuzzer.pattern()
        def slow(case):
            time.sleep(0.03)

        @fuzzer.pattern()
        def quick(case):
            toylib.work(b"")
    """)
    project.fuzz("-runs=5000")
    report = project.report()
    assert report["patterns"]["slow"]["held_back"]
    assert report["patterns"]["slow"]["runs"] < 200
    assert any("slow was held back" in warning for warning in report["warnings"])


def test_refusals_pools_and_counters_are_reported(project):
    project.harness("""
        @fuzzer.pattern()
        def refused(case):
            case.count("tries")
            with case.allow(toylib.Refusal):
                toylib.work(b"refuse")
    """)
    project.seeds(b"a", b"b", b"c")
    project.fuzz("-runs=600", "--seed-corpus-size", "2")
    report = project.report()
    assert report["patterns"]["refused"]["refused_share"] == 1
    assert report["pools"]["added"] - report["pools"]["evicted"] == 2
    assert report["counters"] == {"tries": 600}
    assert "never got past a refusal" in report["warnings"][0]
    assert list(report["latency_ms"]) == ["min", "mean", "median", "p95", "p99", "max"]
    assert len(report["slowest"]) == 10
    assert report["gc_collections"] >= 1


def test_a_harness_can_bring_its_own_mutator(project):
    project.harness("""
        import hashlib

        @fuzzer.mutator("signed")
        def sign(payload, rng):
            return hashlib.md5(payload).digest() + payload

        @fuzzer.pattern(raw=True)
        def signed(case):
            toylib.work(b"")
            case.check(hashlib.md5(case.data[16:]).digest() != case.data[:16], "no input is signed")
    """)
    assert project.fuzz("-runs=100").returncode == 77


def test_an_adaptive_fuzzer_shares_out_time_and_not_runs(project):
    patterns = """
        import time

        @fuzzer.pattern()
        def slow(case):
            time.sleep(0.003)

        @fuzzer.pattern()
        def quick(case):
            toylib.work(b"")
    """
    project.harness(patterns, settings=", adaptive=True")
    project.fuzz("-runs=5000")
    report = project.report()
    assert 4 <= report["patterns"]["slow"]["runs"] < 500
    assert report["warnings"] == []
