"""The page, clicked through in headless Chromium."""

import shutil

import pytest

from tests.reports.folders import three_nights

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
QUIET = "background-networking", "component-update", "sync", "gpu", "quic"


@pytest.fixture
def page(tmp_path):
    file, trouble = three_nights(tmp_path) / "report.html", []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=[f"--disable-{name}" for name in QUIET], timeout=0
        )
        page = browser.new_page(viewport={"width": 1200, "height": 700}, offline=True)
        page.set_default_timeout(120_000)
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))  # what the policy refuses is logged
        page.on("pageerror", trouble.append)
        page.goto(file.as_uri())
        yield page
    assert trouble == []


def shown(page):
    return page.locator(".finding:visible").evaluate_all("rows => rows.map(row => row.id.split('/').pop())")


def bottom_of(page, selector):
    box = page.locator(selector).bounding_box()
    return box["y"] + box["height"]


def the_first_screen_answers_three_questions(page):
    answers = page.locator(".answer").all_inner_texts()
    assert answers == ["13 new findings", "1 earlier finding", "Yes, in 1 of 2 fuzzers"]
    assert "since 2030-01-01" in page.inner_text("#still-open")
    assert "toy: 35.0% of the lines" in page.inner_text("#progress")
    assert bottom_of(page, ".questions") < 700


def findings_are_filtered(page):
    assert shown(page)[:2] == ["segv", "hostile"]
    assert len(shown(page)) == 10 + 1 + 2 + 3
    page.click("text=Show all 13")
    assert len(shown(page)) == 13 + 1 + 2 + 3
    page.fill("#text", "TWO line")  # in the evidence of a finding that is closed
    assert shown(page) == ["segv"]
    page.fill("#text", "no such words")
    assert (shown(page), page.is_visible("#no-match")) == ([], True)
    page.fill("#text", "")
    page.select_option("#fuzzer", "toy")
    page.uncheck("input[value=new]")
    assert shown(page) == ["old", "gone", "bug", "symptom"]


def a_link_opens_a_hidden_finding_and_its_parts_are_copied(page):
    page.click("#broke a:has-text('SIGSEGV')")
    finding, copied = page.locator("[id='toy/segv']"), []
    assert "commit3" in finding.inner_text()
    finding.locator("button").first.wait_for()
    for button in finding.locator("button").all()[:4]:
        button.click()
        button.filter(has_text="Copied").wait_for()
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    assert copied[0] == "text = 'line one\\nline two'"
    assert copied[1].startswith("line one\nline two\n")
    assert "\n-line two\n+line two!\n" in copied[2]
    assert copied[3].startswith("fuzzloom replay ")
    assert copied[3].endswith("out/toy/findings/segv")


def a_symptom_leads_to_its_bug(page):
    page.click("[id='toy/symptom'] summary:has-text('serious')")
    page.click("[id='toy/symptom'] a:text-is('toy/bug')")
    assert page.is_visible("[id='toy/bug'] a[href='https://example.org/issues/7']")


def it_says_where_the_fuzzer_is_stuck(page):
    conditions = page.locator("[id='stuck:toy'] .condition:visible")
    assert conditions.count() == 5
    for words in (
        "120",
        "lib.py:7",
        "was never true",
        "if word == 'magic':",
        "'magix', '' compared with 'magic'",
    ):
        assert words in conditions.first.inner_text()


def hostile_text_stays_text_and_fits_a_phone(page):
    page.click("#broke a[href='#errors']")
    page.click("#progress li:nth-child(2) a")
    assert page.locator("#fuzzers > details[open]").count() == 1
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert (page.title(), page.locator("img").count(), page.locator("script").count()) == (
        "fuzzloom: 13 new, 1 open, 1 error",
        0,
        1,
    )
    text = page.text_content("main")
    assert text.count("<script>document.title") > 20
    assert text.replace("\n", "").isprintable()
    assert {"% of lines", "start of the run, UTC", "seconds"} <= set(
        page.locator("svg text").all_text_contents()
    )
    papers = []
    for scheme, width in ("light", 1200), ("dark", 360):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        papers.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert papers[0] != papers[1]


def test_a_maintainer_clicks_through_the_page(page):
    """One test, since a browser costs seconds to start."""
    the_first_screen_answers_three_questions(page)
    findings_are_filtered(page)
    a_link_opens_a_hidden_finding_and_its_parts_are_copied(page)
    a_symptom_leads_to_its_bug(page)
    it_says_where_the_fuzzer_is_stuck(page)
    hostile_text_stays_text_and_fits_a_phone(page)
    assert page.get_attribute("a:text-is('lib')", "href") == "../out/coverage/libraries/lib/index.html"
    page.click("a:text-is('line by line')")
    page.wait_for_url("**/out/coverage/toy/index.html")
    assert page.title() == "line by line"
