"""StrykerJS, with per-test coverage."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from bench.measure import Usage
from bench.tool import WORKERS, BenchError, Work, work_in

VERSION = "9.6.1"


@dataclass(frozen=True)
class Stryker:
    runner: str
    options: dict[str, object] = field(default_factory=dict)
    """What the runner's plugin needs in order to run the same tests as the test script."""

    @property
    def name(self) -> str:
        return f"StrykerJS {VERSION}"

    def prepare(self, copy: Path, files: list[str]) -> list[str]:
        plugin = f"@stryker-mutator/{self.runner}-runner"
        install = ["npm", "install", "--save-dev", "--no-audit", "--no-fund", "--ignore-scripts"]
        packages = [f"@stryker-mutator/core@{VERSION}", f"{plugin}@{VERSION}"]
        subprocess.run([*install, *packages], cwd=copy, check=True, stdout=subprocess.DEVNULL)
        config = {
            "testRunner": self.runner,
            "coverageAnalysis": "perTest",
            "concurrency": WORKERS,
            "mutate": files,
            "plugins": [plugin],
            "reporters": ["json"],
            # Express serves no file from below the usual one, whose name starts with a dot.
            "tempDirName": "stryker-tmp",
            **self.options,
        }
        (copy / "stryker.bench.json").write_text(json.dumps(config))
        return [str(copy / "node_modules/.bin/stryker"), "run", "stryker.bench.json"]

    def work(self, copy: Path, usage: Usage) -> Work:
        if usage.exit_code != 0:
            raise BenchError(f"Stryker exited {usage.exit_code}")
        return work_in(json.loads((copy / "reports/mutation/mutation.json").read_bytes()))
