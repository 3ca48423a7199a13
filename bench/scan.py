"""Times `incisor scan` and Semgrep on the same files, and on ten copies of them."""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from bench.measure import measure
from bench.tool import BenchError

HERE = Path(__file__).resolve().parent
# One defect for each detector. A tool that misses one did not do the work that is timed.
PLANTED = {
    "fallback-secret": 'const key = process.env.JWT_SECRET || "dev";',
    "default-credentials": 'create({ username: "admin", password: "admin123" });',
    "fail-open": "function verify(it) { if (!config.secret) { return true; } return same(it); }",
    "weak-crypto": 'const stored = crypto.createHash("md5").update(password);',
    "permissive-access": "const agent = new Agent({ rejectUnauthorized: false });",
    "debug-enabled": "const server = new ApolloServer({ introspection: true });",
}


def lay_out(sources: Path, project: Path, copies: int) -> int:
    """Makes a project in which neither tool skips tests, and returns its number of lines."""
    for copy in range(copies):
        shutil.copytree(sources, project / f"copy{copy}")
    (project / "planted.ts").write_text("\n".join(PLANTED.values()) + "\n")
    (project / "incisor.toml").write_text('[scan]\ninclude = ["**"]\n')
    (project / ".semgrepignore").touch()
    return sum(path.read_bytes().count(b"\n") for path in project.rglob("*.[jt]s"))


def time_tool(command: list[str], project: Path, runs: int) -> tuple[float, int]:
    """The median time after a run that warms the disk cache, and the number of findings."""
    log, sarif = project.parent / "log", project.parent / "result.sarif"
    seconds = []
    for _ in range(1 + runs):
        sarif.unlink(missing_ok=True)
        usage = measure([*command, str(sarif)], project, log)
        if usage.exit_code not in (0, 1) or not sarif.exists():
            raise BenchError(f"{command[0]} exited with {usage.exit_code}:\n{log.read_text()}")
        seconds.append(usage.seconds)
    results = json.loads(sarif.read_text())["runs"][0]["results"]
    planted = [it["ruleId"] for it in results if "planted.ts" in json.dumps(it["locations"])]
    if missed := [name for name in PLANTED if not any(name in rule for rule in planted)]:
        raise BenchError(f"{command[0]} missed the planted {', '.join(missed)}")
    return statistics.median(seconds[1:]), len(results) - len(planted)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.scan", description=__doc__)
    parser.add_argument("sources", type=Path, help="a folder of JavaScript or TypeScript")
    parser.add_argument("--incisor", type=Path, default=HERE.parent / "target/release/incisor")
    parser.add_argument("--semgrep", default="semgrep", help="the program to run")
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10], metavar="N")
    arguments = parser.parse_args()
    ours = [str(arguments.incisor.resolve()), "scan", "--detector", ",".join(PLANTED), "--sarif"]
    theirs = [arguments.semgrep, "scan", "--config", str(HERE / "peers/semgrep.yml")]
    theirs += ["--metrics=off", "--disable-version-check", "--no-git-ignore", "--quiet"]
    theirs += ["--jobs=2", "--sarif", "--output"]

    print("| Copies | Lines | incisor | Semgrep | Ratio | Other findings, incisor and Semgrep |")
    print("|---|---|---|---|---|---|")
    for copies in arguments.copies:
        with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
            project = Path(scratch) / "project"
            lines = lay_out(arguments.sources, project, copies)
            own, own_found = time_tool(ours, project, arguments.runs)
            peer, peer_found = time_tool(theirs, project, arguments.runs)
        cells = [copies, f"{lines:,}", f"{own:.3f} s", f"{peer:.2f} s", f"{peer / own:.1f}"]
        print("|", " | ".join(map(str, [*cells, f"{own_found}, {peer_found}"])), "|", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(str(error))
