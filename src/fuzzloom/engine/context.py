"""What a supervisor and each of its workers have in common."""

from dataclasses import dataclass, field

from fuzzloom.engine.command import Command
from fuzzloom.engine.coverage.coverage import Coverage
from fuzzloom.engine.departure import Departure
from fuzzloom.engine.options import Options
from fuzzloom.engine.output import Output
from fuzzloom.engine.pause import Pause
from fuzzloom.findings.accepted.excuses import Excuses
from fuzzloom.harness.failure import Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.sharing import integers
from fuzzloom.reports.counting.state import BaseFuzzerState


@dataclass
class Context:
    harness: Harness
    options: Options
    state: BaseFuzzerState
    command: Command
    coverage: Coverage
    excuses: Excuses
    fatal_inputs: set[int] = field(default_factory=set)  # hashes; a restart skips them
    cut: "memoryview[int]" = field(default_factory=lambda: integers(1))  # the iteration to abandon
    pause: Pause = field(default_factory=Pause)
    departure: Departure = field(default_factory=Departure)
    output: Output = field(init=False)

    def __post_init__(self) -> None:
        self.output = Output(self.options)

    def stops_run(self, signature: Signature) -> bool:
        if self.options.goal:
            return signature == self.options.goal
        # A merge leaves out an input only if it ends the process.
        goes_on = self.options.keep_going and self.options.job != "merge"
        return not goes_on and signature not in self.excuses.known
