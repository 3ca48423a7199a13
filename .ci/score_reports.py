"""Checks that `incisor score` gives each report in a folder the figures in its expected.json."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def main(incisor: Path, folder: Path) -> int:
    expected = json.loads((folder / "expected.json").read_text())
    wrong = 0
    for name, figures in expected.items():
        with tempfile.TemporaryDirectory() as project:
            command = [str(incisor), "-C", project, "score", str(folder / name), "--json"]
            printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
        overall = json.loads(printed).get("overall")
        if overall != figures:
            wrong += 1
            print(f"{name}: expected {figures}, got {overall}")
    print(f"{wrong} of {len(expected)} reports scored wrongly")
    return 1 if wrong or not expected else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()))
