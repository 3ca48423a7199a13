"""StrykerJS, with per-test coverage."""

import json
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from bench.measure import Usage
from bench.tool import TESTS_RAN, WORKERS, BenchError, Work, projected_rate

VERSION = "9.6.1"
REPORTER = Path(__file__).with_name("stryker-events.mjs")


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
        shutil.copy(REPORTER, copy)
        config = {
            "testRunner": self.runner,
            "coverageAnalysis": "perTest",
            "concurrency": WORKERS,
            "mutate": files,
            "plugins": [plugin, f"./{REPORTER.name}"],
            "reporters": ["json", "events"],
            **self.options,
        }
        (copy / "stryker.bench.json").write_text(json.dumps(config))
        return [str(copy / "node_modules/.bin/stryker"), "run", "stryker.bench.json"]

    def work(self, copy: Path, usage: Usage) -> Work:
        log = copy / "stryker-events.jsonl"
        if usage.exit_code != 0 and not usage.stopped:
            raise BenchError(f"Stryker exited {usage.exit_code}")
        if not log.exists():
            raise BenchError("Stryker did not get past its dry run")
        plan, *results = map(json.loads, log.read_bytes().splitlines())
        end = usage.started_at + usage.seconds
        tested = sum(
            result["status"] in TESTS_RAN and (not usage.stopped or result["at"] <= end)
            for result in results
        )
        if usage.stopped:
            set_up = plan["at"] - usage.started_at
            rate = projected_rate(plan["covered"], tested, set_up, usage.seconds)
        else:
            rate = tested / usage.seconds
        return Work(tested, rate, {(path, line) for path, line in plan["lines"]})
