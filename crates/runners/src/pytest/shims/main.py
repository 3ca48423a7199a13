"""Stands in for `python -m pytest`. It uses only syntax that any Python can read."""

import os
import sys

OLDEST_PYTHON = (3, 10)

if __name__ == "__main__":
    if sys.version_info < OLDEST_PYTHON:
        os.write(2, b"incisor-missing: Python 3.10 or later\n")
        sys.exit(2)
    from _incisor.start import main

    main()
