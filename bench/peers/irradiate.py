"""irradiate, installed into the project's own `.venv`."""

import json
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Usage
from bench.peers.venv import install
from bench.tool import WORKERS, BenchError, Work, work_in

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
        if not (copy / REPORT).exists():
            raise BenchError(f"irradiate exited {usage.exit_code} without a report")
        work = work_in(json.loads((copy / REPORT).read_bytes()))
        # It names each file from the folder that its package is imported from.
        lines = {(name if (copy / name).exists() else f"src/{name}", at) for name, at in work.lines}
        return Work(work.tested, lines)
