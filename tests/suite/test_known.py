"""The suite's known findings, and the list of bugs that is made from them."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fuzzloom.findings.accepted.bugs import accepted_findings
from fuzzloom.findings.folder import Finding
from fuzzloom.harness.tags import tag_for
from fuzzloom.terminal import printable
from tests.suite.planting import ROOT
from tools.bugs import Bug, judged, library_page, read_bugs, read_harm, serious_page
from tools.pages import PAGES

KNOWN = ROOT / "known"


def outcomes(project, known):
    done = project.run("-m", "tests.suite.replay_known", known, cwd=ROOT, env={"PYTHONHASHSEED": "0"})
    assert done.returncode == 0, done.stderr
    return dict(re.findall(r"^replayed: (\S+) (\w+)", done.stdout, re.MULTILINE))


def test_every_known_finding_replays_hangs_included(project):
    names = [f"{meta.parent.parent.name}/{meta.parent.name}" for meta in KNOWN.glob("*/*/meta.json")]
    assert outcomes(project, KNOWN) == dict.fromkeys(names, "fails")


def test_one_that_no_longer_fails_would_be_noticed(project, tmp_path):
    hang = next(
        finding for finding in accepted_findings([KNOWN / "geocode"]).values() if finding.kind == "timeout"
    )
    copy = shutil.copytree(hang.folder, tmp_path / "known" / hang.name)
    (copy / "input").write_bytes(tag_for(hang.meta["pattern"]))
    assert outcomes(project, copy)[hang.name] != "fails"


@pytest.fixture(scope="module")
def bugs():
    return read_bugs(KNOWN)


def test_the_readme_counts_the_distinct_serious_bugs(bugs):
    counts = re.findall(r"(\d+)\s+distinct\s+serious\s+bugs", (ROOT / "README.md").read_text("utf-8"))
    assert set(counts) == {str(len(judged(bugs, "serious")))}


def test_no_bug_is_counted_twice(bugs):
    assert len({bug.heading for bug in bugs}) == len({bug.code for bug in bugs}) == len(bugs)


def test_each_serious_bug_is_ranked_and_was_looked_up(bugs):
    serious = judged(bugs, "serious")
    assert {bug.heading for bug in serious} == read_harm().keys(), "rank it in tools/harm.toml"
    assert [bug.heading for bug in serious if not bug.label("upstream_state")] == []


def test_no_library_has_a_page_left_over():
    assert set(ROOT.glob("docs/bugs/*")) <= PAGES.keys()


def made_up(heading, verdict, code="pass", **labels):
    meta = {"fuzzer": "toy", "signature": "a", "versions": {}, "reason": "why", "verdict": verdict}
    return Bug([Finding(Path(), meta | labels)], heading, code)


def test_serious_bugs_come_by_harm_and_the_others_by_library():
    listed = [made_up(f"lib: {name}", "serious") for name in "abc"] + [made_up("lib: d", "minor")]
    page = "\n".join(serious_page(listed, {"lib: c": "worst", "lib: b": "bad"}, ""))
    rows = [("c", "1", "worst"), ("b", "2", "bad"), ("a", "3", "")]
    assert re.findall(r"\[lib: (.)\]\(#bug-(.)\) \| (\w*) \| Not looked up", page) == rows
    assert re.findall(r'id="bug-(.)"></a>.\. lib: (.)<', page) == [("1", "c"), ("2", "b"), ("3", "a")]
    assert "| 3 | 1 | 0 |" in page
    assert re.findall("### (.*)", "\n".join(library_page(listed, ""))) == ["d"]


def test_the_title_of_a_serious_bug_stays_text_in_its_row_and_its_fold():
    page = "\n".join(serious_page([made_up("lib: a | <b>", "serious", upstream_state="Open.")], {}, ""))
    shown = MarkdownIt().enable("table").render(page)
    assert shown.count("lib: a | &lt;b&gt;<") == 2
    assert "<td>Open.</td>" in shown


@given(st.text("\\`*_[]()<>&|~!#-+=.1a;: \n\x1b", min_size=1).filter(str.strip))
@example("12. <script>[a](javascript:b)</script>")
@example("a #")
def test_what_is_said_of_a_bug_stays_text(text):
    link = "https://example.org/a)[b](c"
    bug = made_up(f"lib: {text}", "minor", "```\n<b>", reason=text, upstream_state=text, upstream=link)
    blocks = MarkdownIt().enable("strikethrough").parse("\n".join(library_page([bug], "")))
    heading, reason, upstream = [block.children for block in blocks if block.type == "inline"][-3:]
    shown = printable(" ".join(text.split()))
    assert [part.content for part in heading] == [shown]
    assert reason[0].content == shown
    assert [part.content for part in upstream] == ["", "Upstream", "", f": {shown}"]
    assert [block.content for block in blocks if block.type == "fence"] == ["```\n<b>\n"]
