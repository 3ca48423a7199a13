"""Loads a Python payload harness, and puts each case that incisor sends to its guard."""

import importlib
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

CHANNEL = 3
OLDEST_PYTHON = (3, 10)


def load(path: Path) -> object:
    """As a member of its package, if it is in one, so that relative imports work."""
    home, packages = path.parent, list[str]()
    while (home / "__init__.py").is_file():
        home, packages = home.parent, [home.name, *packages]
    if str(home) not in sys.path:
        sys.path.insert(1, str(home))
    if packages:
        importlib.import_module(".".join(packages))
    name = ".".join([*packages, path.stem.replace(".", "_")])
    if name in sys.modules:
        name += "_harness"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python module")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def event_loop() -> Any:
    """One for all cases, since a guard may keep objects that are bound to it."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def describe(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()[:2000]


def answer(guard: Callable[[Any], object], payload: object) -> dict[str, object]:
    try:
        ruling = guard(payload)
        if isinstance(ruling, Awaitable):
            ruling = event_loop().run_until_complete(ruling)
    except BaseException as error:
        return {"error": f"the guard threw {describe(error)}"}
    if isinstance(ruling, bool):
        return {"rejected": ruling}
    return {"error": f"the guard returned {type(ruling).__name__}, not a boolean"}


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("A payload harness needs Python 3.10 or later.")
    importlib.import_module("_incisor.shims.bytecode").read_existing()
    imports = importlib.import_module("_incisor.shims.imports")
    setup = importlib.import_module("_incisor.shims.setup")

    # Guards may use or close the low descriptors.
    channel = os.dup(CHANNEL)
    os.close(CHANNEL)
    sys.path[0] = os.getcwd()
    imports.prefer_the_copy()
    sys.path.extend(root for root in setup.IMPORT_ROOTS if root not in sys.path)
    try:
        exported = getattr(load(Path(sys.argv.pop())), "TARGETS", None)
    except BaseException as error:
        traceback.print_exc()
        setup.send(channel, {"fatal": describe(error)})
        return
    entries = exported.items() if isinstance(exported, Mapping) else ()
    guards = {str(name): guard for name, guard in entries if callable(guard)}
    setup.send(channel, {"targets": list(guards), "escaped": imports.escaped()})
    with open(channel, "rb") as requests:
        for case in map(json.loads, requests):
            guard = guards[case["target"]]
            setup.send(channel, {"id": case["id"], **answer(guard, case["payload"])})


if __name__ == "__main__":
    main()
