"""Makes imports of the project lead to the copy, however the project is installed."""

import os
import sys
from importlib.util import find_spec
from typing import Any

from .setup import IMPORT_ROOTS, OWNER_PROJECT, OWNER_ROOT, ROOT, is_installed, is_within

_redirected: set[str] = set()


def prefer_the_copy() -> None:
    roots: dict[str, None] = {}
    for root in IMPORT_ROOTS:
        for name in _names_in(root):
            if better := _better_root(name, root):
                roots[better] = None
                _redirected.add(name)
    sys.path[1:1] = roots
    # The current folder is first for this process only.
    inherited = [*roots, *filter(None, [os.environ.get("PYTHONPATH")])]
    if roots:
        os.environ["PYTHONPATH"] = os.pathsep.join(inherited)
    if roots or not is_within(sys.prefix, ROOT):
        _pass_on_to_children(list(roots))


def _names_in(root: str) -> list[str]:
    stems = (entry.removesuffix(".py") for entry in os.listdir(root) if _is_code(root, entry))
    return sorted(stem for stem in stems if stem.isidentifier() and stem not in sys.modules)


def _is_code(root: str, entry: str) -> bool:
    path = os.path.join(root, entry)
    if not os.path.isdir(path):
        return entry.endswith(".py")
    is_package = os.path.exists(os.path.join(path, "__init__.py"))
    return is_package or os.path.basename(root) == "src"


def _better_root(name: str, root: str) -> str | None:
    """The folder to put first, if a process in another folder would miss the copy's `name`."""
    current = sys.path.pop(0)
    try:
        spec = find_spec(name)
    finally:
        sys.path.insert(0, current)
    if spec is None:
        return root if os.path.basename(root) == "src" else None
    for place in spec.submodule_search_locations or [spec.origin or ""]:
        place = os.path.realpath(place)
        if is_installed(place):
            return root
        if is_within(place, OWNER_ROOT) and not is_within(place, ROOT):
            return ROOT + os.path.dirname(place)[len(OWNER_ROOT) :]
    return None


def _pass_on_to_children(roots: list[str]) -> None:
    """A child with an environment of its own would load the installed code, and write beside it."""
    import subprocess

    execute = subprocess.Popen._execute_child  # type: ignore[attr-defined]
    at = execute.__code__.co_varnames.index("env")
    prefix = sys.pycache_prefix

    def execute_child(*arguments: Any) -> Any:
        env = dict(os.environ if arguments[at] is None else arguments[at])
        env.setdefault("PYTHONPYCACHEPREFIX", prefix)
        path = [it for it in os.fspath(env.get("PYTHONPATH", "")).split(os.pathsep) if it]
        if missing := [root for root in roots if root not in path]:
            env["PYTHONPATH"] = os.pathsep.join(path + missing)
        if arguments[at] is None and env == os.environ:
            return execute(*arguments)
        return execute(*arguments[:at], env, *arguments[at + 1 :])

    subprocess.Popen._execute_child = execute_child  # type: ignore[attr-defined]


def file_of(module: object) -> str | None:
    """Without waking a lazy module."""
    try:
        path = object.__getattribute__(module, "__dict__").get("__file__")
    except AttributeError:
        return None
    return path if isinstance(path, str) else None


def escaped() -> list[str]:
    """The project's files that were loaded from anywhere but the copy."""
    found = []
    for name, module in list(sys.modules.items()):
        path = file_of(module) or ""
        if is_installed(path):
            twins = (os.path.join(it, path.rpartition("-packages/")[2]) for it in IMPORT_ROOTS)
            if name.partition(".")[0] in _redirected and any(map(os.path.exists, twins)):
                found.append(path)
        elif is_within(path, OWNER_PROJECT) and not is_within(path, ROOT):
            found += [] if is_within(path, sys.base_prefix) else [path]
    return found
