"""Makes imports of the project lead to the copy, however the project is installed."""

import os
import sys
from importlib.util import find_spec
from typing import Any

from .setup import (
    IMPORT_ROOTS,
    INSTALLED_COPIES,
    OWNER_PROJECT,
    OWNER_ROOT,
    ROOT,
    is_installed,
    is_own,
    is_within,
)

_redirected: set[str] = set()


def prefer_the_copy() -> None:
    roots: dict[str, None] = {}
    usual = [(name, root) for root in IMPORT_ROOTS for name in _names_in(root)]
    for name, root in usual + INSTALLED_COPIES:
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
    entries = os.listdir(root) if os.path.isdir(root) else []
    stems = (entry.removesuffix(".py") for entry in entries if _is_code(root, entry))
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
    places = [os.path.realpath(it) for it in spec.submodule_search_locations or [spec.origin or ""]]
    if name in sys.stdlib_module_names or any(map(is_own, places)):
        return None
    # Installed from the owner's tree or another checkout of it, as a link or as a copy.
    owned = [it for it in places if is_within(it, OWNER_ROOT) and not is_installed(it)]
    return ROOT + os.path.dirname(owned[0])[len(OWNER_ROOT) :] if owned else root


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
        if not path or is_own(path):
            continue
        is_library = is_installed(path) or path.startswith(os.path.dirname(os.__file__))
        is_owners = is_within(path, OWNER_PROJECT) and not is_library
        if is_owners or (name.partition(".")[0] in _redirected and _is_in_the_copy(name)):
            found.append(path)
    return found


def _is_in_the_copy(module: str) -> bool:
    roots = IMPORT_ROOTS + [root for _, root in INSTALLED_COPIES]
    stems = (os.path.join(root, *module.split(".")) for root in roots)
    return any(os.path.exists(stem + end) for stem in stems for end in (".py", "/__init__.py"))
