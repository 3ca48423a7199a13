"""Times `incisor scan` and Semgrep on the same files, and on ten copies of them."""

import argparse
import json
import resource
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.measure import measure
from bench.tool import BenchError

HERE = Path(__file__).resolve().parent


@dataclass
class Contest:
    rules: str
    planted: dict[str, str]
    """One defect for each detector. A tool that misses one did not do the work that is timed."""


DEFAULTS = Contest(
    "semgrep.yml",
    {
        "fallback-secret": 'const key = process.env.JWT_SECRET || "dev";',
        "default-credentials": 'create({ username: "admin", password: "admin123" });',
        "fail-open": "function verify(x) { if (!config.secret) { return true; } return same(x); }",
        "weak-crypto": 'const stored = crypto.createHash("md5").update(password);',
        "permissive-access": "const agent = new Agent({ rejectUnauthorized: false });",
        "debug-enabled": "const server = new ApolloServer({ introspection: true });",
    },
)
FLOWS = Contest(
    "semgrep-taint.yml",
    {
        "command-injection": '(req, res) => require("child_process").execSync(req.query.a);',
        "code-injection": "(req, res) => eval(req.body.a);",
        "path-traversal": '(req, res) => require("fs").readFileSync(req.params.a);',
        "sql-injection": '(req, res) => db.query("SELECT " + req.query.a);',
        "open-redirect": "(req, res) => res.redirect(req.query.a);",
    },
)


@dataclass
class Result:
    seconds: float
    cpu_seconds: float
    peak_mb: int
    findings: int


def lay_out(sources: Path, project: Path, copies: int, contest: Contest) -> int:
    """Makes a project in which neither tool skips tests, and returns its number of lines."""
    for copy in range(copies):
        shutil.copytree(sources, project / f"copy{copy}")
    (project / "planted.ts").write_text("\n".join(contest.planted.values()) + "\n")
    (project / "incisor.toml").write_text('[scan]\ninclude = ["**"]\n')
    (project / ".semgrepignore").touch()
    code = [*project.rglob("*.[jt]s"), *project.rglob("*.py")]
    return sum(path.read_bytes().count(b"\n") for path in code)


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_tool(command: list[str], project: Path, runs: int, contest: Contest) -> Result:
    """The medians. Laying the project out has warmed the disk cache."""
    log, sarif = project.parent / "log", project.parent / "result.sarif"
    seconds, cpu_seconds, peak_kb = [], [], 0
    for _ in range(runs):
        sarif.unlink(missing_ok=True)
        before = cpu_seconds_of_children()
        usage = measure([*command, str(sarif)], project, log)
        if usage.exit_code not in (0, 1) or not sarif.exists():
            raise BenchError(f"{command[0]} exited with {usage.exit_code}:\n{log.read_text()}")
        seconds.append(usage.seconds)
        cpu_seconds.append(cpu_seconds_of_children() - before)
        peak_kb = max(peak_kb, usage.peak_pss_kb)
    results = json.loads(sarif.read_text())["runs"][0]["results"]
    planted = [it["ruleId"] for it in results if "planted.ts" in json.dumps(it["locations"])]
    if missed := [name for name in contest.planted if not any(name in rule for rule in planted)]:
        raise BenchError(f"{command[0]} missed the planted {', '.join(missed)}")
    medians = statistics.median(seconds), statistics.median(cpu_seconds)
    return Result(*medians, peak_kb // 1024, len(results) - len(planted))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.scan", description=__doc__)
    parser.add_argument("sources", type=Path, help="a folder of JavaScript, TypeScript or Python")
    parser.add_argument("--flows", action="store_true", help="time the injection detectors")
    parser.add_argument("--incisor", type=Path, default=HERE.parent / "target/release/incisor")
    parser.add_argument("--semgrep", default="semgrep", help="the program to run")
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10], metavar="N")
    arguments = parser.parse_args()
    contest = FLOWS if arguments.flows else DEFAULTS
    detectors = ",".join(contest.planted)
    ours = [str(arguments.incisor.resolve()), "scan", "--detector", detectors, "--sarif"]
    theirs = [arguments.semgrep, "scan", "--config", str(HERE / "peers" / contest.rules)]
    theirs += ["--metrics=off", "--disable-version-check", "--no-git-ignore", "--quiet"]
    theirs += ["--jobs=2", "--sarif", "--output"]

    print("| Copies | Lines | Tool | Time | Ratio | Lines / CPU s | Memory | Other findings |")
    print("|---|---|---|---|---|---|---|---|")
    for copies in arguments.copies:
        with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
            project = Path(scratch) / "project"
            lines = lay_out(arguments.sources, project, copies, contest)
            own, peer = (time_tool(it, project, arguments.runs, contest) for it in (ours, theirs))
        for tool, it in (("incisor", own), ("Semgrep", peer)):
            times = f"{it.seconds:.2f} s | {it.seconds / own.seconds:.1f}"
            costs = f"{lines / it.cpu_seconds:,.0f} | {it.peak_mb} MB | {it.findings}"
            print(f"| {copies} | {lines:,} | {tool} | {times} | {costs} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(str(error))
