"""Decides whether the tests that reach a mutant can speak for the whole suite.

They can if, run in their normal order among all the tests that change shared state, they change
that state just as they do without the mutant. Every other test then meets what it always meets.
"""

from .messages import UNKNOWN, Order, Outcome

# Above this share of the suite's time, running all of it is the better buy.
LARGEST_SHARE = 0.9


class Baseline:
    def __init__(self, outcome: Outcome) -> None:
        self.watched = outcome.watched
        self.changes = outcome.changes
        self.costs = [test["ms"] for test in outcome.observation["tests"]]
        self._covering: dict[int, set[int]] = {}
        self._outside: set[int] = set()

    def add_coverage(self, outcome: Outcome) -> None:
        self._outside.update(outcome.observation["covers"])
        for at, test in enumerate(outcome.observation["tests"]):
            for switch in test["covers"]:
                self._covering.setdefault(switch, set()).add(at)

    def witnesses(self, order: Order) -> list[int] | None:
        """The tests to run for a proof, if the order is of a kind that could give one."""
        if not self.watched or order.mutant is None or order.mutant in self._outside:
            return None
        tests = set(order.tests or ())
        covering = self._covering.get(order.mutant, set())
        if not covering or not covering <= tests:
            return None
        if any(self.changes.get(at) == UNKNOWN for at in covering):
            return None
        last = max(tests)
        tests.update(at for at in self.changes if at < last)
        # One more, or the last test would be blamed for the teardown of shared fixtures.
        tests.update([at for at in self.changes if at > last][:1])
        is_cheap = sum(self.costs[at] for at in tests) <= LARGEST_SHARE * sum(self.costs)
        return sorted(tests) if is_cheap else None

    def contains(self, order: Order, outcome: Outcome) -> bool:
        def is_as_usual(at: int) -> bool:
            change = outcome.changes.get(at)
            return change != UNKNOWN and change == self.changes.get(at)

        touched = outcome.reaching | self._covering.get(order.mutant or 0, set())
        return outcome.is_pass and outcome.watched and all(map(is_as_usual, touched))
