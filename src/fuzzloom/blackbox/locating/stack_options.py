"""Runtimes that print a stack only if the environment asks for one."""

import re
from collections.abc import Mapping

_UNDEFINED_BEHAVIOUR = re.compile(rb"[\d)>]:(?:\x1b\[\d+m)* runtime error: ")


def lacks_stack(output: bytes) -> bool:
    if b"' panicked at " in output or b") panicked at " in output:
        return b"stack backtrace:" not in output
    return b" runtime error: " in output and bool(_UNDEFINED_BEHAVIOUR.search(output))


def asking_for_stacks(environment: Mapping[str, str]) -> dict[str, str]:
    options = environment.get("UBSAN_OPTIONS", "") + ":print_stacktrace=1"
    return {**environment, "RUST_BACKTRACE": "1", "RUST_LIB_BACKTRACE": "0", "UBSAN_OPTIONS": options}
