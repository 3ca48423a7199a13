"""cargo-gamma, which builds all mutants at once and runs no doctests. It is taken from PATH."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Usage
from bench.peers.cargo_mutants import require
from bench.tool import WORKERS, BenchError, Work, work_in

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
        path = copy / ARTIFACTS / "gamma-report.json"
        if not path.exists():
            raise BenchError(f"cargo-gamma exited {usage.exit_code} without a report")
        return work_in(json.loads(path.read_bytes()))
