"""The infection check: whether a mutant would have done, in one test, just what the original did.

When a switch is asked, the expression round it is worked out from the asking frame's variables,
without and with the edit. Whatever cannot be worked out safely counts as infected.
"""

import ast
import json
import sys
import time
import warnings
from inspect import CO_OPTIMIZED
from types import FrameType

from . import pure

# Past this, in one test, a switch counts as infected: a hot loop would cost more than it can save.
MOST_LOOKS = 100
INFECTED = -1
# A switch may waste this many looks, and as many again for each test that it spares.
CREDIT = 12
# With these, a function may hold on to the dictionary of its variables.
REFLECTION = frozenset(("locals", "vars", "eval", "exec", "f_locals"))
# In a tuple, where libraries that fake the time do not find it.
_CLOCK = (time.perf_counter,)

Contrast = tuple[ast.expr, ast.expr, bool]
"""The original, the mutant, and whether only their truth is used."""


class Infection:
    def __init__(self, texts: dict[str, list[tuple[str, str, bool]]]) -> None:
        """`texts` has each switch's contrasts, from the narrowest to the widest."""
        self.seconds = 0.0
        """What the check has added to the current test."""
        self._looks: dict[int, int] = {}
        self._credit = dict.fromkeys(map(int, texts), CREDIT)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._contrasts = {int(switch): _parse(levels) for switch, levels in texts.items()}

    @classmethod
    def read(cls, path: str) -> "Infection":
        with open(path, encoding="utf-8") as file:
            # With `-b`, even comparing built-in values can warn.
            return cls({} if sys.flags.bytes_warning else json.load(file))

    def begin_test(self) -> None:
        self._looks, self.seconds = {}, 0.0

    def end_test(self) -> list[int]:
        """Returns the switches that it reached and that left it uninfected."""
        spared = [switch for switch, looks in self._looks.copy().items() if looks != INFECTED]
        for switch in spared:
            self._credit[switch] += CREDIT
        return spared

    def examine(self, switch: int) -> None:
        looks = self._looks.get(switch, 0)
        if looks == INFECTED:
            return
        is_same = False
        if looks < MOST_LOOKS and self._credit.get(switch, 0) > 0:
            began = _CLOCK[0]()
            try:
                is_same = _is_same(self._contrasts[switch], sys._getframe(2))
            except Exception:
                is_same = False
            self.seconds += _CLOCK[0]() - began
        # Another thread may have been here meanwhile.
        if is_same and self._looks.get(switch) != INFECTED:
            self._looks[switch] = looks + 1
        else:
            self._looks[switch] = INFECTED
            self._credit[switch] = self._credit.get(switch, 0) - looks - 1


def _parse(levels: list[tuple[str, str, bool]]) -> list[Contrast]:
    contrasts = []
    for original, mutated, is_only_tested in levels:
        try:
            old, new = (ast.parse(f"({text}\n)", mode="eval").body for text in (original, mutated))
        except (SyntaxError, ValueError):
            break
        contrasts.append((old, new, is_only_tested))
    return contrasts


def _is_same(contrasts: list[Contrast], frame: FrameType) -> bool:
    code = frame.f_code
    if not (code.co_flags & CO_OPTIMIZED and REFLECTION.isdisjoint(code.co_names)):
        return False
    variables = frame.f_locals
    try:
        scope = pure.Scope(frame, variables)
        for original, mutated, is_only_tested in contrasts:
            old, new = scope.evaluate(original), scope.evaluate(mutated)
            if pure.is_same(old, new):
                return True
            if is_only_tested and pure.truth(old) == pure.truth(new):
                return True
        return False
    finally:
        # Before Python 3.13 it is a copy that stays with the frame, and would keep objects alive.
        if sys.version_info < (3, 13):
            variables.clear()
