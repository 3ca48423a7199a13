"""What has passed and failed in one run."""

from . import probe
from .protocol import Failure, Result

LONGEST_MESSAGE = 2000
NO_TESTS_CODE = 5
"""The exit code of pytest, and of unittest since Python 3.12, when there was nothing to run."""


class Tally:
    def __init__(self) -> None:
        self.passed = 0
        self.failures: list[Failure] = []
        self.bail = False

    def stop_at_first_failure(self) -> None:
        self.bail = True

    def fail(self, file: str, name: str, message: str) -> None:
        self.failures.append(Failure(file=file, name=name, message=message[:LONGEST_MESSAGE]))

    def observation(self, mutant: int | None) -> Result:
        seen = Result(
            passed=self.passed, failures=self.failures, hits=probe.hits, runaway=probe.runaway
        )
        if mutant is not None:
            seen["reached"] = probe.reached > 0
            if self.failures:
                seen["ran"] = list(probe.ran)
        if probe.runaway:
            seen["loops"] = list(probe.loops.values())
        if probe.had_threads:
            seen["crash"] = "the code took far more steps than usual, perhaps in the background"
        return seen
