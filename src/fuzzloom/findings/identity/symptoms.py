"""Whether a failure that shows today is a stored finding's, though its signature may have changed."""

import platform
import re
from collections.abc import Iterator, Mapping, Sequence

from fuzzloom.findings.folder import Finding
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.failure import FATAL_KINDS, SLOW_KINDS
from fuzzloom.harness.target.packages import is_pythons_own
from fuzzloom.isolation.interpreter import Interpreter

_FUNCTION = re.compile(r"\.py:(?:[\w<>]+\.)*([\w<>]+)")
_EXPRESSION = re.compile(r"`(.*?)`(?=$|,| #| <| and )")
# What a formatter changes, and the name of a function that is called, since it may be the renamed one.
_LAYOUT = re.compile(r"\w+(?=\()|,(?=\s*[)\]}])|[\s'\"()]")
# What differs between processes and machines: addresses, folders, and the name of the harness's module.
_NOISE = re.compile(
    rb"0x[0-9a-f]{8,}|\b\d{14,15}\b|(?<![\w/:])/(?:[^/\n'\"]+/)+(?:tmp\w+)?|\b(?:__main__|harness_\w+)\."
)
_NOISE_IN_MESSAGE = re.compile(
    rb"[\w.-]*/|\w+(?=\(\))|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d[.\d]*|\b[12]\d{9}\b[.\d]*"
)
_COMMAND_FUNCTIONS = re.compile(r" in (?:\S+(?: < |, ))*\S+(?=: \S)")
_BY_SANITIZER = re.compile(r"\w+Sanitizer: ")
# How a crash ends where no report is read, and what a sanitizer calls it.
_SEEN_BY_SANITIZER = {
    "Segmentation fault": "SEGV|stack-overflow",
    "Bus error": "BUS",
    "Floating": "FPE",
    "Illegal instruction": "ILL",
    "Aborted": "ABRT|^Undefined",
    "the process exited": "",
}
_OFFSET = re.compile(
    r"\+0x\w+"
)  # it stands for the function in a stripped library, and moves with each build
_WORD = re.compile(r"[A-Za-z]{2,}")
_FRAME = re.compile(r'File "(.*)", line \d+, in (.*)')


def standing_for(finding: Finding, occurrences: Sequence[Occurrence]) -> Occurrence | None:
    """The one that shows the finding, if any does."""
    same = [occurrence for occurrence in occurrences if is_same_bug(finding, occurrence)]
    if not same and finding.meta.get("verified") is False:
        # A death is seen less clearly while fuzzing, so the first fresh run says where it is.
        kin = {"crash"} if finding.kind == "crash" else SLOW_KINDS
        same = [occurrence for occurrence in occurrences if finding.kind in kin and occurrence.kind in kin]
    return min(same, key=lambda occurrence: occurrence.signature != finding.plain_signature, default=None)


def is_same_bug(finding: Finding, occurrence: Occurrence) -> bool:
    """It fails in the same place, even if that has been renamed or reformatted."""
    kind = finding.meta["kind"]
    if occurrence.signature == finding.plain_signature:
        return True
    if "command" in finding.meta and kind != "entropy":
        return _is_same_for_command(finding, occurrence)
    # Which limit a runaway loop meets first depends on the machine.
    if kind != occurrence.kind and {kind, occurrence.kind} != SLOW_KINDS:
        return False
    if kind != "exception" and kind not in FATAL_KINDS:
        return False
    if _BY_SANITIZER.match(occurrence.claim) and kind == "crash":
        return _is_same_for_sanitizer(finding, occurrence)
    if "identity" not in finding.meta:
        return _is_same_in_format_1(finding, occurrence)
    claim, cause = (finding.meta["identity"][key] for key in ("claim", "cause"))
    functions = _FUNCTION.findall(cause)
    if not functions:
        return (claim, cause) == (occurrence.claim, occurrence.cause)
    then, now = expressions_in(cause), expressions_in(occurrence.cause)
    # Another Python has another standard library, and marks another stretch of an `assert`.
    alike = then == now or (
        not _same_python(finding) and any(a in b or b in a for a in then[-1:] for b in now)
    )
    same_text = kind != occurrence.kind or (claim == occurrence.claim and alike)
    return same_text and _is_there_or_renamed(functions[0], occurrence.cause, occurrence)


def _is_same_for_sanitizer(finding: Finding, occurrence: Occurrence) -> bool:
    identity = finding.meta.get("identity", {"claim": "", "cause": finding.meta["message"]})
    if not _BY_SANITIZER.match(
        identity["claim"]
    ):  # it was met without one, and is known by its Python caller
        stack = occurrence.evidence.get("stack.txt", b"").decode(errors="replace")
        same_ending = any(
            finding.meta["message"].startswith(ending) and re.search(kinds, occurrence.claim)
            for ending, kinds in _SEEN_BY_SANITIZER.items()
        )
        return same_ending and set(_FUNCTION.findall(identity["cause"])) <= set(_FUNCTION.findall(stack))
    (then, _, line_then), (now, _, line_now) = (
        identity["cause"].partition(": "),
        occurrence.cause.partition(": "),
    )
    # The line of C outlasts a renaming, but is known only where the source is at hand.
    same_place = (
        line_then == line_now if line_then and line_now else _OFFSET.sub("", then) == _OFFSET.sub("", now)
    )
    return bool(identity["claim"] == occurrence.claim and same_place)


def _is_same_for_command(finding: Finding, occurrence: Occurrence) -> bool:
    if "identity" in finding.meta:
        # A renamed function leaves the line of source that follows it.
        stored = finding.meta["identity"]["cause"]
        then, now = (_COMMAND_FUNCTIONS.subn("", cause) for cause in (stored, occurrence.cause))
        gained_source = "Sanitizer: " in stored and occurrence.cause.startswith(f"{stored}: ")
        return finding.meta["identity"]["claim"] == occurrence.claim and (
            gained_source or (then[1] > 0 and then == now)
        )
    # Format 1 knew the ending and some words of the output, and left out those of a panic.
    claim, _, words = finding.meta["message"].partition(" (")
    printed = b"\n".join(finding.evidence.values()).decode(errors="replace")
    words += " ".join(re.findall(r"panicked at .*:\n(.*)", printed))
    today = b"\n".join(occurrence.evidence.values()).decode(errors="replace") + f" {occurrence.cause} in"
    same_ending = claim == occurrence.claim or ("Sanitizer" in words and occurrence.kind == "crash")
    return same_ending and set(_WORD.findall(words)) <= set(_WORD.findall(today))


def expressions_in(cause: str) -> list[str]:
    return [_LAYOUT.sub("", text) for text in _EXPRESSION.findall(cause)]


def _is_there_or_renamed(function: str, places: str, occurrence: Occurrence) -> bool:
    return function in _FUNCTION.findall(places) or function not in occurrence.functions


def _is_same_in_format_1(finding: Finding, occurrence: Occurrence) -> bool:
    """Its signature knew only functions. The rest is in its message and its traceback."""
    message = finding.meta["message"]
    if occurrence.kind in FATAL_KINDS:
        stack = occurrence.evidence.get("stack.txt", b"").decode(errors="replace")
        same_ending = occurrence.kind != "crash" or message.startswith(occurrence.claim) or not message
        return same_ending and all(
            _is_there_or_renamed(f, stack, occurrence) for f in _FUNCTION.findall(message)
        )
    part = occurrence.claim.rpartition(": ")[0]
    if message and not re.match(rf"{re.escape(part and part + ': ')}[\w.<>]+( \(|:|$)", message):
        return False
    then, now = (list(_endings(each.evidence, _same_python(finding))) for each in (finding, occurrence))
    if not then or not now or "RecursionError" in occurrence.claim:
        return message.startswith(occurrence.claim) or not message
    return all(
        any(
            kind == old_kind
            and (line == old_line or not line or not old_line)
            and (function == old_function or old_function not in occurrence.functions)
            for old_function, old_line, old_kind, _ in then
        )
        for function, line, kind, _ in now
    )


def _endings(evidence: Mapping[str, bytes], standard_too: bool = True) -> Iterator[tuple[str, str, str, str]]:
    """The function, the line of source, the type and the message of each exception in a traceback."""
    function = source = None
    for row in evidence.get("traceback.txt", b"").decode(errors="replace").splitlines():
        row = re.sub(r"^ *\| ?", "", row)  # the margin in a group
        if (frame := _FRAME.fullmatch(row.strip())) and (standard_too or not is_pythons_own(frame[1])):
            function, source = frame[2], None
        elif row.startswith(" "):
            source = row if source is None else source
        elif function is not None:
            kind, _, text = row.partition(": ")
            yield function, _LAYOUT.sub("", source or ""), kind.rpartition(".")[2], text
            function = None


def symptom_of(failure: Finding | Occurrence) -> dict[str, bytes]:
    """What it says and shows: an exception's message, or a wrong answer's evidence."""
    kind = failure.kind
    if kind == "invariant":
        return {name: _quiet(content) for name, content in failure.evidence.items()}
    texts = [text for _, _, name, text in _endings(failure.evidence) if name != "RecursionError"]
    return {f"message {n}": _NOISE_IN_MESSAGE.sub(b"", _quiet(text.encode())) for n, text in enumerate(texts)}


def _quiet(content: bytes) -> bytes:
    quiet, count = _NOISE.subn(b"", content.replace(b"\r\n", b"\n"))  # Git may have changed the line ends
    return b"".join(quiet.split()) if count else quiet  # a name of another length is wrapped differently


def _same_python(finding: Finding) -> bool:
    release = str(finding.meta.get("versions", {}).get("python", platform.python_version()))
    return tuple(release.split(".")[:2]) == platform.python_version_tuple()[:2]


def changed_parts(finding: Finding, occurrence: Occurrence | Finding) -> set[str]:
    """Those of the symptom that are not as stored. Another Python words and orders things differently."""
    if not _same_python(finding) or finding.hash_seed != Interpreter.current().hash_seed:
        return set()
    then, now = symptom_of(finding), symptom_of(occurrence)
    # Format 1 wrote a list or the like as it was at the end of the case, and not at the check.
    final = (
        occurrence.final_evidence
        if isinstance(occurrence, Occurrence) and finding.meta["format"] == 1
        else {}
    )
    return {
        name
        for name in then.keys() & now.keys()
        if then[name] not in (now[name], name in final and _quiet(final[name]))
    }
