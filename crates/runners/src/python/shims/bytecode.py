"""Bytecode is written under a prefix of our own, but what libraries have already is still read."""

import os
import sys
from importlib.machinery import SourceFileLoader

LIBRARIES = (os.path.dirname(os.__file__) + os.sep, "/site-packages/", "/dist-packages/")


def read_existing() -> None:
    """Python checks what it gets here against the source, as it does with any cached file."""
    read = SourceFileLoader.get_data
    tag = sys.implementation.cache_tag
    with open(os.path.join(__file__.rsplit(os.sep, 3)[0], "roots"), "rb") as file:
        copy, owner = map(os.fsdecode, file.read().split(b"\0"))

    def get_data(self: SourceFileLoader, path: str) -> bytes:
        try:
            return read(self, path)
        except FileNotFoundError:
            is_library = any(mark in self.path for mark in LIBRARIES)
            if not (is_library and str(path).endswith(f".{tag}.pyc")):
                raise
        # Copies leave `__pycache__` out.
        folder = os.path.dirname(self.path)
        folder = owner + folder[len(copy) :] if folder.startswith(copy + os.sep) else folder
        data = read(self, os.path.join(folder, "__pycache__", os.path.basename(path)))
        # A test's child process has no shim, and looks only where the module's `__cached__` says.
        self.set_data(path, data)
        return data

    SourceFileLoader.get_data = get_data  # type: ignore[method-assign, assignment]
