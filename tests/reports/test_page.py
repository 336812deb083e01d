import os
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

HOSTILE = (
    "</pre><script>document.title='owned'</script><img src=x>\x00\x1b[31m\u202e]]>\n```\n# heading\ufffe"
)


@pytest.fixture
def reported(project):
    project.harness(f"""
        @fuzzer.pattern()
        def hostile(case):
            toylib.work(b"")
            text = {HOSTILE!r}
            case.count(text)
            case.observe(case.integer(0, 9), 1, name=text)
            case.check(False, text, text, expected=text, actual=text + "!")
    """)
    project.fuzz("-runs=300", "--keep-going")
    assert project.cli("report").returncode == 0
    return project.output().parent


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.names.add(tag)

    def handle_data(self, data):
        self.text += data


def test_fuzzed_text_stays_text(reported):
    page = Tags((reported / "report.html").read_text())
    assert {"ins", "del", "svg"} <= page.names
    assert not {"script", "img"} & page.names
    assert page.text.index("fuzzloom accept") < page.text.index("Latency")
    failure = ElementTree.parse(reported / "junit.xml").find(".//failure")
    markdown = (reported / "summary.md").read_text()
    for text in page.text, failure.get("message"), markdown:
        assert "<script>" in text
        assert text.replace("\n", "").isprintable()
    before, _, after = markdown.split("````")
    assert "script>" not in before + after


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_runs_nothing(reported, tmp_path):
    quiet = "background-networking", "component-update", "sync", "gpu", "quic"
    flags = [
        "--headless",
        "--no-first-run",
        f"--user-data-dir={tmp_path}/profile",
        *(f"--disable-{x}" for x in quiet),
    ]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = ["chromium", *flags, "--dump-dom", (reported / "report.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<title>fuzzloom: 1 new</title>" in dom
    assert "<img" not in dom.replace('aria-label="', "\0").partition("\0")[0]


def test_a_damaged_file_is_named_and_hides_nothing_else(project, reported):
    (project.output() / "report.json").write_text("{")
    done = project.cli("report")
    assert "report.json is damaged" in done.stderr
    assert "1 new finding, 1 fuzzer with errors" in (reported / "report.html").read_text()
