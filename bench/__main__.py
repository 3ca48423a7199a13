"""Runs incisor, then its peers to their end: same files, 2 workers, cold, each on its own copy."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.incisor import RELEASE_BUILD, Incisor
from bench.measure import Usage, measure
from bench.subjects import PEERS, SUBJECTS
from bench.tool import BenchError, Tool, Work

CACHES = shutil.ignore_patterns(".incisor", ".stryker-tmp", ".vite", ".vite-temp", "__pycache__")
EXAMPLES = """examples:
  python3 -m bench --subjects ~/subjects                 every subject
  python3 -m bench --subjects ~/subjects zod --reports ~/reports
  python3 -m bench --project ~/shop 'src/*.ts'

subjects:
""" + "\n".join(f"  {name}: {s.package}, {' '.join(s.files)}" for name, s in SUBJECTS.items())


@dataclass(frozen=True)
class Run:
    tool: str
    usage: Usage
    work: Work

    @property
    def rate(self) -> float:
        return self.work.tested / self.usage.seconds


def run(tool: Tool, project: Path, files: list[str], reports: Path | None = None) -> Run:
    print(f"{project.name}: running {tool.name}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        copy, log = Path(scratch).resolve() / "project", Path(scratch) / "log"
        shutil.copytree(project, copy, symlinks=True, ignore=CACHES)
        # So that nothing is kept from an earlier run.
        cold = ["env", f"XDG_CACHE_HOME={Path(scratch) / 'cache'}"]
        usage = measure(cold + tool.prepare(copy, files), copy, log)
        try:
            work = tool.work(copy, usage)
            if work.tested == 0:
                raise BenchError(f"{tool.name} ran tests for no mutant")
        except BenchError as error:
            raise BenchError(f"{log.read_text(errors='replace')[-4000:]}\n{error}") from None
        if reports:
            shutil.copy(copy / ".incisor/report.json", reports / f"{project.name}.json")
        return Run(tool.name, usage, work)


def show(title: str, ours: Run, peers: list[Run]) -> None:
    print(f"\n### {title}\n")
    print("| Tool | Wall time | Mutants tested | Per second | Peak PSS | Peak RSS |")
    print("|---|--:|--:|--:|--:|--:|")
    for each in (ours, *peers):
        usage = each.usage
        print(
            f"| {each.tool} | {usage.seconds:.1f} s | {each.work.tested} | {each.rate:.2f} "
            f"| {usage.peak_pss_kb // 1024} MB | {usage.peak_rss_kb // 1024} MB |"
        )
    peer = max(peers, key=lambda it: it.rate)
    missed = sorted(peer.work.lines - ours.work.lines)
    theirs = len(peer.work.lines)
    print(f"\nRatio of rates, to {peer.tool}: {ours.rate / peer.rate:.1f}")
    print(f"Its mutated lines that incisor mutates: {1 - len(missed) / theirs:.1%} of {theirs}")
    print(f"incisor's seconds: {ours.work.split}", flush=True)
    if missed:
        print("Only the peer mutates:", ", ".join(f"{path}:{line}" for path, line in missed[:20]))


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench",
        description=__doc__,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--subjects", type=Path, metavar="DIR", help="holds a folder per subject")
    where.add_argument("--project", type=Path, metavar="DIR", help="any project, installed")
    parser.add_argument("names", nargs="*", metavar="NAME", help="subjects, or a project's files")
    parser.add_argument("--peer", choices=PEERS, action="append", help="in place of the usual ones")
    parser.add_argument("--reports", type=Path, metavar="DIR", help="keep incisor's, for an audit")
    parser.add_argument("--incisor", type=Path, default=RELEASE_BUILD, metavar="BINARY")
    args = parser.parse_args()

    if args.project and not args.names:
        parser.error("name the files to mutate")
    if args.subjects and (unknown := set(args.names) - SUBJECTS.keys()):
        parser.error(f"no subject named {', '.join(unknown)}; there are: {', '.join(SUBJECTS)}")
    if args.project:
        jobs = [(args.project.resolve(), args.names, ["stryker-vitest"])]
    else:
        names = args.names or SUBJECTS
        jobs = [(args.subjects / n, SUBJECTS[n].files, SUBJECTS[n].peers) for n in names]
    for folder, _, _ in jobs:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if not args.incisor.is_file():
        parser.error(f"{args.incisor} is missing; run `cargo build --release`")
    if not Path("/proc/self/smaps_rollup").exists():
        parser.error("measuring memory needs Linux's /proc/PID/smaps_rollup")

    try:
        for folder, files, peers in jobs:
            ours = run(Incisor(args.incisor.resolve()), folder, files, args.reports)
            theirs = [run(PEERS[peer], folder, files) for peer in args.peer or peers]
            show(f"{folder.name}: {' '.join(files)}", ours, theirs)
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
