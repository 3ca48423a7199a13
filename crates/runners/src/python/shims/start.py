"""Reads what incisor has set up, and starts a plain run or the fork server."""

import os
import sys

from . import bytecode

CHANNEL = 3


def main() -> None:
    """A runner is a package beside this one, with `prepare`, `run_plain` and `run_forked`."""
    bytecode.read_existing()
    from importlib import import_module

    from . import imports

    name, mode, *arguments = sys.argv[1:]
    # As with `python -m`. The shim's other modules are found through their package.
    sys.path[0] = os.getcwd()
    # Tests may use or close the low descriptors.
    channel = os.dup(CHANNEL)
    os.close(CHANNEL)
    imports.prefer_the_copy()
    runner = import_module(f"..{name}", __package__)
    runner.prepare(arguments)
    if mode == "serve":
        from .server import serve

        serve(channel, name, runner.run_forked)
    else:
        from .leftovers import empty_temp

        empty_temp(keep=set())
        runner.run_plain(channel, bail=mode == "bail")
