"""Installs a peer beside the packages of a Python project."""

import subprocess
from pathlib import Path


def install(copy: Path, *requirements: str) -> Path:
    """Returns the folder of the environment's programs."""
    programs = copy / ".venv/bin"
    pip = [str(programs / "python"), "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "--disable-pip-version-check", *requirements], cwd=copy, check=True)
    return programs
