"""Times each subject unconfined, in namespaces and under Landlock, in turns."""

import argparse
import statistics
from pathlib import Path

from bench.__main__ import run
from bench.incisor import RELEASE_BUILD, Incisor
from bench.subjects import SUBJECTS
from bench.tool import BenchError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.confinement", description=__doc__)
    parser.add_argument("--subjects", type=Path, metavar="DIR", required=True)
    parser.add_argument("names", nargs="+", metavar="NAME", choices=SUBJECTS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--incisor", type=Path, default=RELEASE_BUILD, metavar="BINARY")
    args = parser.parse_args()
    tools = [Incisor(args.incisor.resolve(), it, it) for it in ("none", "namespaces", "landlock")]

    print("| Subject | Unconfined | Namespaces | Landlock |\n|---|--:|--:|--:|")
    for name in args.names:
        seconds: list[list[float]] = [[] for _ in tools]
        for _ in range(args.runs):
            for tool, times in zip(tools, seconds, strict=True):
                done = run(tool, args.subjects / name, SUBJECTS[name].files, None)
                times.append(done.usage.seconds)
        plain, *confined = map(statistics.median, seconds)
        costs = " | ".join(f"{it:.1f} s, {it / plain - 1:+.0%}" for it in confined)
        print(f"| {name} | {plain:.1f} s | {costs} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        raise SystemExit(error) from None
