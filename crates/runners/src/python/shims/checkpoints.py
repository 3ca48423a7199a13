"""Fork points part of the way through the suite, for projects whose state cannot be compared.

The tests before the first one that reaches a mutant do what they always do. So a trial may start
after them, with the caches that they have filled.
"""

import json
import os
from collections import Counter
from dataclasses import replace
from itertools import accumulate

from . import probe
from .fork_point import ForkPoint
from .messages import Open, Order, Outcome, Stage
from .protocol import TestRun
from .setup import HOME, hand_over

BASELINE_FILE = os.path.join(HOME, "baseline.json")
MOST_CHECKPOINTS = 4
LEAST_SAVING_SECONDS = 0.1


def call_for(baseline: list[TestRun]) -> None:
    hand_over(BASELINE_FILE, baseline)


def are_called_for() -> bool:
    return os.path.exists(BASELINE_FILE)


class Checkpoints:
    def __init__(self, start: ForkPoint) -> None:
        with open(BASELINE_FILE) as file:
            baseline: list[TestRun] = json.load(file)
        self._start = start
        self._covers = [set(test["covers"]) for test in baseline]
        self._elapsed = [0.0, *accumulate(test["ms"] / 1000 for test in baseline)]
        self._planned = plan(self._covers, self._elapsed)
        self._opened: dict[int, ForkPoint] = {}
        """By the number of tests that each has run."""
        self._dependent: set[int] = set()
        """Tests that take another path when they run straight after a checkpoint."""
        self._mutant: int | None = None
        self._began = 0.0

    def run(self, order: Order, deadline: float, is_late: bool) -> Outcome | None:
        """`None` if the order has to start at the beginning, or, unless `is_late`, before that."""
        if order.mutant not in (None, self._mutant):
            # Only now, so that a control and the repeat after it start from one place.
            self._mutant, self._began = order.mutant, self._began or probe.now()
            self._open_next(order, deadline)
        if order.record or order.tests == [] or not is_late:
            return None
        tests = order.tests
        is_in_order = tests is None or tests == list(range(len(tests)))
        if not (is_in_order or self._dependent.isdisjoint(tests or ())):
            return None
        last = len(self._covers) if tests is None else tests[-1] if is_in_order else min(tests)
        usable = (at for at, it in self._opened.items() if self._mutant not in it.readiness.asked)
        if not (done := max((at for at in usable if at <= last), default=0)):
            return None
        if is_in_order:
            order = replace(order, tests=tests and tests[done:])
        is_control = order.mutant is None
        order = replace(order, record=is_control and not is_in_order)
        outcome = self._opened[done].run(order, deadline)
        return outcome if not is_control or self._is_as_usual(order, outcome) else None

    def close(self) -> None:
        self._planned = []
        while self._opened:
            self._opened.popitem()[1].close()

    def _is_as_usual(self, control: Order, outcome: Outcome) -> bool:
        runs = outcome.observation.pop("tests", [])
        if not control.record:
            # Something that the earlier tests left has not lasted.
            if not outcome.is_pass:
                self.close()
            return outcome.is_pass
        tests = control.tests or []
        if outcome.is_pass and all(set(runs[at]["covers"]) == self._covers[at] for at in tests):
            return True
        self._dependent.update(tests)
        return False

    def _open_next(self, order: Order, deadline: float) -> None:
        if not self._planned:
            return
        done, goal, now = max(self._opened, default=0), self._planned[0], probe.now()
        tests = range(len(self._covers)) if order.tests is None else order.tests
        trial = sum(self._elapsed[at + 1] - self._elapsed[at] for at in tests)
        cost = self._elapsed[goal] - self._elapsed[done]
        # A run of a few mutants would not win the cost back.
        if now - self._began < self._elapsed[goal] or now + 1.5 * (cost + trial) > deadline:
            return
        fork_point = self._opened.get(done, self._start).open(Open(Stage.ADVANCED, tests=goal))
        if fork_point.readiness.forkable:
            self._opened[self._planned.pop(0)] = fork_point
        else:
            fork_point.close()
            self._planned = []


def plan(covers: list[set[int]], elapsed: list[float]) -> list[int]:
    """The positions that save the most time, summed over the mutants."""
    firsts: dict[int, int] = {}
    for at, switches in enumerate(covers):
        firsts.update(dict.fromkeys(switches.difference(firsts), at))
    counts = Counter(firsts.values())
    chosen = [0]

    def saving(place: int) -> float:
        return elapsed[place] - elapsed[max(at for at in chosen if at <= place)]

    def gain(place: int) -> float:
        end = min((at for at in chosen if at > place), default=len(covers))
        return saving(place) * (before[end] - before[place])

    before = [0, *accumulate(counts[at] for at in range(len(covers)))]
    for _ in range(MOST_CHECKPOINTS):
        if places := [at for at in counts if saving(at) >= LEAST_SAVING_SECONDS]:
            chosen.append(max(places, key=gain))
    return sorted(chosen[1:])
