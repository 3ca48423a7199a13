"""A fork that stays, and runs a few tests at a time for one mutant after another.

Most of a quick test's cost in a new fork is the copying of memory pages. A warm process only
looks for kills, and is dismissed as soon as a trial leaves anything behind.
"""

import sys
from collections.abc import Sequence

import pytest

from . import probe
from .effects import Effects
from .messages import Order, Outcome
from .observer import Observer
from .recorder import observation
from .state import State


class WarmProcess:
    def __init__(
        self, observer: Observer, items: Sequence[pytest.Item], state: State, effects: Effects
    ) -> None:
        self._observer = observer
        self._items = items
        self._state = state
        self._effects = effects
        observer.render_no_tracebacks()
        state.after_fork()

    def carry_out(self, order: Order) -> Outcome:
        observer, effects = self._observer, self._effects
        observer.passed, observer.failures = 0, []
        probe.forget_last_trial()
        probe.begin(order.mutant, order.hit_limit, record=False)
        effects.reset()
        effects.listening = True
        ran = 0
        for at in order.tests or ():
            ran += 1
            _run_anew(self._items[at])
            if observer.failures or probe.runaway:
                break
        effects.listening = False
        left_traces = bool(
            probe.runaway
            # No later trial could be told from this one.
            or (observer.failures and order.mutant is None)
            or effects.went_out
            or len(sys._current_frames()) > 1
            or self._state.take_change()
        )
        seen = observation(observer, order)
        seen["warm"] = {"ran": ran, "leftTraces": left_traces}
        return Outcome(seen)


def _run_anew(item: pytest.Item) -> None:
    """With no next test, every fixture is torn down afterwards."""
    if getattr(item, "cls", None):
        # pytest keeps the instance of the test's class, and the method bound to it.
        vars(item).pop("_instance", None)
        vars(item)["_obj"] = None
    item._report_sections.clear()
    item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
