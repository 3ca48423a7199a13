"""irradiate, installed into the project's own `.venv`."""

import json
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Usage
from bench.peers.venv import install
from bench.tool import TESTS_RAN, WORKERS, BenchError, Work

VERSION = "0.4.3"
REPORT = "irradiate-report.json"


@dataclass(frozen=True)
class Irradiate:
    name: str = f"irradiate {VERSION}"

    def prepare(self, copy: Path, files: list[str]) -> list[str]:
        programs = install(copy, f"irradiate=={VERSION}")
        options = [f"--workers={WORKERS}", f"--python={programs / 'python'}", "--covered-only"]
        report = ["--report=json", f"--output={REPORT}"]
        return [str(programs / "irradiate"), "run", *options, *report, *files]

    def work(self, copy: Path, usage: Usage) -> Work:
        if usage.stopped:
            raise BenchError("irradiate did not finish; raise --peer-limit")
        if not (copy / REPORT).exists():
            raise BenchError(f"irradiate exited {usage.exit_code} without a report")
        # It names each file from the folder that its package is imported from.
        mutants = [
            (name if (copy / name).exists() else f"src/{name}", mutant)
            for name, file in json.loads((copy / REPORT).read_bytes())["files"].items()
            for mutant in file["mutants"]
        ]
        tested = sum(mutant["status"] in TESTS_RAN for _, mutant in mutants)
        lines = {(name, mutant["location"]["start"]["line"]) for name, mutant in mutants}
        return Work(tested, tested / usage.seconds, lines)
