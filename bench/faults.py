"""Disturbs runs on a real project at random, and compares their verdicts with an undisturbed run's.

It signals only the processes that it started and their descendants.
"""

import argparse
import hashlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bench.incisor import RELEASE_BUILD
from bench.measure import descendants

MEANINGS = {"Killed": True, "Timeout": True, "Survived": False, "NoCoverage": False}
PATIENCE_SECONDS = 20


@dataclass(frozen=True)
class Trial:
    command: list[str]
    project: Path
    scratch: Path

    def start(self, name: str, *flags: str) -> subprocess.Popen[bytes]:
        (self.scratch / name).unlink(missing_ok=True)
        command = [*self.command, *flags, "--report", str(self.scratch / name)]
        environment = {**os.environ, "TMPDIR": str(self.scratch / "tmp")}
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            command, cwd=self.project, env=environment, stdout=quiet, stderr=quiet
        )

    def verdicts(self, name: str) -> dict[str, bool]:
        if not (self.scratch / name).exists():
            return {}
        report = json.loads((self.scratch / name).read_bytes())
        mutants = [it for file in report["files"].values() for it in file["mutants"]]
        judged = [it for it in mutants if it["status"] in MEANINGS]
        return (
            {} if report["incisor"]["void"] else {it["id"]: MEANINGS[it["status"]] for it in judged}
        )

    def digest(self) -> str:
        digest = hashlib.sha256()
        for path in sorted(self.project.rglob("*")):
            if ".incisor" not in path.parts and path.is_file():
                digest.update(bytes(path) + path.read_bytes())
        return digest.hexdigest()

    def leftovers(self) -> list[str]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            left = [it.name for it in (self.scratch / "tmp").iterdir()]
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    if b"TMPDIR=" + bytes(self.scratch) in (process / "environ").read_bytes():
                        left.append(f"process {process.name}")
            if not left or time.monotonic() > deadline:
                return left
            time.sleep(0.1)


def disturb(trial: Trial, fault: str, rng: random.Random, usual_seconds: float) -> None:
    """Leaves reports named `a` and `b`."""
    run = trial.start("a", "--fresh")
    if fault == "twice":
        trial.start("b", "--fresh").wait()
    elif fault == "load":
        spin = [sys.executable, "-c", "while True: pass"]
        count = 2 * (os.cpu_count() or 1)
        spinners = [subprocess.Popen(spin, start_new_session=True) for _ in range(count)]
        try:
            run.wait()
        finally:
            for spinner in spinners:
                spinner.kill()
                spinner.wait()
    elif fault == "workers":
        for _ in range(6):
            time.sleep(rng.uniform(0, usual_seconds / 3))
            if run.poll() is None and (victims := sorted(descendants({run.pid}) - {run.pid})):
                with suppress(ProcessLookupError):
                    os.kill(rng.choice(victims), signal.SIGKILL)
    else:
        time.sleep(rng.uniform(0, usual_seconds))
        run.send_signal(signal.Signals[fault])
        run.wait()
        if left := trial.leftovers():
            raise SystemExit(f"{fault} left {left}")
        trial.start("b").wait()
    run.wait()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.faults", description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="for `incisor mutate`")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--incisor", type=Path, default=RELEASE_BUILD, metavar="BINARY")
    args = parser.parse_args()
    rng, failed = random.Random(args.seed), False
    with tempfile.TemporaryDirectory(prefix="faults é ") as scratch:
        command = [str(args.incisor.resolve()), "mutate", "--jobs=2", *args.paths]
        trial = Trial(command, args.project.resolve(), Path(scratch).resolve())
        (trial.scratch / "tmp").mkdir()
        before, began = trial.digest(), time.monotonic()
        trial.start("right", "--fresh").wait()
        right, usual_seconds = trial.verdicts("right"), time.monotonic() - began
        if not right:
            raise SystemExit("the undisturbed run gave no verdict")
        for fault in ["SIGKILL", "SIGKILL", "SIGTERM", "workers", "workers", "twice", "load"]:
            (trial.scratch / "b").unlink(missing_ok=True)
            disturb(trial, fault, rng, usual_seconds)
            given = [*trial.verdicts("a").items(), *trial.verdicts("b").items()]
            wrong = [name for name, verdict in given if right.get(name) != verdict]
            left, changed = trial.leftovers(), trial.digest() != before
            print(f"{fault}: {len(given)} verdicts, {wrong=}, {left=}, {changed=}", flush=True)
            failed |= bool(wrong or left or changed)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
