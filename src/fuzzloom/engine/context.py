"""What a supervisor and each of its fuzzing processes have in common."""

from dataclasses import dataclass, field

from fuzzloom.engine.command import Command
from fuzzloom.engine.coverage.tracer import Tracer
from fuzzloom.engine.options import Options
from fuzzloom.findings.accepted.excuses import Excuses
from fuzzloom.harness.failure import Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.sharing import integers
from fuzzloom.reports.counting.state import BaseFuzzerState

REST_POLL_SECONDS = 0.1
ASKED_TO_REST, RESTING = 1, 2


@dataclass
class Context:
    harness: Harness
    options: Options
    state: BaseFuzzerState
    command: Command
    tracer: Tracer
    excuses: Excuses
    smallest: dict[Signature, int] = field(default_factory=dict)  # input size of each finding of this run
    fatal_inputs: set[int] = field(default_factory=set)  # hashes; a restart skips them
    first_fatal_inputs: set[int] = field(default_factory=set)  # only these keep libFuzzer's artifact
    cut: "memoryview[int]" = field(default_factory=lambda: integers(1))  # the iteration to abandon
    rest: "memoryview[int]" = field(default_factory=lambda: integers(1))  # 0, or one of the two above

    def stops_run(self, signature: Signature) -> bool:
        if self.options.goal:
            return signature == self.options.goal
        # A merge leaves out an input only if it ends the process.
        goes_on = self.options.keep_going and self.options.job != "merge"
        return not goes_on and signature not in self.excuses.known
