"""fermut, installed into the project's own `.venv`. Recording its coverage is part of the run."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Usage
from bench.peers.venv import install
from bench.tool import WORKERS, BenchError, Work

VERSION = "0.6.1"
COVERAGE_PLUGIN = "pytest-cov==7.0.0"
REPORT = "fermut-report.json"
# It looks for equivalent mutants among those that have survived.
TESTS_RAN = {"killed", "survived", "timed_out", "equivalent"}


@dataclass(frozen=True)
class Fermut:
    name: str = f"fermut {VERSION}"

    def prepare(self, copy: Path, files: list[str]) -> list[str]:
        programs = install(copy, f"fermut=={VERSION}", COVERAGE_PLUGIN)
        # It takes one source folder, and the files to leave out of it.
        folders = {Path(file).parts[0] for file in files}
        if len(folders) != 1:
            raise BenchError("fermut needs all the files in one folder")
        source = copy / folders.pop()
        excluded = [
            f"--exclude={path.relative_to(source)}"
            for path in sorted(source.rglob("*.py"))
            if not any(path.is_relative_to(copy / file) for file in files)
        ]
        fermut, python = str(programs / "fermut"), f"--python={programs / 'python'}"
        record = [fermut, "coverage", f"--source={source}", "--tests=tests", python]
        # Like incisor by default, it runs no type checker.
        options = [f"--jobs={WORKERS}", "--coverage=.coverage", "--no-ty-filter", "--no-fail"]
        run = [fermut, "run", str(source), "--tests=tests", python, f"--json={REPORT}", *options]
        return ["sh", "-c", f"{shlex.join(record)} && {shlex.join(run + excluded)}"]

    def work(self, copy: Path, usage: Usage) -> Work:
        if usage.exit_code != 0:
            raise BenchError(f"fermut exited {usage.exit_code}")
        outcomes = json.loads((copy / REPORT).read_bytes())["outcomes"]
        tested = sum(outcome["status"] in TESTS_RAN for outcome in outcomes)
        mutants = [outcome["mutant"] for outcome in outcomes]
        lines = {(Path(it["file"]).relative_to(copy).as_posix(), it["line"]) for it in mutants}
        return Work(tested, lines)
