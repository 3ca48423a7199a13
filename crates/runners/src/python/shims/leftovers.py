"""Removes what one trial has left in the temporary folder, where the next would find it."""

import os
import shutil
import sys
from contextlib import suppress

from .setup import TEMP


def empty_temp(keep: set[str]) -> None:
    for name in set(os.listdir(TEMP)) - keep:
        path = os.path.join(TEMP, name)
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            os.remove(path)
        # The next trial may write another module of the same path, size and second.
        shutil.rmtree(f"{sys.pycache_prefix}{path}", ignore_errors=True)
