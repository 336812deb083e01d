"""Running a whole command of ours under a guard, so that no program that it starts is left behind."""

import signal
import sys
from collections.abc import Callable
from contextlib import closing, suppress

from fuzzloom.isolation.child import Child, Outbox
from fuzzloom.isolation.signals import noting_signals, obey_signals


def under_guard(command: Callable[[], int]) -> int:
    """Its exit code. The signals that ask for a stop are passed on."""

    def work(outbox: Outbox) -> None:
        obey_signals()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        outbox.send(command())
        with suppress(OSError):
            sys.stdout.flush()

    signals: list[int] = []
    codes: list[int] = []
    with noting_signals(signals), closing(Child(work)) as child:
        while child.exit_code is None:
            codes += child.poll(0.05)
            while signals:
                child.signal(signals.pop(0))
        return codes[0] if codes else child.exit_code if child.exit_code >= 0 else 128 - child.exit_code
