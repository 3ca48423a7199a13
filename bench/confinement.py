"""Times each subject without confinement and with each kind of it, in turns."""

import argparse
import statistics
from pathlib import Path

from bench.__main__ import run
from bench.incisor import RELEASE_BUILD, Incisor
from bench.subjects import SUBJECTS
from bench.tool import BenchError


def cost(binary: Path, kind: str, project: Path, runs: int) -> str:
    seconds: dict[str, list[float]] = {"none": [], kind: []}
    for _ in range(runs):
        for wanted, times in seconds.items():
            tool = Incisor(binary, wanted, wanted != "none", kind == "namespaces")
            done = run(tool, project, SUBJECTS[project.name].files)
            if not done.work.split.endswith(wanted):
                raise BenchError(f"this system does not offer {wanted}")
            times.append(done.usage.seconds)
    plain, confined = map(statistics.median, seconds.values())
    return f"{plain:.1f} to {confined:.1f} s, {confined / plain - 1:+.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.confinement", description=__doc__)
    parser.add_argument("--subjects", type=Path, metavar="DIR", required=True)
    parser.add_argument("names", nargs="+", metavar="NAME", choices=SUBJECTS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--incisor", type=Path, default=RELEASE_BUILD, metavar="BINARY")
    args = parser.parse_args()

    print("| Subject | Namespaces | Landlock |\n|---|--:|--:|")
    for name in args.names:
        costs = [
            cost(args.incisor.resolve(), kind, args.subjects / name, args.runs)
            for kind in ("namespaces", "landlock")
        ]
        print(f"| {name} | {' | '.join(costs)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        raise SystemExit(error) from None
