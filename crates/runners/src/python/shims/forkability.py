"""What a fork would lose, or would have to share with the forks after it."""

import os
import stat
import sys
import warnings
from contextlib import suppress

from .fork_point import fork


def has_threads() -> bool:
    if len(sys._current_frames()) > 1:
        return True
    if _native_threads() <= 1:
        return False
    # Some pools, as in OpenBLAS, stop for a fork and start again when they are needed.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if not (pid := fork()):
            os._exit(0)
    os.waitpid(pid, 0)
    return _native_threads() > 1


def _native_threads() -> int:
    return len(os.listdir("/proc/self/task")) if os.path.isdir("/proc/self/task") else 1


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def shared_resources() -> set[object]:
    """Open files, sockets and shared memory: forks have one position or content between them."""
    found: set[object] = set()
    for name in os.listdir("/dev/fd"):
        with suppress(OSError):
            file = os.fstat(int(name))
            if not stat.S_ISCHR(file.st_mode):
                found.add((file.st_dev, file.st_ino))
    with suppress(OSError), open("/proc/self/maps", "rb") as maps:
        found.update(line for line in maps if b" rw-s " in line)
    return found
