"""The state that tests share, and a digest of each change to it.

Everything mutable that can be reached from the project's modules is found once. From then on,
one pass over what those objects refer to tells whether any of it has changed.
"""

import gc
import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from operator import is_
from typing import Any

from . import django_state, transactions
from .imports import file_of
from .objects import ATOMS, Kind, classify, contents, label, process_settings, read_hidden, visible
from .setup import is_own

# Past this, watching costs more than it saves.
MOST_OBJECTS = 300_000
UNKNOWN = "unknown"
"""In place of a digest, for a change that cannot be compared."""


class State:
    def __init__(self, parameters: list[object]) -> None:
        self.fixtures: dict[int, object] = {}
        """The values of live fixtures that outlast a test."""
        self.is_legible = True
        self._names: dict[int, str] = {}
        self._kept: list[object] = []
        self._holders: list[object] = []
        self._tables: list[dict[Any, Any]] = []
        self._hidden: list[object] = []
        self._modules: list[object] = []
        self._module_count = 0
        self._of_django: list[object] = []
        with self._warily():
            transactions.install()
            self._find_roots()
            roots = [self._modules, self._of_django, self.fixtures, tuple(parameters), sys.path]
            self._describe(roots, "")
            self._contents = [contents(holder) for holder in self._holders]
            self._take_picture()

    @contextmanager
    def _warily(self) -> Iterator[None]:
        """An object that resists being looked at must not fail the tests."""
        try:
            yield
        except Exception:
            self.is_legible = False

    def after_fork(self) -> None:
        """A fork reseeds the generator of random numbers, and may have cloned the databases."""
        if self.is_legible:
            with self._warily():
                transactions.may_have_left_anything()
                self._last_readings = self._read()

    def overlook(self, holder: object) -> None:
        """The shim itself has changed it."""
        if self.is_legible:
            with self._warily():
                for at in (at for at, it in enumerate(self._holders) if it is holder):
                    self._contents[at] = contents(holder)

    def is_watched(self, it: object) -> bool:
        return id(it) in self._names

    def take_change(self) -> str | None:
        """A digest of what has changed since the last call, if anything has."""
        if self.is_legible:
            with self._warily():
                change = self._compare()
                return UNKNOWN if transactions.may_have_left_anything() else change
        return UNKNOWN

    def _compare(self) -> str | None:
        self._find_roots()
        references, readings = self._references(), self._read()
        if _identical(references, self._last_references) and readings == self._last_readings:
            return None
        words = [
            f"{self._names[id(it)] if it is not None else ''}={new!r}"
            for it, old, new in zip(
                [None, *self._hidden], self._last_readings, readings, strict=True
            )
            if old != new
        ]
        for at, old in enumerate(self._contents):
            holder = self._holders[at]
            new = contents(holder)
            if not _identical(old, new):
                self._contents[at] = new
                if not _identical(visible(holder, old), now := visible(holder, new)):
                    name = self._names[id(holder)]
                    words += [name, *self._describe(now, f"{name}+")]
        self._contents += map(contents, self._holders[len(self._contents) :])
        self._take_picture()
        if not words:
            return None
        digest = hashlib.blake2b("\0".join(words).encode("utf-8", "backslashreplace"))
        return digest.hexdigest() if self.is_legible else UNKNOWN

    def _find_roots(self) -> None:
        if len(sys.modules) != self._module_count:
            self._of_django[:] = django_state.roots()
            self._module_count = len(sys.modules)
            self._modules[:] = [it for it in list(sys.modules.values()) if is_own(file_of(it))]

    def _take_picture(self) -> None:
        self._last_references, self._last_readings = self._references(), self._read()

    def _references(self) -> list[object]:
        # The collector does not list keys that are strings.
        references = gc.get_referents(*self._holders)
        references += chain.from_iterable(map(dict.keys, self._tables))
        return references

    def _read(self) -> list[object]:
        return [process_settings(), *map(read_hidden, self._hidden)]

    def _describe(self, objects: list[Any], prefix: str) -> list[str]:
        """Spells out whatever is new among the objects or below them, and watches it from now on.

        What the project holds comes before what only libraries hold, as it is judged more strictly.
        """
        words: list[str] = []
        own: list[Any] = objects[::-1]
        foreign: list[Any] = []
        prefix += f"{len(self._kept)}:" if prefix else ""
        while own or foreign:
            pending = own or foreign
            it = pending.pop()
            if type(it) in ATOMS:
                words.append(hex(it) if type(it) is int else repr(it))
                continue
            if name := self._names.get(id(it)):
                words.append(name)
                continue
            self._names[id(it)] = f"#{prefix}{len(words)}"
            self._kept.append(it)
            kind, parts = classify(it, pending is own)
            words += [label(it), str(len(parts))]
            (foreign if kind is Kind.LIBRARY else pending).extend(reversed(parts))
            if kind in (Kind.HOLDER, Kind.BOTH):
                self._holders.append(it)
                self._tables += [it] if issubclass(type(it), dict) else []
            if kind in (Kind.HIDDEN, Kind.BOTH):
                self._hidden.append(it)
                words.append(repr(read_hidden(it)))
            if (kind is Kind.OPAQUE and pending is own) or len(self._kept) > MOST_OBJECTS:
                self.is_legible = False
                break
        return words


def _identical(one: list[Any], other: list[Any]) -> bool:
    return len(one) == len(other) and all(map(is_, one, other))
