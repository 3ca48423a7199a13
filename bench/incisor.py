"""incisor's side of the benchmark."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from bench.measure import Usage
from bench.tool import WORKERS, BenchError, Work, work_in

RELEASE_BUILD = Path(__file__).resolve().parent.parent / "target/release/incisor"


@dataclass(frozen=True)
class Incisor:
    binary: Path
    name: str = "incisor"
    is_confined: bool = True
    has_namespaces: bool = True

    def prepare(self, copy: Path, files: list[str]) -> list[str]:
        # With a break score of 0, only a run that measured too little can fail.
        options = ["--fresh", "--kind=standard", "--break=0", "--timings", f"--jobs={WORKERS}"]
        options += ["--no-confine"] * (not self.is_confined)
        setting = ["env", "INCISOR_NAMESPACES=0"] * (not self.has_namespaces)
        return [*setting, str(self.binary), "mutate", *options, *files]

    def work(self, copy: Path, usage: Usage) -> Work:
        if usage.exit_code != 0:
            raise BenchError(f"incisor exited {usage.exit_code}")
        report = json.loads((copy / ".incisor/report.json").read_bytes())
        timings = report["incisor"]["timings"]
        costs = [(it["stage"], it["ms"]) for it in timings["stages"]]
        costs += [("floor", timings["floorMs"])] if timings["floorMs"] else []
        split = ", ".join(f"{stage} {ms / 1000:.1f}" for stage, ms in costs)
        split += f"; confinement: {report['incisor']['confinement']}"
        return replace(work_in(report), split=split)
