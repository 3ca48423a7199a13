"""The pytest plugin that follows each test: what it covers, costs, and does to shared state."""

import sys
from typing import Any

import pytest

from . import probe
from .effects import Effects
from .messages import Order
from .observer import Observer, Wrapper
from .protocol import Result, TestRun
from .state import UNKNOWN, State


def observation(observer: Observer, order: Order) -> Result:
    seen: Result = {
        "passed": observer.passed,
        "failures": observer.failures,
        "hits": probe.hits,
        "runaway": probe.runaway,
    }
    if order.mutant is not None:
        seen["reached"] = probe.reached > 0
    return seen


class Recorder:
    def __init__(self, effects: Effects) -> None:
        self.runs: list[TestRun] = []
        self._effects = effects
        self._positions: dict[int, int] = {}
        self._record = False
        self._state: State | None = None
        self._changes: dict[int, str | None] = {}
        self._reaching: set[int] = set()
        self._failed = False

    def begin(self, items: list[pytest.Item], order: Order, state: State | None) -> None:
        self._positions = {id(item): at for at, item in enumerate(items)}
        self._record = order.record
        self._state = state if order.watch else None
        if self._state:
            self._state.after_fork()
        if order.record:
            self.runs = [TestRun(file="", name="", ms=0, passed=False, covers=[]) for _ in items]

    def complete(self, seen: Result) -> None:
        if self._state and self._state.is_legible:
            changes, reaching = list(self._changes.items()), list(self._reaching)
            seen["watch"] = {"changes": changes, "reaching": reaching, "early": []}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        at = self._positions[id(item)]
        covers: set[int] = set()
        if self._record:
            probe.covers = covers
        effects = self._effects
        effects.reset()
        effects.in_test = effects.listening = self._state is not None
        self._failed = False
        reached, began = probe.reached, probe.now()
        yield
        effects.listening = False
        if self._record:
            probe.covers = probe.outside
            ms = (probe.now() - began) * 1000
            self.runs[at].update({"ms": ms, "passed": not self._failed, "covers": list(covers)})
        if probe.reached > reached:
            self._reaching.add(at)
        if self._state and not self._failed:
            change = self._state.take_change()
            if effects.went_out or len(sys._current_frames()) > 1:
                change = UNKNOWN
            if change:
                self._changes[at] = None if change == UNKNOWN else change

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._failed |= report.failed

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        effects, covers = self._effects, probe.covers
        wrote, private = effects.wrote, len(effects.private)
        is_shared = fixturedef.scope != "function"
        if is_shared:
            self._go_outside()
        result = yield
        probe.covers = covers
        if result.excinfo:
            return
        value = result.get_result()
        if fixturedef.func.__module__ == "_pytest.tmpdir" and not is_shared:
            effects.wrote = wrote
            effects.private.append(str(value))
        elif is_shared:
            del effects.private[private:]
            if self._state:
                self._state.fixtures[id(fixturedef)] = value
            # The last to be added runs first.
            fixturedef.addfinalizer(lambda: self._tear_down(fixturedef))

    def _tear_down(self, fixturedef: object) -> None:
        self._go_outside()
        if self._state:
            self._state.fixtures.pop(id(fixturedef), None)

    def _go_outside(self) -> None:
        if self._record:
            probe.covers = probe.outside
