"""Stands in for a project's test command. It uses only syntax that any Python can read."""

import os
import sys

OLDEST_PYTHON = (3, 10)

if __name__ == "__main__":
    if sys.version_info < OLDEST_PYTHON:
        os.write(2, b"incisor-missing: Python 3.10 or later\n")
        sys.exit(2)
    from importlib import import_module

    import_module("_incisor.shims.start").main()
