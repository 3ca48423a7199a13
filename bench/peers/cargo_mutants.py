"""cargo-mutants, which builds and tests each mutant in turn. It is taken from PATH."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Usage
from bench.tool import WORKERS, BenchError, Work

VERSION = "27.1"
TESTS_RAN = {"CaughtMutant", "MissedMutant", "Timeout"}
FINISHED = {0, 2, 3}
"""Exit codes: all caught, some missed, some timed out."""


def require(subcommand: str, version: str) -> None:
    """Check that this version of a cargo subcommand is installed."""
    asked = ["cargo", subcommand, "--version"]
    answer = subprocess.run(asked, capture_output=True, text=True, check=False)
    if f" {version}." not in answer.stdout:
        raise BenchError(f"run `cargo install --locked cargo-{subcommand}@~{version}` first")


@dataclass(frozen=True)
class CargoMutants:
    name: str = f"cargo-mutants {VERSION}"

    def prepare(self, copy: Path, files: list[str]) -> list[str]:
        require("mutants", VERSION)
        subprocess.run(["cargo", "fetch", "--quiet"], cwd=copy, check=True)
        return ["cargo", "mutants", f"--jobs={WORKERS}", *(f"--file={file}" for file in files)]

    def work(self, copy: Path, usage: Usage) -> Work:
        if usage.exit_code not in FINISHED:
            raise BenchError(f"cargo-mutants exited {usage.exit_code}")
        if not (copy / "mutants.out/outcomes.json").exists():
            raise BenchError("cargo-mutants did not get past its baseline")
        planned = json.loads((copy / "mutants.out/mutants.json").read_bytes())
        _baseline, *done = json.loads((copy / "mutants.out/outcomes.json").read_bytes())["outcomes"]
        tested = sum(outcome["summary"] in TESTS_RAN for outcome in done)
        lines = {(mutant["file"], mutant["span"]["start"]["line"]) for mutant in planned}
        return Work(tested, lines)
