"""Reading output folders, of one machine or of several shards, into one account of each fuzzer."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.findings.display import open_finding
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.findings.identity.symptoms import changed_parts
from fuzzloom.findings.trust import layout_for
from fuzzloom.harness.failure import Signature
from fuzzloom.reports.account import Account
from fuzzloom.reports.report import Report, read_report


def fuzzer_folders(root: Path, depth: int = 3) -> Iterator[Path]:
    """`root` may be one fuzzer's folder, an output folder, or a folder of downloaded ones."""
    if (root / "report.json").is_file() or (root / "findings").is_dir():
        yield root
    elif depth:
        for inner in sorted(filter(Path.is_dir, root.iterdir())):
            yield from fuzzer_folders(inner, depth - 1)


def accounts_of(reports: Iterable[Report]) -> list[Account]:
    """Of one campaign, and nothing that lies in its folder from other runs."""
    accounts: dict[str, Account] = {}
    for report in reports:
        account = accounts.setdefault(report.fuzzer, Account(report.fuzzer))
        account.reports.append(report)
        for entry in report.findings:
            try:
                if not entry.known:
                    account.new[entry.signature] = open_finding(read_finding(Path(entry.path)))
            except FuzzloomError as error:
                account.problems.append(str(error))
    return list(accounts.values())


def read_accounts(roots: Iterable[Path]) -> list[Account]:
    accounts: dict[str, Account] = {}
    folders: dict[Path, Path] = {}
    for root in roots:
        found = list(fuzzer_folders(root)) if root.is_dir() else []
        if not found:
            raise FuzzloomError(f"{root} holds no fuzzer's output: start with `fuzzloom run`")
        folders |= {folder.resolve(): folder for folder in found}
    for resolved, folder in folders.items():
        _read_into(accounts.setdefault(resolved.name, Account(resolved.name)), folder)
    return sorted(accounts.values(), key=lambda account: account.name)


def _read_into(account: Account, folder: Path) -> None:
    try:
        if (folder / "report.json").exists():
            account.reports.append(read_report(folder / "report.json"))
    except FuzzloomError as error:
        account.problems.append(str(error))
    known = {signature for signature, finding in account.seen.items() if finding.known}
    accepted: dict[str, dict[Signature, Finding]] = {}
    for inner in finding_folders(folder / "findings"):
        try:
            finding = read_finding(inner)
            size = len(finding.input)
            if finding.meta["harness"] not in accepted:
                accepted[finding.meta["harness"]] = _accepted_since(finding)
            pinned = accepted[finding.meta["harness"]].get(finding.signature)
            # The run itself calls it new if the accepted one's input has begun to fail in another way.
            if pinned and finding.signature in account.seen.keys() - known and changed_parts(pinned, finding):
                pinned = None
            if not (finding.signature in known or pinned or finding.meta.get("fixed")):
                rival = account.new.get(finding.signature)
                if rival is None or size < rival.size:
                    account.new[finding.signature] = open_finding(finding)
        except FuzzloomError as error:
            account.problems.append(str(error))
    for signature, finding_seen in account.seen.items():
        stored = (folder / "findings" / signature).is_dir() or signature in account.new
        if not (finding_seen.known or stored or any(signature in each for each in accepted.values())):
            account.problems.append(f"the report names the finding {signature}, whose folder is missing")


def _accepted_since(finding: Finding) -> dict[Signature, Finding]:
    try:
        layout = layout_for(finding)
    except FuzzloomError:
        return {}
    return known_findings(layout)
