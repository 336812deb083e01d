import re
import subprocess
import sys

import pytest

from fuzzloom.cli import COMMANDS
from tools.pages import PAGES, ROOT, text_of

WRITTEN = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_generated_page_is_fresh(page):
    fresh = page.read_text("utf-8") == text_of(page)
    assert fresh, "run `make docs`"


def test_links_lead_somewhere():
    for page in WRITTEN:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"


def test_every_command_is_in_the_reference():
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [name for name in COMMANDS if f"fuzzloom {name}" not in reference] == []


# One interpreter imports the libraries, and each snippet runs in a fork of it.
SNIPPETS = """
import os, runpy, signal, sys
import babel.dates, babel.messages.pofile, babel.numbers, fluent.runtime, ftllexengine
sys.modules["fuzzloom"] = sys.modules["fuzz_common"] = sys.modules["fuzz_atheris"] = None
for file in sys.argv[1:]:
    if not os.fork():
        signal.alarm(2)
        try:
            runpy.run_path(file, run_name="__main__")
        except (ImportError, NameError, SyntaxError):
            os._exit(0)
        except BaseException:
            os._exit(1)
        os._exit(0)
    if not os.wait()[1]:
        print("does not show its bug:", file, flush=True)
"""


def test_each_snippet_shows_its_bug_without_fuzzloom(tmp_path):
    snippets = {file.read_bytes(): file for file in ROOT.glob("known/*/*/snippet.py")}
    done = subprocess.run(
        [sys.executable, "-c", SNIPPETS, *snippets.values()], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, re.findall("does not show.*", done.stdout)) == (0, [])
