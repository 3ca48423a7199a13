"""A fork that stays, and runs a few tests at a time for one mutant after another.

Most of a quick test's cost in a new fork is the copying of memory pages. A warm process only
looks for kills, and is dismissed as soon as a trial leaves anything behind.
"""

import sys
from collections.abc import Callable

from . import probe
from .defaults import Defaults
from .effects import Effects
from .messages import Order, Outcome
from .state import State
from .tally import Tally


class WarmProcess:
    def __init__(
        self,
        tally: Tally,
        run_anew: Callable[[int], None],
        state: State,
        effects: Effects,
        defaults: Defaults,
    ) -> None:
        self._tally = tally
        self._run_anew = run_anew
        self._state = state
        self._effects = effects
        self._defaults = defaults
        self._ran_before = probe.ran
        state.after_fork()

    def carry_out(self, order: Order) -> Outcome:
        tally, effects = self._tally, self._effects
        tally.passed, tally.failures = 0, []
        probe.forget_last_trial(self._ran_before)
        probe.begin(order.mutant, order.hit_limit, record=False)
        self._defaults.swap(order.mutant)
        effects.reset()
        effects.listening = True
        ran = 0
        for at in order.tests or ():
            ran += 1
            self._run_anew(at)
            if tally.failures or probe.runaway:
                break
        effects.listening = False
        self._defaults.swap_back()
        left_traces = bool(
            probe.runaway
            # No later trial could be told from this one.
            or (tally.failures and order.mutant is None)
            or effects.went_out
            or len(sys._current_frames()) > 1
            or self._state.take_change()
        )
        seen = tally.observation(order.mutant)
        seen["warm"] = {"ran": ran, "leftTraces": left_traces}
        return Outcome(seen)
