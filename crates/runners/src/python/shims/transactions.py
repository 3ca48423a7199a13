"""Tells whether a Django test has left its databases as it found them.

It has if it used them only inside a test case's own transaction, which is rolled back, and drew as
many ids as usual.
"""

import sys
from collections import Counter
from typing import Any

from .sequences import Sequences

on_postgres: set[str] = set()
"""The aliases of the databases there that are this worker's own."""
sequences: Sequences | None = None
"""Set for a run whose tests are followed."""

_depth: Counter[str] = Counter()
"""By alias, how many of the test cases' transactions are open."""
_is_installed = False
_has_left_any = False


def install() -> None:
    global _is_installed
    if _is_installed or "django.db.backends.base.base" not in sys.modules:
        return
    from django.db.backends.base.base import BaseDatabaseWrapper
    from django.test import TestCase

    enter, roll_back = TestCase._enter_atomics.__func__, TestCase._rollback_atomics.__func__
    prepare = BaseDatabaseWrapper._prepare_cursor

    def enter_atomics(case: Any) -> Any:
        for alias in case._databases_names():
            _depth[alias] += 1
            if sequences and alias in on_postgres:
                sequences.enter(alias, _depth[alias])
        return enter(case)

    def rollback_atomics(case: Any, atomics: Any) -> None:
        roll_back(case, atomics)
        for alias in case._databases_names():
            _depth[alias] -= 1
            if sequences and alias in on_postgres:
                sequences.leave(alias)

    def prepare_cursor(database: Any, cursor: object) -> Any:
        global _has_left_any
        # Any other may keep something of what is rolled back, as MySQL keeps its counters.
        is_known = database.vendor == "sqlite" or database.alias in on_postgres
        _has_left_any |= not (is_known and _depth[database.alias])
        return prepare(database, cursor)

    TestCase._enter_atomics = classmethod(enter_atomics)
    TestCase._rollback_atomics = classmethod(rollback_atomics)
    BaseDatabaseWrapper._prepare_cursor = prepare_cursor
    _is_installed = True


def may_have_left_anything() -> bool:
    """Since the last call."""
    global _has_left_any
    left, _has_left_any = _has_left_any, False
    is_unseen = not _is_installed and "django.db.backends.base.base" in sys.modules
    return (sequences is not None and sequences.take_difference()) or left or is_unseen
