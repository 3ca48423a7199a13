"""What incisor tells the shim about the project, and how the shim answers."""

import json
import os
from collections.abc import Mapping
from typing import Any, NoReturn

HOME = __file__.rsplit(os.sep, 3)[0]

with open(os.path.join(HOME, "setup.json"), encoding="utf-8") as _file:
    _setup = json.load(_file)

OWNER_ROOT: str = _setup["ownerRoot"]
OWNER_PROJECT: str = _setup["ownerProject"]
ROOT: str = _setup["root"]
PROJECT: str = _setup["project"]
SPOOL: str = _setup["spool"]
IMPORT_ROOTS: list[str] = _setup["importRoots"]
INSTALLED_COPIES: list[tuple[str, str]] = _setup["installedCopies"]
"""Each name that the environment has a copy of, with the folder that it was copied from."""
SERVICES: str = _setup["services"]
"""A file for the endings of addresses at which this worker keeps to a part of its own."""
WORKER = os.environ.get("INCISOR_WORKER", "0")
TEMP = os.environ["TMPDIR"]
CACHE = os.path.join(TEMP, "pytest-cache")


def narrowed_files() -> list[str] | None:
    """The only test files to collect. incisor may name them after the shim has started."""
    try:
        with open(os.path.join(HOME, "narrowed.json"), encoding="utf-8") as file:
            files: list[str] = json.load(file)
            return files
    except FileNotFoundError:
        return None


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def is_installed(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def is_own(path: object) -> bool:
    """Whether it is a file of the project: its code, its tests or a conftest."""
    return isinstance(path, str) and is_within(path, ROOT) and not is_installed(path)


def send(channel: int, message: Mapping[str, object], encode: Any = json.JSONEncoder) -> None:
    # A lone surrogate, as in a test's name, has no UTF-8 form.
    line = encode(ensure_ascii=False).encode(message).encode("utf-8", "replace") + b"\n"
    while line:
        line = line[os.write(channel, line) :]


def hand_over(path: str, value: object) -> None:
    """Only one worker records the baseline. incisor hands this file to the others."""
    with open(path + ".part", "w") as file:
        json.dump(value, file)
    os.replace(file.name, path)


def give_up(missing: str) -> NoReturn:
    os.write(2, f"incisor-missing: {missing}\n".encode())
    os._exit(2)
