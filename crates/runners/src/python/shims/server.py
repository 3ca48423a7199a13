"""Takes incisor's trials, and sends each to the latest fork point that can run its mutant."""

import json
import os
from collections.abc import Callable
from dataclasses import replace
from multiprocessing.connection import Pipe

from . import checkpoints, probe
from .fork_point import Child, ForkPoint, fork
from .leftovers import empty_temp
from .messages import Open, Order, Outcome, Readiness, Stage
from .protocol import Outline, Result, Trial
from .setup import CACHE, SPOOL, TEMP, send

# Ending a hung trial before incisor does keeps the fork points alive.
HEAD_START_SECONDS = 0.2
NOTICEABLE_SECONDS = 1
SLOW_SUITE_SECONDS = 5
MOST_CHANGERS = 0.9
FEWEST_CHANGERS = 10
COLLECTS_AGAIN = (
    "Each trial imports and collects the tests anew, as doing so {}: "
    "move that from import time into a fixture or a test's set-up."
)
PREPARES_AGAIN = (
    "Each trial sets up the session's fixtures anew, as doing so {}: "
    "keep them in memory, as with SQLite's `:memory:`."
)
SHARES_STATE = (
    "Each survivor has to pass all the tests from the first that reaches it, as they share state "
    "that cannot be compared, such as a database: speed those up, or mutate less with `--since`."
)
MINDS_FORKS = (
    "Each trial imports and collects the tests anew, as they fail in a fork: "
    "keep nothing from import time that belongs to one process, such as its id."
)


def serve(channel: int, suite: str, run: Callable[[Child], None]) -> None:
    probe.install()
    ours, theirs = Pipe()
    if not (pid := fork()):
        os.close(channel)
        ours.close()
        _start(Child(Open(Stage.BARE), theirs), run)
    theirs.close()
    server = Server(ForkPoint(pid, ours))
    send(channel, Outline(suites=[suite], warmsUp=True))
    with open(channel, "rb", closefd=False) as lines:
        for line in lines:
            if not (trial := json.loads(line)):
                break
            if trial.get("warmUp"):
                server.load_runner()
                send(channel, Result())
                continue
            result = server.answer(trial)
            result.setdefault("fresh", True)
            if server.slow_path:
                result["slowPath"] = server.slow_path
            send(channel, result)
    server.close()
    os._exit(0)


def _start(child: Child, run: Callable[[Child], None]) -> None:
    child.stop(Readiness(forkable=True, asked=set()))
    if child.goal or child.order:
        run(child)
    os._exit(0)


class Server:
    def __init__(self, bare: ForkPoint) -> None:
        self.slow_path = ""
        self._fork_points = {Stage.BARE: bare}
        self._tried: set[Stage] = set()
        self._collection = Readiness(forkable=False, asked=set())
        self._names: list[str] = []
        self._has_passed = False
        self._warm: ForkPoint | None = None
        self._checkpoints: checkpoints.Checkpoints | None = None
        self._temp: set[str] = set()
        self._deadline = 0.0

    def answer(self, trial: Trial) -> Result:
        limit = trial["timeLimit"]
        self._deadline = probe.now() + limit["secs"] + limit["nanos"] / 1e9 - HEAD_START_SECONDS
        if Stage.COLLECTED not in self._tried:
            self._start()
        order = Order(
            tests=trial["tests"],
            mutant=trial["mutant"],
            record=trial["record"],
            bail=trial["bail"],
            hit_limit=trial["hitLimit"],
            watch=trial["watch"] and not checkpoints.are_called_for(),
        )
        stage = self._stage_for(order, trial["fresh"])
        if stage >= Stage.COLLECTED and order.record and order.tests is None:
            return self._record(stage, order).observation
        is_latest = Stage.COLLECTED <= stage == max(self._fork_points)
        if is_latest and trial["warm"]:
            return self._run_warm(order).observation
        if (
            is_latest
            and self._fork_points[stage].readiness.is_all_in_memory
            and checkpoints.are_called_for()
        ):
            self._checkpoints = self._checkpoints or checkpoints.Checkpoints(
                self._fork_points[stage]
            )
        if self._checkpoints:
            outcome = self._checkpoints.run(order, self._deadline, is_latest)
            empty_temp(keep=self._temp)
            if outcome:
                return outcome.observation
        return self._run(stage, order).observation

    def close(self) -> None:
        if self._warm:
            self._warm.end()
        if self._checkpoints:
            self._checkpoints.close()
        for stage in sorted(self._fork_points, reverse=True):
            self._fork_points[stage].close()

    def load_runner(self) -> None:
        """Goes as far as it can without collecting the tests."""
        if not self._tried:
            self._open(Open(Stage.IMPORTED))
            self._open(Open(Stage.CONFIGURED))

    def _start(self) -> None:
        self.load_runner()
        self._collection = self._open(Open(Stage.COLLECTED))
        self._names = self._collection.tests
        if obstacle := self._collection.obstacle:
            self.slow_path = COLLECTS_AGAIN.format(obstacle)
        elif self._collection.forkable and self._collection.can_prepare:
            began = probe.now()
            obstacle = self._open(Open(Stage.PREPARED), Stage.COLLECTED).obstacle
            if obstacle and probe.now() - began > NOTICEABLE_SECONDS:
                self.slow_path = PREPARES_AGAIN.format(obstacle)

    def _open(self, goal: Open, latest: Stage = Stage.CONFIGURED) -> Readiness:
        self._tried.add(goal.stage)
        start = max(stage for stage in self._fork_points if stage <= latest)
        fork_point = self._fork_points[start].open(goal)
        fork_point.readiness.asked |= _spooled()
        if fork_point.readiness.forkable:
            self._fork_points[goal.stage] = fork_point
            self._temp = set(os.listdir(TEMP)) - {os.path.basename(CACHE)}
        else:
            fork_point.close()
            empty_temp(keep=self._temp)
        return fork_point.readiness

    def _stage_for(self, order: Order, fresh: bool) -> Stage:
        def latest() -> Stage:
            return max(
                stage
                for stage, fork_point in self._fork_points.items()
                if order.mutant not in fork_point.readiness.asked
                and not (fresh and stage > Stage.CONFIGURED)
            )

        is_early = latest() in (Stage.IMPORTED, Stage.CONFIGURED)
        if is_early and not fresh and Stage.PRELOADED not in self._tried:
            self._preload()
        return latest()

    def _preload(self) -> None:
        """Keeps the fork point only if collecting from there goes just as it did without it."""
        self._tried.add(Stage.PRELOADED)
        known = self._collection
        bare = (stage for stage, it in self._fork_points.items() if not it.readiness.has_project)
        start = max(stage for stage in bare if stage <= Stage.CONFIGURED)
        goal = Open(Stage.PRELOADED, known.preloadable)
        if known.preloadable and self._open(goal, start).forkable:
            check = self._run(Stage.PRELOADED, Order(tests=[], record=True))
            same = check.is_pass and check.names == known.tests
            if not (same and set(check.observation["covers"]) == known.asked | known.deferred):
                self._fork_points.pop(Stage.PRELOADED).close()

    def _run(self, stage: Stage, order: Order) -> Outcome:
        if stage < Stage.COLLECTED and order.tests:
            order = replace(order, names=self._names)
        outcome = self._fork_points[stage].run(order, self._deadline)
        empty_temp(keep=self._temp)
        return outcome

    def _record(self, stage: Stage, order: Order) -> Outcome:
        outcome = self._run(stage, order)
        if watch := outcome.observation.get("watch"):
            readiness = self._fork_points[stage].readiness
            watch["early"], watch["cold"] = list(readiness.asked), not readiness.is_all_in_memory
        if outcome.is_pass and order.watch and order.mutant is None and not self._has_passed:
            self._choose_shortcut(outcome.observation)
        if not (outcome.is_pass or self._has_passed):
            # If the tests pass from an earlier stage, they mind being forked at this one.
            fork_point = self._fork_points.pop(stage)
            if stage == Stage.PREPARED:
                outcome = self._record(Stage.COLLECTED, order)
            else:
                outcome = self._run(self._stage_for(order, fresh=True), order)
            if outcome.is_pass:
                fork_point.close()
                self.slow_path = MINDS_FORKS if stage == Stage.COLLECTED else self.slow_path
            else:
                self._fork_points[stage] = fork_point
        self._has_passed |= outcome.is_pass
        return outcome

    def _choose_shortcut(self, baseline: Result) -> None:
        """Where nearly every test changes shared state, comparing it costs more than it saves."""
        tests, watch = baseline["tests"], baseline.get("watch")
        ran = sum(test["passed"] for test in tests)
        if watch and len(watch["changes"]) < max(ran * MOST_CHANGERS, FEWEST_CHANGERS):
            return
        baseline.pop("watch", None)
        if sum(test["ms"] for test in tests) / 1000 > SLOW_SUITE_SECONDS:
            self.slow_path = self.slow_path or SHARES_STATE
        checkpoints.call_for(tests)

    def _run_warm(self, order: Order) -> Outcome:
        self._warm = self._warm or self._fork_points[max(self._fork_points)].open(Open(Stage.WARM))
        outcome = self._warm.ask(order, self._deadline)
        if outcome.observation["warm"]["leftTraces"]:
            self._warm.end()
            self._warm = None
        empty_temp(keep=self._temp)
        outcome.observation["fresh"] = False
        return outcome


def _spooled() -> set[int]:
    """What child processes have reached in the current trial."""
    with open(os.path.join(SPOOL, "trial")) as file:
        path = os.path.join(SPOOL, "hits-" + file.read().split()[0])
    if not os.path.exists(path):
        return set()
    with open(path) as file:
        return set(map(int, file.read().split()))
