"""A plain Atheris harness, as one raw pattern whose inputs carry no tag."""

import re
from pathlib import Path

from fuzzloom.adapters.adapted import Adapted
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case
from fuzzloom.harness.pattern import MAX_NAME_LENGTH
from fuzzloom.values.spans import is_recording

_FLAG = re.compile(r"-\w+=.*", re.DOTALL)


def load(path: Path) -> Adapted:
    try:
        from fuzzloom.adapters.plain.provider import recording_providers
        from fuzzloom.adapters.plain.script import Script
    except ImportError as error:
        raise FuzzloomError(
            f"{path.name} needs Atheris, which has wheels for Linux on x86-64: {error}"
        ) from None
    script = Script(path)
    setup = script.run_up_to_fuzz()
    test_one_input = setup.test_one_input

    def body(case: Case) -> object:
        if not is_recording(case):
            return test_one_input(case.data)
        with recording_providers(case, data := case.data):
            return test_one_input(data)

    harness = Adapted(path, script.module.__name__, script.targets())
    harness.tagged = False
    harness.flags = [flag for flag in setup.arguments[1:] if _FLAG.fullmatch(flag)]
    harness.custom_mutator, harness.custom_crossover = setup.custom_mutator, setup.custom_crossover
    name = getattr(test_one_input, "__name__", "")
    usable = name.isidentifier() and name.isascii() and len(name) <= MAX_NAME_LENGTH
    harness.add(name if usable else "TestOneInput", body, raw=True)
    return harness
