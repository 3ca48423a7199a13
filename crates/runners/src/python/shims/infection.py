"""The infection check: whether a mutant would have done, in one test, just what the original did.

When a switch is asked, the expression round it is worked out from the asking frame's variables,
without and with the edit. Whatever cannot be worked out safely counts as infected.
What is seen on the way tells why a mutant survived.
"""

import ast
import json
import sys
import time
import warnings
from dataclasses import dataclass, field
from inspect import CO_OPTIMIZED
from types import FrameType
from typing import Any

from . import pure
from .protocol import Sighting

# Past this, in one test, a switch counts as infected: a hot loop would cost more than it can save.
MOST_LOOKS = 100
INFECTED = -1
# A switch may waste this many looks, and as many again for each test that it spares.
CREDIT = 12
MOST_VALUES = 5
CONSTANTS = {"True": True, "False": False, "None": None}
# With these, a function may hold on to the dictionary of its variables.
REFLECTION = frozenset(("locals", "vars", "eval", "exec", "f_locals"))
# In a tuple, where libraries that fake the time do not find it.
_CLOCK = (time.perf_counter,)

Contrast = tuple[ast.expr, ast.expr, bool]
"""The original, the mutant, and whether only their truth is used."""


@dataclass
class Account:
    """What is to be compared at one switch, and what has been seen there."""

    switch: int
    contrasts: list[Contrast]
    """From the narrowest to the widest."""
    deciding: int | None
    """The widest that is named for a difference. With `None`, a difference tells nothing."""
    operands_at: int | None
    constant: str | None
    """The mutant, if a tap passes the original's value."""
    credit: int = CREDIT
    is_open: bool = False
    """It has been asked, and neither a look nor a tap has answered yet."""
    has_gap: bool = False
    level: int | None = None
    """The widest that it took to find no difference."""
    difference: Sighting | None = None
    operands: list[list[str | None]] = field(default_factory=lambda: [[], []])

    def note_same(self, level: int, operands: list[object]) -> None:
        self.is_open, self.level = False, max(level, self.level or 0)
        for known, value in zip(self.operands, map(_plain, operands), strict=True):
            if len(known) < MOST_VALUES and value not in known:
                known.append(value)

    def note_difference(self, level: int, test: int | None, old: object, new: object) -> None:
        self.is_open = False
        if self.difference is None or self.difference["test"] is None:
            self.difference = Sighting(switch=self.switch, differed=True, level=level, test=test)
            self.difference.update({"original": _plain(old), "mutated": _plain(new)})


class Infection:
    def __init__(self, checks: list[dict[str, Any]]) -> None:
        self.seconds = 0.0
        """What the check has added to the current test."""
        self._test: int | None = None
        self._looks: dict[int, int] = {}
        self._accounts: dict[int, Account] = {}
        self._taps: dict[int, list[Account]] = {}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for it in checks:
                levels = _parse(it["levels"])
                account = Account(
                    it["switch"], levels, it["deciding"], it["operandsAt"], it["constant"]
                )
                self._accounts[account.switch] = account
                if "tap" in it and levels:
                    self._taps.setdefault(it["tap"], []).append(account)

    @classmethod
    def read(cls, path: str) -> "Infection":
        with open(path, encoding="utf-8") as file:
            # With `-b`, even comparing built-in values can warn.
            return cls([] if sys.flags.bytes_warning else json.load(file))

    def begin_test(self, at: int) -> None:
        self._test, self._looks, self.seconds = at, {}, 0.0

    def end_test(self) -> list[int]:
        """Returns the switches that it reached and that left it uninfected."""
        self._test = None
        spared = [switch for switch, looks in self._looks.copy().items() if looks != INFECTED]
        for switch in spared:
            self._accounts[switch].credit += CREDIT
        return spared

    def sightings(self, outside: set[int]) -> list[Sighting]:
        """`outside` has the switches that were also asked where nothing looked."""
        found = []
        for it in self._accounts.values():
            if it.difference:
                found.append(it.difference)
            elif it.level is not None and not (it.has_gap or it.is_open or it.switch in outside):
                found.append(Sighting(switch=it.switch, level=it.level, operands=it.operands))
        return found

    def examine(self, switch: int) -> None:
        account = self._accounts.get(switch)
        if account is None:
            return
        account.has_gap |= account.is_open
        account.is_open = True
        looks = self._looks.get(switch, 0)
        if looks == INFECTED:
            return
        is_same = False
        if looks < MOST_LOOKS and account.credit > 0:
            began = _CLOCK[0]()
            try:
                is_same = _look(account, self._test, sys._getframe(2))
            except Exception:
                is_same = False
            self.seconds += _CLOCK[0]() - began
        # Another thread may have been here meanwhile.
        if is_same and self._looks.get(switch) != INFECTED:
            self._looks[switch] = looks + 1
        else:
            self._looks[switch] = INFECTED
            account.credit -= looks + 1

    def see(self, tap: int, value: object) -> object:
        """The mutant would also have left out what computed the value, so this spares no test."""
        for account in self._taps.get(tap, ()):
            if account.is_open and account.constant and not account.difference:
                constant = CONSTANTS[account.constant]
                constant = bool(constant) if account.contrasts[0][2] else constant
                if value is constant:
                    account.note_same(0, [None, None])
                else:
                    account.note_difference(0, self._test, value, constant)
        return value


def _plain(value: object) -> str | None:
    """Other values may be secret, and so may a long number."""
    kind = type(value)
    is_short = kind is int and -(2**53) < value < 2**53  # type: ignore[operator]
    return repr(value) if kind is bool or kind is float or is_short else None


def _parse(levels: list[tuple[str, str, bool]]) -> list[Contrast]:
    contrasts = []
    for original, mutated, is_only_tested in levels:
        try:
            old, new = (ast.parse(f"({text}\n)", mode="eval").body for text in (original, mutated))
        except (SyntaxError, ValueError):
            break
        contrasts.append((old, new, is_only_tested))
    return contrasts


def _look(account: Account, test: int | None, frame: FrameType) -> bool:
    """Returns whether the mutant is sure to do the same."""
    code = frame.f_code
    if not (code.co_flags & CO_OPTIMIZED and REFLECTION.isdisjoint(code.co_names)):
        return False
    variables = frame.f_locals
    difference = None
    try:
        scope = pure.Scope(frame, variables)
        for level, (original, mutated, is_only_tested) in enumerate(account.contrasts):
            old, new = scope.evaluate(original), scope.evaluate(mutated)
            if is_only_tested and not pure.is_same(old, new):
                old, new = pure.truth(old), pure.truth(new)
            if pure.is_same(old, new):
                difference = None
                account.note_same(level, _operands(account, scope))
                return True
            if account.deciding is not None and level <= account.deciding:
                difference = (level, test, old, new) if pure.differ(old, new) else None
        return False
    finally:
        if difference:
            account.note_difference(*difference)
        # Before Python 3.13 it is a copy that stays with the frame, and would keep objects alive.
        if sys.version_info < (3, 13):
            variables.clear()


def _operands(account: Account, scope: pure.Scope) -> list[object]:
    if account.operands_at is None:
        return [None, None]
    parts = ast.iter_child_nodes(account.contrasts[account.operands_at][0])
    try:
        return [scope.evaluate(it) for it in parts if isinstance(it, ast.expr)]
    except Exception:
        return [None, None]
