"""Installs a peer beside the packages of a Python project."""

import subprocess
from pathlib import Path


def install(copy: Path, *requirements: str) -> Path:
    """Returns the folder of the environment's programs."""
    programs = copy / ".venv/bin"
    pip = [str(programs / "python"), "-m", "pip", "install", "--quiet"]
    # The copied environment still imports the project from the folder that it was copied from.
    wanted = ["--editable=.", *requirements]
    subprocess.run([*pip, "--disable-pip-version-check", *wanted], cwd=copy, check=True)
    return programs
