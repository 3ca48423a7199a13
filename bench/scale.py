"""Measures incisor's own time and memory, without its runners', on large generated inputs."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench.incisor import RELEASE_BUILD

VITEST = Path(__file__).resolve().parent.parent / "target/toolchains/vitest-3/node_modules"
MUTANTS_PER_FILE = 100
TESTED_EVERY = 10


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def own_cost(command: list[str], folder: Path) -> str:
    began, peak_kb = time.monotonic(), 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as process:
        facts = Path(f"/proc/{process.pid}")
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            peak = (facts / "status").read_text().partition("VmHWM:")[2].split()
            peak_kb = int(peak[0]) if peak else peak_kb
            time.sleep(0.005)
        ticks = sum(map(int, (facts / "stat").read_text().rpartition(")")[2].split()[11:13]))
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} exited {process.returncode}")
    wall, cpu = time.monotonic() - began, ticks / os.sysconf("SC_CLK_TCK")
    return f"{wall:.1f} s; incisor itself {cpu:.1f} s of CPU and {peak_kb // 1024} MB"


def mutants(binary: str, scratch: Path) -> None:
    """Vitest tests one file in ten, and notices nine in ten of its mutants."""
    if not VITEST.is_dir():
        raise SystemExit(f"{VITEST} is missing; run scripts/toolchains")
    (scratch / "node_modules").symlink_to(VITEST)
    for count in (10_000, 100_000):
        project = scratch / str(count)
        write(project / "package.json", '{"type": "module", "scripts": {"test": "vitest run"}}')
        flags = "".join(f"export const flag{at} = true;\n" for at in range(MUTANTS_PER_FILE))
        checks = "".join(f"flags.flag{at} && " for at in range(MUTANTS_PER_FILE) if at % 10)
        for number in range(count // MUTANTS_PER_FILE):
            write(project / f"src/{number}.js", flags)
            if number % TESTED_EVERY == 0:
                write(
                    project / f"test/{number}.test.js",
                    f'import {{ test, expect }} from "vitest";\n'
                    f'import * as flags from "../src/{number}.js";\n'
                    f'test("flags", () => expect({checks}true).toBe(true));\n',
                )
        for run in ("cold", "unchanged rerun"):
            print(f"{count} mutants, {run}: {own_cost([binary, 'mutate', '-j2'], project)}")


def dependencies(binary: str, scratch: Path) -> None:
    project, begun = scratch / "project", scratch / "begun"
    os.environ["INCISOR_WRITABLE"] = str(scratch)
    for number in range(100_000):
        write(project / f"node_modules/p{number // 100}/d{number // 10 % 10}/{number}.js", "0;\n")
    write(project / "flag.js", "exports.a = true;\nexports.b = true;\n")
    write(project / "incisor.toml", "[mutate]\ncommand = 'mkdir -p $INCISOR_WORKER'\n")
    write(project / ".gitignore", "node_modules\n")
    subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
    began = time.time()
    cost = own_cost([binary, "mutate", "-j2", "--", str(begun)], project)
    print(f"100000 files: the first test starts after {begun.stat().st_mtime - began:.2f} s")
    print(f"100000 files, the whole run: {cost}")


def report(binary: str, scratch: Path) -> None:
    place = {"line": 1, "column": 1}
    mutant = {"id": "1", "mutatorName": "M", "replacement": "a", "status": "Killed"}
    details = {"location": {"start": place, "end": place}, "coveredBy": list("0123456789")}
    file = {"language": "js", "source": "a > b;\n" * 300, "mutants": [mutant | details] * 100}
    count = (200 << 20) // len(json.dumps(file))
    write(scratch / "big.json", json.dumps({"files": {f"src/{n}.js": file for n in range(count)}}))
    write(scratch / "mutation-floors.json", '{"default": 50, "floors": {"src": 60}}')
    for command in ("score", "floors"):
        print(f"200 MB, {count * 100} mutants, {command}:", end=" ")
        print(own_cost([binary, command, "big.json"], scratch))


def main() -> None:
    cases: list[Callable[[str, Path], None]] = [mutants, dependencies, report]
    parser = argparse.ArgumentParser(prog="python3 -m bench.scale", description=__doc__)
    parser.add_argument("--only", choices=[case.__name__ for case in cases])
    parser.add_argument("--incisor", type=Path, default=RELEASE_BUILD, metavar="BINARY")
    args = parser.parse_args()
    for case in cases:
        if args.only in (None, case.__name__):
            with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
                case(str(args.incisor.resolve()), Path(scratch))


if __name__ == "__main__":
    main()
