"""What the page, JUnit and the summary say of an output folder."""

import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fuzzloom.project.outputs import read_results
from fuzzloom.reports.forms.markdown import render_markdown
from fuzzloom.reports.forms.results import Evidence, FuzzerResult, ListedFinding
from tests.reports.folders import finding, night, report_of, save, three_nights, write_forms


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    return three_nights(tmp_path_factory.mktemp("forms"))


def states(*roots):
    (result,) = read_results(roots)
    return {signature: each.state for signature, each in result.findings.items()}


def test_fuzzed_text_stays_text(forms):
    failure = ElementTree.parse(forms / "junit.xml").find(".//failure")
    markdown = (forms / "summary.md").read_text()
    for text in failure.get("message"), failure.text, markdown:
        assert "<script>" in text
        assert text.replace("\n", "").isprintable()
    assert "<" not in "".join(markdown.split("````")[::2])


def test_the_forms_agree(forms):
    suite = ElementTree.parse(forms / "junit.xml").find("testsuite[@name='toy']")
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["17", "13", "2"]
    markdown = (forms / "summary.md").read_text()
    assert markdown.startswith("# fuzzloom: 13 new findings, 1 still open, 1 fuzzer with errors\n")
    assert "| toy | finding | 100 | 1,000 | 35.0% | 12 | 1 | 2 | 1 |" in markdown
    assert "old, open since 2030-01-01" in markdown


@pytest.mark.skipif("JUNIT_SCHEMA" not in os.environ, reason="`make test-junit` fetches the schema")
def test_junit_is_valid_against_its_schema(forms):
    from lxml import etree

    schema, junit = etree.XMLSchema(file=os.environ["JUNIT_SCHEMA"]), etree.parse(forms / "junit.xml")
    schema.assertValid(junit)
    junit.getroot().set("skipped", "0")
    assert not schema.validate(junit)


def test_the_summary_stays_under_a_mebibyte():
    wide, results = "\N{PILE OF POO}" * 300, []
    for number in range(300):
        evidence = [Evidence("values", [wide] * 100)]
        listed = ListedFinding(wide, "a", "new", message=wide * 9, evidence=evidence, commands=["replay it"])
        report = report_of(1, errors=[f"{n}{wide}" for n in range(60)])
        results.append(FuzzerResult(f"{number}{wide}", [report], {"a": listed}))
    markdown = render_markdown(results)
    assert len(markdown.encode()) < 1 << 20
    assert (markdown.count("The HTML page has"), "replay it" in markdown) == (3, True)


def test_a_finding_is_new_then_open_then_fixed_and_comes_back(tmp_path):
    toy = tmp_path / "toy"
    entry = finding(toy / "findings", "bug", 1)
    for day, state in (1, "new"), (2, "open"):
        save(toy, report_of(day, findings=[entry]))
        assert states(toy) == {"bug": state}
    shutil.rmtree(entry.path)
    save(toy, report_of(3, fixed=["bug"], fixed_findings=[entry]))
    save(toy, report_of(4))
    listed = read_results([toy])[0].findings["bug"]
    assert (listed.state, listed.message, listed.fix.time) == ("fixed", entry.message, night(3))
    save(toy, report_of(5, findings=[finding(toy / "findings", "bug", 5)]))
    assert states(toy) == {"bug": "new"}
    assert "came back" in (write_forms(toy, to=tmp_path) / "report.html").read_text()


@pytest.mark.parametrize("order", [1, -1])
def test_shards_agree_on_the_first_sighting_and_share_their_past(tmp_path, order):
    one, two = tmp_path / "1/toy", tmp_path / "2/toy"
    save(one, report_of(1))
    shutil.copytree(one, two)
    save(one, report_of(2, findings=[finding(one / "findings", "bug", 1, text="a long input")]))
    save(two, report_of(3, findings=[finding(two / "findings", "bug", 3, text="short")]))
    (result,) = read_results([one, two][::order])
    bug = result.findings["bug"]
    assert (bug.state, bug.first_seen.commit, bug.size, bug.count) == ("open", "commit1", 5, 2)
    assert [run.started for run in result.history.runs] == [night(1), night(2), night(3)]


def test_a_folder_of_0_1_0_opens_with_no_history(tmp_path):
    old = shutil.copytree(Path(__file__).parents[1] / "findings/format_1/output/toy", tmp_path / "toy")
    (result,) = read_results([old])
    assert (result.history.runs, result.errors, bool(result.findings)) == ([], [], True)
    assert "Not known" in (write_forms(old, to=tmp_path) / "report.html").read_text()
    save(old, report_of(1))
    assert set(states(old).values()) == {"open"}
    assert "since before 2030-01-01" in (write_forms(old, to=tmp_path) / "report.html").read_text()


def test_a_damaged_file_is_named_and_hides_nothing_else(tmp_path, capsys):
    toy = tmp_path / "toy"
    finding(toy / "findings", "bug", 1)
    for name in "report.json", "history.json":
        (toy / name).write_text("{")
    page = (write_forms(toy, to=tmp_path) / "report.html").read_text()
    said = capsys.readouterr().err
    assert ("report.json is damaged" in said, "history.json is damaged" in said) == (True, True)
    assert "1 new finding, 1 fuzzer with errors" in page
