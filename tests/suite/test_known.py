import re
from pathlib import Path

from tests.suite.planting import ROOT


def test_every_known_finding_replays_hangs_included(project):
    done = project.cli("replay", "known", "--brief", cwd=ROOT)
    failing = {Path(path).name for path in re.findall(r"^STILL FAILS +(.*)", done.stdout, re.MULTILINE)}
    folders = [meta.parent for meta in ROOT.glob("known/*/*/meta.json")]
    assert [folder.name for folder in folders if folder.name not in failing] == []
    assert (done.returncode, done.stdout.count("STILL FAILS")) == (1, len(folders))
