"""cargo-gamma, which builds all mutants at once and runs no doctests. It is taken from PATH."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Usage
from bench.peers.cargo_mutants import require
from bench.tool import TESTS_RAN, WORKERS, BenchError, Work

VERSION = "0.4"
ARTIFACTS = "target/gamma-bench"


@dataclass(frozen=True)
class CargoGamma:
    name: str = f"cargo-gamma {VERSION}"

    def prepare(self, copy: Path, files: list[str]) -> list[str]:
        require("gamma", VERSION)
        subprocess.run(["cargo", "fetch", "--quiet"], cwd=copy, check=True)
        options = ["--incremental=no", f"--jobs={WORKERS}", f"--artifact-dir={ARTIFACTS}"]
        return ["cargo", "gamma", "run", *options, *(f"--file={file}" for file in files)]

    def work(self, copy: Path, usage: Usage) -> Work:
        if usage.stopped:
            raise BenchError("cargo-gamma reports only at its end; raise --peer-limit")
        path = copy / ARTIFACTS / "gamma-report.json"
        if not path.exists():
            raise BenchError(f"cargo-gamma exited {usage.exit_code} without a report")
        mutants = [
            (name, mutant)
            for name, file in json.loads(path.read_bytes())["files"].items()
            for mutant in file["mutants"]
            if mutant["status"] != "Ignored"
        ]
        tested = sum(mutant["status"] in TESTS_RAN for _, mutant in mutants)
        lines = {(name, mutant["location"]["start"]["line"]) for name, mutant in mutants}
        return Work(tested, tested / usage.seconds, lines)
