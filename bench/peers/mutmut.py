"""mutmut, installed into the project's own `.venv`."""

import json
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Usage
from bench.peers.venv import install
from bench.tool import WORKERS, BenchError, Work

VERSION = "3.10.0"
# Exit codes that it records for mutants with no tests, skipped ones and ill-typed ones.
NOT_TESTED = {None, 5, 33, 34, 37}


@dataclass(frozen=True)
class Mutmut:
    name: str = f"mutmut {VERSION}"

    def prepare(self, copy: Path, files: list[str]) -> list[str]:
        programs = install(copy, f"mutmut=={VERSION}")
        # It runs the tests on a copy of the source folders, so it needs them whole.
        sources = sorted({Path(file).parts[0] for file in files})
        wanted = [f"{file}/*" if (copy / file).is_dir() else file for file in files]
        # As Django's settings may be.
        modules = sorted(it.name for it in copy.glob("*.py") if it.name not in sources)
        others = modules + [it.name for it in copy.glob("pytest.ini")]
        with (copy / "pyproject.toml").open("a") as config:
            config.write(f"\n[tool.mutmut]\nsource_paths = {json.dumps(sources)}\n")
            config.write(f"also_copy = {json.dumps(others)}\n")
            config.write(f"only_mutate = {json.dumps(wanted)}\n")
        return [str(programs / "mutmut"), "run", f"--max-children={WORKERS}"]

    def work(self, copy: Path, usage: Usage) -> Work:
        if usage.exit_code != 0:
            raise BenchError(f"mutmut exited {usage.exit_code}")
        tested, lines = 0, set[tuple[str, int]]()
        for file in (copy / "mutants").rglob("*.py.meta"):
            meta = json.loads(file.read_bytes())
            path = file.relative_to(copy / "mutants").with_suffix("").as_posix()
            tested += sum(code not in NOT_TESTED for code in meta["exit_code_by_key"].values())
            lines.update((path, span[0]) for span in meta["source_span_by_key"].values())
        return Work(tested, lines)
