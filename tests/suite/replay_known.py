"""Prints the outcome of replaying each finding under a folder. Run it as the findings' interpreter.

It is `fuzzloom replay` with one start-up for all fuzzers. Each harness still loads in a process of its own,
and each finding runs in a fork of that, which has run no input.
"""

import os
import sys
from importlib import import_module
from pathlib import Path

from fuzzloom.adapters.loading import load_harness
from fuzzloom.findings.checking.replay import replay_on
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.folder import only_findings, read_finding
from fuzzloom.findings.trust import by_process
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits


def main(known):
    sys.modules["atheris"] = None
    groups, refused = by_process(only_findings([known]), None)
    assert refused == {}
    for name in "babel.dates", "babel.numbers", "fluent.syntax", "ftllexengine.runtime.bundle":
        import_module(name)
    for (harness, interpreter), folders in groups.items():
        assert (interpreter.hash_seed, interpreter.flags) == (0, Interpreter.current().flags), folders
        if not os.fork():
            executor = HarnessExecutor(load_harness(harness))
            if executor.fuzzer == "currency":
                # The first call reads all of CLDR into a table, which would cost each finding seconds.
                import_module("ftllexengine.parsing").parse_currency("€1", "en_US")
            for finding in map(read_finding, folders):
                print("replayed:", finding.name, replay_on(executor, finding, Limits()).outcome, flush=True)
            os._exit(0)
        assert os.wait()[1] == 0, harness


if __name__ == "__main__":
    main(Path(sys.argv[1]))
