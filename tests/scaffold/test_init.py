import json


def test_init_writes_a_harness_that_finds_a_bug_at_once(project):
    project.write(
        "codec.py", "def loads(text): return text\ndef dumps(value): return value.replace('&', '&&')"
    )
    assert project.cli("init", "codec", "--target", "codec").returncode == 0
    assert project.run("fuzz_codec.py", "-runs=50000", "-seed=1").returncode == 77
    assert "there already" in project.cli("init", "codec", "--target", "codec").stderr
    assert "cannot import nothing" in project.cli("init", "other", "--target", "nothing").stderr
    project.write("vendored/pyproject.toml", "")
    project.write(
        "vendored/fuzz_theirs.py", (project.root / "fuzz_toy.py").read_text().replace("'toy'", "'theirs'")
    )
    listed = json.loads(project.cli("list", "--json").stdout)
    assert listed == {"codec": {"reads_any_input": 1}, "toy": {"echo": 3, "digit": 1}}


def test_init_calls_nothing_that_would_run_its_input(project):
    project.cli("init", "risky", "--target", "pickle")
    assert "pickle.loads" not in (project.root / "fuzz_risky.py").read_text()
