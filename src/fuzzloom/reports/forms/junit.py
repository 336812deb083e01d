"""JUnit XML, as Jenkins's schema junit-10.xsd describes it. Fuzzed text stays text."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fuzzloom.reports.forms.results import FuzzerResult, ranked
from fuzzloom.terminal import one_line, printable

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error"}


def render_junit(results: list[FuzzerResult]) -> str:
    suites = Element("testsuites", name="fuzzloom")
    suites.extend(map(_suite, results))
    _count(suites, _COUNTED)  # the schema has no total of skipped tests
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, "unicode")}\n'


def _suite(result: FuzzerResult) -> Element:
    """A test for the run, and one for each finding: new and open ones fail, known ones are skipped."""
    name, seconds = one_line(result.name), f"{result.seconds:.3f}"
    suite = Element("testsuite", name=name, time=seconds)
    run = SubElement(suite, "testcase", classname=name, name="run", time=seconds)
    if errors := result.errors:
        SubElement(run, "error", message=one_line(errors[0])).text = printable("\n".join(errors))
    if warnings := result.warnings:
        SubElement(run, "system-err").text = printable("\n".join(warnings))
    for signature in result.passing:
        SubElement(suite, "testcase", classname=name, name=one_line(signature))
    for finding in ranked([result], "new", "open", "known"):
        case = SubElement(suite, "testcase", classname=name, name=one_line(finding.signature))
        if finding.fails:
            message = one_line(finding.message, 1000)
            SubElement(case, "failure", message=message, type=finding.kind).text = finding.as_text
        else:
            SubElement(case, "skipped", message="a known finding")
    _count(suite, _COUNTED | {"skipped": "skipped"})
    return suite


def _count(element: Element, tags: dict[str, str]) -> None:
    element.attrib |= {count: str(len(element.findall(f".//{tag}"))) for count, tag in tags.items()}
