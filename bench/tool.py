"""What the benchmark needs from a mutation tester."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bench.measure import Usage

WORKERS = 2
TESTS_RAN = {"Killed", "Timeout", "Survived"}


class BenchError(Exception):
    """A run that gave no figures."""


@dataclass(frozen=True)
class Work:
    tested: int
    """Mutants for which tests ran."""
    rate: float
    """Such mutants per second of the whole command."""
    lines: set[tuple[str, int]]
    """The file and line where each mutant starts, ignored mutants aside."""
    split: str = ""
    """Where the time went, for a tool that tells."""


class Tool(Protocol):
    @property
    def name(self) -> str: ...

    def prepare(self, copy: Path, files: list[str]) -> list[str]:
        """Set up in `copy`, outside the timing, and return the command to time."""
        ...

    def work(self, copy: Path, usage: Usage) -> Work:
        """Read what the command got done."""
        ...


def projected_rate(planned: int, tested: int, set_up: float, elapsed: float) -> float:
    """The rate of a run that was stopped, had it gone on at the same pace.

    Dividing by the time so far would charge the whole set-up to a part of the mutants.
    """
    if tested == 0:
        raise BenchError("the peer tested no mutant within the limit; raise --peer-limit")
    return planned / (set_up + (elapsed - set_up) * planned / tested)
