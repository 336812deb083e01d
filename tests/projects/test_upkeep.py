import hashlib

from tests.project import FIXED_LIBRARY


def test_corpus_prunes_keeps_coverage_and_spares_a_users_files(project):
    for data in b"a", b"b", b"c", b"refuse", b"prime":
        project.write(f".fuzz_atheris_corpus/toy/corpus/{hashlib.sha1(data).hexdigest()}", data)
    project.write("corpus/toy/mine.txt", b"redundant, but named by a person")
    project.write(".fuzz_atheris_corpus/toy/report.json", b"last night's")
    before = project.cli("coverage").stdout
    assert project.cli("corpus", "--update").returncode == 0
    assert len(list(project.output().glob("corpus/*"))) == 3
    assert (project.root / "corpus/toy/mine.txt").exists()
    assert (project.output() / "report.json").read_bytes() == b"last night's"
    after = project.cli("coverage", "--committed").stdout
    assert before.splitlines()[-1] == after.splitlines()[-1]


def test_coverage_counts_lines_and_branches_past_a_crash(project):
    project.library("""
        import os
        Refusal = KeyError
        def work(data):
            if data == b"x":
                os.abort()
            return data
    """)
    project.seeds(b"a", b"x", b"b")
    assert project.cli("coverage").stdout.splitlines()[-1].split() == ["83.3%", "50.0%", "toylib.py"]
    assert (project.output().parent / "coverage/toy/index.html").exists()


def test_coverage_counts_what_an_installed_package_runs_at_import(project):
    project.write(
        "fuzz_installed.py",
        """
        from fuzz_common import Fuzzer, instrument
        with instrument("iniconfig"):
            import iniconfig
        fuzzer = Fuzzer("installed")
        @fuzzer.pattern()
        def only(case): pass
        """,
    )
    rows = [line.split() for line in project.cli("coverage", "fuzz_installed.py").stdout.splitlines()]
    assert next(float(row[0][:-1]) for row in rows if row[-1] == "iniconfig/__init__.py") > 0


def test_the_pytest_plugin(project):
    project.seeds(b"fine", b"raise", b"wrong")
    project.fuzz("-runs=0", "--keep-going")
    project.cli("accept", project.findings()[0], "--reason", "as the manual says")
    how = {"env": project.without_atheris()}
    assert "2 failed, 2 passed, 1 xfailed" in project.run("-m", "pytest", **how).stdout
    project.library(FIXED_LIBRARY)
    shown = project.run("-m", "pytest", **how).stdout
    assert "4 passed, 1 xpassed" in shown
    assert "is fixed: remove its folder" in shown


def test_doctor_says_how_to_fix(project):
    assert project.cli("doctor").returncode == 0
    project.harness("import absent_library")
    done = project.cli("doctor", env=project.without_atheris() | {"FUZZLOOM_DIR": "toylib.py/out"})
    assert (done.returncode, done.stdout.count("to fix it:")) == (2, 3)
