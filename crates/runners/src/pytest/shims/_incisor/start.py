"""Reads what incisor has set up, and starts a plain run or the fork server."""

import os
import sys

from . import bytecode

CHANNEL = 3


def main() -> None:
    bytecode.read_existing()
    from importlib.util import find_spec

    from . import imports, setup

    mode, *arguments = sys.argv[1:]
    # As with `python -m`. The shim's other modules are found through their package.
    sys.path[0] = os.getcwd()
    # Tests may use or close the low descriptors.
    channel = os.dup(CHANNEL)
    os.close(CHANNEL)
    imports.prefer_the_copy()
    pytest = find_spec("pytest")
    if pytest is None or pytest.origin is None:
        setup.give_up("pytest")
    sys.argv = [os.path.join(os.path.dirname(pytest.origin), "__main__.py"), *arguments]
    if mode == "serve":
        from .server import serve

        serve(channel)
    else:
        from .plain import run

        run(channel, bail=mode == "bail")
