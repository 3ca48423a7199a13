"""Follows each test: what it covers, costs, and does to shared state."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from . import django_state, probe, transactions
from .effects import Effects
from .infection import Infection
from .messages import Order
from .protocol import Result, TestRun
from .sequences import Sequences
from .setup import HOME
from .state import UNKNOWN, State
from .tally import Tally

# Past so many in one test, looking at who runs the mutant costs more than the whole suite may.
MOST_LOOKS = 20_000


class Recorder:
    def __init__(
        self,
        tests: list[tuple[str, str]],
        order: Order,
        tally: Tally,
        effects: Effects,
        state: State | None,
    ) -> None:
        """`tests` gives each one's file and name, if they are to be recorded."""
        self.effects = effects
        self.state = state if order.watch else None
        self.shared: set[int] = set()
        """Reached in a set-up that the current test shares with others."""
        self._looks = 0
        self._may_be_cached = False
        self._tally = tally
        self._record = order.record
        self._runs = [
            TestRun(file=file, name=name, ms=0, passed=False, covers=[], uninfected=[])
            for file, name in tests
        ]
        self._changes: dict[int, str | None] = {}
        self._reaching: set[int] = set()
        self._infection: Infection | None = None
        # A record of one test would spend most of its time reading the table.
        if order.record and order.mutant is None and (order.tests is None or len(order.tests) > 1):
            self._infection = Infection.read(os.path.join(HOME, "checks.json"))
            probe.examine = self._infection.examine
            probe.watch_values(self._infection.see)
        if self.state:
            self.state.after_fork()
        if self.state and django_state.is_loaded():
            probe.on_reach = self._look_at_callers
            transactions.sequences = Sequences(order.tests is None and order.mutant is None)

    def complete(self, seen: Result) -> None:
        if self._record:
            # Hits in a shared fixture also count for tests that were not running then.
            for run in self._runs:
                run["uninfected"] = [it for it in run["uninfected"] if it not in probe.outside]
            seen["tests"] = self._runs
        if self._infection:
            seen["sightings"] = self._infection.sightings(probe.outside)
        if transactions.sequences and not self._tally.failures:
            transactions.sequences.save()
        if self.state and self.state.is_legible:
            changes, reaching = list(self._changes.items()), list(self._reaching)
            seen["watch"] = {"changes": changes, "reaching": reaching, "early": [], "cold": False}

    @contextmanager
    def following(self, at: int) -> Iterator[None]:
        covers: set[int] = set()
        if self._record:
            probe.covers = covers
        if self._infection:
            self._infection.begin_test(at)
        if transactions.sequences:
            transactions.sequences.test = at
        effects = self.effects
        effects.reset()
        self._looks, self._may_be_cached = 0, False
        effects.in_test = effects.listening = self.state is not None
        failures, reached, began = len(self._tally.failures), probe.reached, probe.now()
        yield
        effects.listening = False
        passed = len(self._tally.failures) == failures
        if self._record:
            probe.covers = probe.outside
            ms = (probe.now() - began) * 1000
            self._runs[at].update({"ms": ms, "passed": passed, "covers": list(covers)})
        if self._infection:
            run = self._runs[at]
            run["uninfected"] = [it for it in self._infection.end_test() if it not in self.shared]
            run["ms"] = max(run["ms"] - self._infection.seconds * 1000, 0)
        if probe.reached > reached:
            self._reaching.add(at)
        if self.state and passed:
            change = self.state.take_change()
            has_threads = len(sys._current_frames()) > 1
            if effects.went_out or effects.is_connected() or has_threads or self._may_be_cached:
                change = UNKNOWN
            if change:
                self._changes[at] = None if change == UNKNOWN else change

    def _look_at_callers(self) -> None:
        self._looks += 1
        if self.state and not self._may_be_cached:
            self._may_be_cached = self._looks > MOST_LOOKS or django_state.is_filling_a_cache(
                sys._getframe(), self.state.is_watched
            )

    def go_outside(self) -> None:
        """What runs next serves more tests than the current one."""
        if self._record:
            probe.covers = probe.outside
