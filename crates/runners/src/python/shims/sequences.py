"""Gives a test on PostgreSQL the ids that it gets in a plain run, whichever tests ran before it.

A sequence is not rolled back. Out of its place a test would get other ids, and two that happen to
be equal can hide a mutant.
"""

import json
import os
from typing import Any, NamedTuple

from .setup import HOME, hand_over

FILE = os.path.join(HOME, "sequences.json")
READ = "SELECT format('%I.%I', schemaname, sequencename), last_value FROM pg_sequences"
SET = (
    "SELECT setval(seqrelid, coalesce(%s, seqstart), %s) FROM pg_sequence"
    " WHERE seqrelid = %s::regclass"
)
LEAVING = 0

Values = dict[str, int | None]


class Mark(NamedTuple):
    """The start or the end of a test case's transaction."""

    test: int
    depth: int
    """`LEAVING` for an end."""
    changes: Values
    """Since the mark before it."""


class Sequences:
    def __init__(self, is_baseline: bool) -> None:
        self.test = 0
        self._is_baseline = is_baseline
        self._marks: dict[str, list[Mark]] = {}
        self._latest: dict[str, Values] = {}
        """By alias: at the baseline's last mark, or else as they should be at the next."""
        self._differs = False
        if not is_baseline and os.path.exists(FILE):
            with open(FILE) as file:
                known = json.load(file)
            self._marks = {alias: [Mark(*it) for it in marks] for alias, marks in known.items()}

    def enter(self, alias: str, depth: int) -> None:
        now = self._pass_mark(alias, depth)
        if self._is_baseline:
            return
        marks = self._marks.get(alias, [])
        # A class's transaction began with its first test, which may not be running.
        fitting = (at for at, it in enumerate(marks) if it.depth == depth and it.test <= self.test)
        if (at := max(fitting, default=None)) is None:
            self._differs = True
            return
        usual = {name: value for mark in marks[: at + 1] for name, value in mark.changes.items()}
        for name, value in usual.items() - now.items():
            _ask(alias, SET, (value, value is not None, name))
        self._latest[alias] = usual | marks[at + 1].changes

    def leave(self, alias: str) -> None:
        self._pass_mark(alias, LEAVING)

    def take_difference(self) -> bool:
        """Whether other ids were drawn than usual, since the last call."""
        differs, self._differs = self._differs, False
        return differs

    def save(self) -> None:
        if self._is_baseline and self._marks:
            hand_over(FILE, self._marks)

    def _pass_mark(self, alias: str, depth: int) -> Values:
        now: Values = dict(_ask(alias, READ))
        if self._is_baseline:
            changes = dict(now.items() - self._latest.get(alias, {}).items())
            self._marks.setdefault(alias, []).append(Mark(self.test, depth, changes))
            self._latest[alias] = now
        else:
            self._differs |= self._latest.pop(alias, now) != now
        return now


def _ask(alias: str, query: str, parameters: tuple[object, ...] | None = None) -> list[Any]:
    """Past Django's own cursor, whose queries a test may count."""
    from django.db import connections

    database = connections[alias]
    database.ensure_connection()
    with database.connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return list(cursor.fetchall())
