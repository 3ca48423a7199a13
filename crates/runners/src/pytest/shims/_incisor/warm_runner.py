"""The server's side of a warm process: which tests it gets, and when it is replaced."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from .fork_point import ForkPoint
from .messages import Open, Order, Outcome, Stage

# A test that has left so many warm processes dirty gets forks of its own.
MOST_STRIKES = 2
# Tests that take longer than this together gain nothing from a warm process.
BUDGET_MS = 60


class WarmRunner:
    def __init__(self, home: ForkPoint, costs: list[float], untidy: Iterable[int]) -> None:
        self._home = home
        self._costs = costs
        self._strikes = Counter(dict.fromkeys(untidy, MOST_STRIKES))
        self._repeatable: set[int] = set()
        self._process: ForkPoint | None = None

    def share_of(self, tests: list[int]) -> list[int]:
        """The first of the tests that it takes, as far as the budget goes."""
        share: list[int] = []
        left = float(BUDGET_MS)
        for test in tests:
            if self._strikes[test] < MOST_STRIKES and self._costs[test] <= left:
                left -= self._costs[test]
                share.append(test)
        return share

    def run(self, order: Order, deadline: float) -> Outcome | None:
        """`None` if the result may be the warm process's own doing."""
        outcome = self._ask(order, deadline)
        if outcome.is_pass or not outcome.ran:
            return outcome
        last = outcome.ran[-1]
        if order.mutant is not None and self._is_repeatable(last, order, deadline):
            return outcome
        self._strikes[last] = MOST_STRIKES
        self.dismiss()
        return None

    def dismiss(self) -> None:
        if self._process:
            self._process.end()
        self._process = None

    def _is_repeatable(self, test: int, order: Order, deadline: float) -> bool:
        if test not in self._repeatable:
            twice = self._ask(replace(order, tests=[test, test], mutant=None), deadline)
            if not twice.is_pass or twice.left_traces:
                return False
            self._repeatable.add(test)
        return True

    def _ask(self, order: Order, deadline: float) -> Outcome:
        self._process = self._process or self._home.open(Open(Stage.WARM))
        outcome = self._process.ask(order, deadline)
        if outcome.left_traces:
            self._strikes.update(outcome.ran)
            self.dismiss()
        return outcome
