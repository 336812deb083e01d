import json
import re
import subprocess
import sys
from functools import cache

import pytest

from fuzzloom.cli import COMMANDS
from tools.pages import PAGES, ROOT, text_of

WRITTEN = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_generated_page_is_fresh(page):
    fresh = page.read_text("utf-8") == text_of(page)
    assert fresh, "run `make docs`"


@cache
def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    named = re.findall(r'<a (?:id|name)="(.*?)"', prose_of(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings} | set(named)


def test_links_lead_somewhere():
    for page in WRITTEN:
        prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors_of(target), f"{page.name} links to {file}#{anchor}"


def test_every_command_is_in_the_reference():
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [name for name in COMMANDS if f"fuzzloom {name}" not in reference] == []


# One interpreter imports the libraries, and each snippet runs in a fork of it. For each it prints how it
# ended: "stall", or the types of its exception and of that one's causes. A hang's snippet has its own timer.
SNIPPETS = """
import os, runpy, signal, sys
import babel.dates, babel.messages.pofile, babel.numbers, fluent.runtime, ftllexengine.parsing, netpbmfile
sys.modules["fuzzloom"] = sys.modules["fuzz_common"] = sys.modules["fuzz_atheris"] = None
for file in sys.argv[1:]:
    if "/known/currency/" in file:  # The first call reads all of CLDR into a table, which takes a second.
        ftllexengine.parsing.parse_currency("EUR 1", "en_US")
    if not os.fork():
        signal.setitimer(signal.ITIMER_PROF, 5)
        signal.alarm(60)
        ending = []
        try:
            runpy.run_path(file, run_name="__main__")
        except BaseException as error:
            while error is not None:
                ending.append("stall" if str(error).startswith("no answer after") else type(error).__name__)
                error = error.__cause__
        print("\\nended:", *ending, flush=True)
        os._exit(0)
    if status := os.waitstatus_to_exitcode(os.wait()[1]):
        print("\\nended:", "stall" if -status in (signal.SIGPROF, signal.SIGALRM) else "crash", flush=True)
"""


def stated_endings(folder):
    meta = json.loads((folder / "meta.json").read_bytes())
    if meta["kind"] == "timeout":
        return {"stall"}
    if meta["kind"] == "exception":
        return {meta["identity"]["claim"].rpartition(": ")[2]}
    # A wrong answer may itself be an exception. The finding or the snippet's title then names it.
    title = (folder / "snippet.py").read_text("utf-8").partition("\n")[0]
    evidence = [(folder / name).read_text("utf-8", "replace") for name in meta["evidence"]]
    return {"AssertionError", *re.findall(r"(\w+)\(", " ".join(evidence)), *re.findall(r"\w+Error", title)}


def test_each_snippet_shows_its_bug_without_fuzzloom(tmp_path):
    files, stated = {}, {}
    for file in sorted(ROOT.glob("known/*/*/snippet.py")):  # the findings of one bug share a snippet
        first = files.setdefault(file.read_bytes(), file)
        stated.setdefault(first, set()).update(stated_endings(file.parent))
    done = subprocess.run(
        [sys.executable, "-c", SNIPPETS, *stated], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    endings = dict(zip(stated, re.findall(r"^ended:(.*)", done.stdout, re.MULTILINE), strict=True))
    wrong = {
        file.parent.name: ended for file, ended in endings.items() if stated[file].isdisjoint(ended.split())
    }
    assert wrong == {}
