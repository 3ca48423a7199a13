"""Notices what reaches beyond the process: files written, programs started, sockets used."""

import os
import sys
from contextlib import suppress
from typing import Any

from .setup import CACHE, SERVICES, TEMP, is_within

PROGRAMS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "os.exec"}
SOCKETS = {"socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"}
# By event, the positions of the paths that it changes.
WRITES = {
    "open": (0,),
    "os.chmod": (0,),
    "os.link": (1,),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "os.utime": (0,),
    "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}
NEW_TEMPORARIES = {"tempfile.mkstemp", "tempfile.mkdtemp"}
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_EVENTS = {*PROGRAMS, *SOCKETS, *WRITES, *NEW_TEMPORARIES}


class Effects:
    def __init__(self) -> None:
        self.listening = False
        self.wrote = self.started = self.connected = False
        self.private: list[str] = []
        """Paths that no other test knows of."""
        self.in_test = False
        self._sockets: set[tuple[int, int | None]] = set()
        self.harmless = [os.devnull, SERVICES, ":memory:", sys.pycache_prefix or os.devnull]

        def hear(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _EVENTS and self.listening:
                self._note(event, arguments)

        sys.addaudithook(hear)

    @property
    def went_out(self) -> bool:
        return self.wrote or self.started or self.connected

    def is_connected(self) -> bool:
        """Nothing is heard of a test that talks over a socket which an earlier one opened."""
        self._sockets = {it for it in self._sockets if it[1] and _inode(it[0]) == it[1]}
        return bool(self._sockets)

    def reset(self) -> None:
        self.wrote = self.started = self.connected = False
        self.private = []

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in PROGRAMS:
            self.started = True
        elif event in SOCKETS:
            self.connected = True
            self._sockets.add((number := arguments[0].fileno(), _inode(number)))
        elif event in NEW_TEMPORARIES:
            self.private += [os.fsdecode(arguments[0])] if self.in_test else []
        elif _writes(event, arguments):
            self.wrote |= any(self._is_shared(event, arguments[at]) for at in WRITES[event])

    def _is_shared(self, event: str, path: object) -> bool:
        if not isinstance(path, str | bytes | os.PathLike):
            return event != "open"
        name = os.fsdecode(path)
        if event == "sqlite3.connect" and "mode=memory" in name:
            return False
        # Plugins note things there as pytest starts, which builds it under a longer name.
        if name.startswith(CACHE) and not self.in_test:
            return False
        # Opening the folder itself makes a file without a name.
        if (event == "open" and name == TEMP) or (event == "os.mkdir" and os.path.isdir(name)):
            return False
        return not any(is_within(name, folder) for folder in self.harmless + self.private)


def _inode(descriptor: int) -> int | None:
    with suppress(OSError):
        return os.fstat(descriptor).st_ino
    return None


def _writes(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "open":
        return bool(arguments[2] & WRITING_FLAGS)
    # `rmtree` has been heard with its full path, and then works from descriptors.
    return event not in ("os.remove", "os.rmdir") or arguments[1] in (None, -1)
