"""What the benchmark needs from a mutation tester."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from bench.measure import Usage

WORKERS = 2
TESTS_RAN = {"Killed", "Timeout", "Survived"}


class BenchError(Exception):
    """A run that gave no figures."""


@dataclass(frozen=True)
class Work:
    tested: int
    """Mutants for which tests ran."""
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


def work_in(report: dict[str, Any]) -> Work:
    """For a report in Stryker's format."""
    mutants = [
        (path, mutant)
        for path, file in report["files"].items()
        for mutant in file["mutants"]
        if mutant["status"] != "Ignored"
    ]
    tested = sum(mutant["status"] in TESTS_RAN for _, mutant in mutants)
    return Work(tested, {(path, mutant["location"]["start"]["line"]) for path, mutant in mutants})
