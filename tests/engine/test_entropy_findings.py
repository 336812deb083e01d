import pytest

from tests.project import meta_of

OBSERVING = """
@fuzzer.pattern()
def watched(case):
    number = case.integer(0, 4095)
    case.observe(number, toylib.work(number), lossless={lossless})
"""
FAULTY = {
    "nondeterminism": "import os\ndef work(number): return number, os.urandom(1)[0] % 2",
    "information loss": "def work(number): return number // 2",
    "collapse": """
stuck = False
def work(number):
    global stuck
    stuck = stuck or number % 256 == 201
    return 0 if stuck else number + 1
""",
}


@pytest.mark.parametrize("fault", FAULTY)
def test_a_fault_is_found_with_its_witness_and_replays_until_it_is_fixed(project, fault):
    project.library(FAULTY[fault])
    project.harness(OBSERVING.format(lossless=fault == "information loss"))
    assert project.fuzz("-runs=3000", "--keep-going").returncode == 77
    (folder,) = [folder for folder in project.findings() if meta_of(folder)["message"].startswith(fault)]
    assert (meta_of(folder)["kind"], meta_of(folder)["verified"]) == ("entropy", True)
    assert len(list(folder.glob("history/*"))) < 30
    assert project.cli("replay", folder).returncode == 1
    project.library("def work(number): return number")
    assert project.cli("replay", folder).returncode == 0


@pytest.mark.parametrize("result", ["number", "number % 2", "7", "number == 77", "{number % 3, -1}"])
def test_a_healthy_target_raises_none(project, result):
    project.library(f"def work(number): return {result}")
    project.harness(OBSERVING.format(lossless=result == "number"))
    assert project.fuzz("-runs=20000").returncode == 0
    curve = project.report()["entropy"]["watched"]
    assert 10 < len(curve) <= 129
    assert curve[-1]["output"] <= curve[-1]["input"]


def test_a_rare_result_earns_a_place_in_the_corpus(project):
    project.library("def work(number): return number % 20")
    project.harness(OBSERVING.format(lossless=False))
    earned = []
    for option in "--no-rare-results", "--rare-results":
        project.fuzz("-runs=3000", option)
        earned.append(project.report()["patterns"]["watched"]["corpus_earned"])
    assert earned[0] < 3 < 10 < earned[1] <= 20
