"""Output folders, written through the kit's own writers, with no fuzzing."""

from dataclasses import asdict

from fuzzloom.cli import main
from fuzzloom.findings.folder import read_finding
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import amend, store
from fuzzloom.reports.history import update_history
from fuzzloom.reports.provenance import Sighting
from fuzzloom.reports.report import Operands, PatternReport, Report, StuckCondition

HOSTILE = (
    "\"'></pre></summary></script><script>document.title='owned'</script>"
    "<img src=x onerror=\"document.title='owned'\">"
    "\x00\x1b[31m\u202e]]>\n```\n# heading\ufffe\ud800{{ 7 * 7 }}" + "W" * 150
)


def night(day):
    return f"2030-01-{day:02}T02:00:00.000000+00:00"


def finding(root, signature, day, message="", kind="exception", text="abc", fuzzer="toy", **meta):
    """Stored under `root`, and returned as a report lists it."""
    encoded = text.encode(errors="backslashreplace")
    evidence = {"traceback.txt": encoded, "expected.txt": encoded, "actual.txt": encoded + b"!"}
    message = message or f"KeyError (lib.py:f): {signature}"
    occurrence = Occurrence(
        signature, kind, text, message, encoded, evidence, cause="lib.py:f", drawn=f"text = {text!r}\n"
    )
    seen = {"first_seen": asdict(Sighting(night(day), f"commit{day}", {"lib": f"1.{day}"}))} if day else {}
    folder = store(root, occurrence, {"fuzzer": fuzzer, "harness": "fuzz_absent.py", **seen})
    amend(folder, **meta)
    entry = read_finding(folder).reported()
    entry.count = 1
    return entry


def report_of(day, lines=50, **fields):
    """A run of 100 s whose corpus reaches 40 lines, and which has its last line after 10 s."""
    points = [(1, min(lines, 40), 0), (10, lines, 5), (100, lines, 9)]
    usual = {
        "fuzzer": "toy",
        "status": "completed",
        "started": night(day),
        "seconds": 100,
        "iterations": 1000,
        "commit": f"commit{day}",
        "versions": {"lib": f"1.{day}"},
        "lines_reached": lines,
        "lines_total": 200,
        "timeline": [
            {
                "seconds": seconds,
                "lines": reached,
                "corpus_earned": added,
                "iterations": seconds,
                "rss_mb": 30,
            }
            for seconds, reached, added in points
        ],
    }
    return Report(**usual | fields)


def save(folder, report):
    folder.mkdir(parents=True, exist_ok=True)
    update_history(folder, report)
    report.save(folder / "report.json")


def write_forms(*folders, to):
    assert main(["report", *map(str, folders), "-o", str(to)]) == 0
    return to


def three_nights(root):
    """`toy` has findings in every state, and the other fuzzer has hostile text in every field."""
    toy, known = root / "out/toy", root / "known/toy"
    old = finding(toy / "findings", "old", 1)
    gone = finding(toy / "findings", "gone", 1, fixed=True)
    link = {"upstream": "https://example.org/issues/7", "upstream_state": "confirmed"}
    bug = finding(known, "bug", 1, reason="the spec says so", verdict="serious", **link)
    symptom = finding(known, "symptom", 1, reason="as the other", symptom_of="toy/bug")
    many = [finding(toy / "findings", f"new-{n}", 3) for n in range(11)]
    crash = finding(toy / "findings", "segv", 3, "SIGSEGV", "crash", "line one\nline two")
    save(toy, report_of(1, findings=[old, gone]))
    save(toy, report_of(2, 60, findings=[old]))
    operands = [Operands(value, "compared with", "'magic'") for value in ("'magix'", "''")]
    stuck = [StuckCondition("lib.py", 7, "f", "if word == 'magic':", "true", 30, 120, operands)] * 7
    tonight = {"findings": [old, *many, crash, symptom, bug], "fixed": ["gone"], "fixed_findings": [gone]}
    save(toy, report_of(3, 70, status="finding", stuck=stuck, sampled_runs=40, **tonight))
    for name in "toy", "libraries/lib":
        (root / "out/coverage" / name).mkdir(parents=True)
        (root / "out/coverage" / name / "index.html").write_text("<title>line by line</title>")

    x, evil = HOSTILE, root / "out" / "<img src=x>\"' #%&"
    seen = {"first_seen": {"time": f"9{x}", "commit": x, "versions": {x: x}}}
    entries = [
        finding(evil / "findings", "hostile", 0, x, "invariant", x, **seen),
        finding(root / "known/evil", "excused", 1, x, text=x, reason=x, upstream_state=x, symptom_of=x),
    ]
    entries[0].replay = x
    fields = {
        "fuzzer": x,
        "findings": entries,
        "errors": [x],
        "warnings": [x],
        "fixed": [x],
        "patterns": {x: PatternReport(1, 9, 1, 1, 1, refused_share=0)},
        "entropy": {x: [{"observations": n, "input": 1, "output": 1} for n in (1, 2)]},
        "latency_ms": {x: 1},
        "stuck": [StuckCondition(x, 1, x, x, x, 5, 5, [Operands(x, x, x)])],
        "written": x,
    }
    save(evil, report_of(2, commit=x[::-1], versions={x: "1"}))
    save(evil, report_of(3, commit=x, versions={x: x}, **fields))
    return write_forms(root / "out", to=root / "page")
