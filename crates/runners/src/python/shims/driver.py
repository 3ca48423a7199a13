"""Takes a fork through a test run: it stops at the stage it was sent to, or carries out its order.

A runner calls these methods as its run gets to each stage.
"""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import NoReturn

from . import forkability, probe
from .defaults import Defaults
from .effects import Effects
from .fork_point import Child
from .imports import escaped, file_of
from .messages import Order, Outcome, Readiness, Stage
from .recorder import Recorder
from .setup import is_own
from .state import State
from .tally import NO_TESTS_CODE, Tally
from .warm_process import WarmProcess

# These patch the standard library, and have to come before whatever uses it.
ORDER_MATTERS = {"gevent", "eventlet"}


class Driver:
    def __init__(self, child: Child, tally: Tally) -> None:
        self.effects = Effects()
        self.is_late_fork = False
        """It was forked after collection, to run tests."""
        self.may_preload = True
        self.is_all_in_memory = True
        self.done = 0
        """How many tests had run before the fork."""
        self._child = child
        self._defaults = Defaults()
        self._tally = tally
        self._resources = forkability.shared_resources()
        self._modules: set[str] = set()
        self._environment: dict[str, str] = {}
        self._names: list[str] = []
        self._state: State | None = None
        self._recorder: Recorder | None = None
        self._defaults.defer()
        self._take_order()

    @property
    def order(self) -> Order:
        """A fork point that is dismissed ends its run with no tests."""
        return self._child.order or Order(tests=[])

    @property
    def is_collecting_for_forks(self) -> bool:
        return self._is_bound_for(Stage.COLLECTED)

    def run(self, command: Callable[[], int]) -> NoReturn:
        tally = self._tally
        try:
            code = command()
        except BaseException as error:
            tally.fail("", "(the test command)", repr(error))
        else:
            # A mutant may rename the only tests that were to run.
            lost_its_tests = self.order.tests is not None and code == NO_TESTS_CODE
            if code and not (tally.failures or lost_its_tests):
                tally.fail("", "(the test command)", f"the runner exited with code {code}")
        if not tally.failures:
            threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        self._leave()

    def before_configuration(self, modules: Iterable[str]) -> None:
        """`modules` are parts of the runner that it would import anyway."""
        if self._is_bound_for(Stage.IMPORTED):
            for name in modules:
                import_module(name)
            self._stop_early(self._is_forkable())
            self._preload()
            self._end_if_dismissed()
        self._note_what_is_loaded()

    def before_project(self) -> None:
        if self._is_bound_for(Stage.CONFIGURED):
            self._stop_early(self._is_forkable())
        self._preload()
        self._end_if_dismissed()

    def begin_collection(self) -> None:
        """By now the runner has opened its own files. Only its configuration may have imported
        the project."""
        if self.is_collecting_for_forks:
            self._resources = forkability.shared_resources()
            if not _has_project():
                self._note_what_is_loaded()
            self.effects.listening = True

    def stop_after_collection(
        self,
        names: list[str],
        parameters: list[object] | None,
        run_anew: Callable[[int], None],
        run_in_order: Callable[[int], None],
        obstacle: str = "",
        prepare: Callable[[], list[object] | None] | None = None,
    ) -> None:
        """`parameters` are what tests hold besides their modules; `None` to watch no state.

        `prepare` sets up what all tests share, and returns it unless that fails.
        """
        self.effects.listening = False
        self._defaults.find_functions()
        obstacle = obstacle or self._obstacle(self.effects.wrote)
        readiness = Readiness(not (obstacle or self._tally.failures), probe.outside, names)
        readiness.preloadable = self._libraries() if self.may_preload else []
        readiness.deferred = set(self._defaults.deferred)
        readiness.can_prepare, readiness.obstacle = prepare is not None, obstacle
        self._stop_late(readiness, parameters)
        if prepare and self._is_bound_for(Stage.PREPARED):
            self._stop_when_prepared(prepare, parameters or [])
        while self._child.goal and self._is_bound_for(Stage.ADVANCED):
            self._stop_further_on(run_in_order, self._child.goal.tests)
        if self.order.tests is not None:
            self._tally.passed = 0
        if self._state and self._is_bound_for(Stage.WARM):
            warm = WarmProcess(self._tally, run_anew, self._state, self.effects, self._defaults)
            self._child.stay_warm(warm.carry_out)
        if self._child.order:
            self.is_late_fork = True
            # They are the fork point's to run, once.
            atexit._clear()
            if function := self._defaults.swap(self.order.mutant):
                self.overlook(function)

    def overlook(self, holder: object) -> None:
        """The shim itself has changed it."""
        if self._state:
            self._state.overlook(holder)

    def choose(self, names: Callable[[], list[str]], count: int) -> list[int]:
        """The positions of the order's tests among the `count` that were collected."""
        order = self.order
        if order.record or order.names:
            self._names = names()
        if order.tests is None:
            return list(range(self.done, count))
        if (
            not order.names
            or order.names == self._names
            or (order.record and len(order.names) == count)
        ):
            return [at for at in order.tests if at < count]
        # A mutant may change the list of tests.
        positions = {name: at for at, name in enumerate(self._names)}
        return [positions[name] for name in order.wanted_names if name in positions]

    def start_recorder(self, tests: Callable[[], list[tuple[str, str]]]) -> Recorder | None:
        order = self.order
        if order.record or order.watch:
            listed = tests() if order.record else []
            self._recorder = Recorder(listed, order, self._tally, self.effects, self._state)
        return self._recorder

    def after_teardown(self) -> None:
        """Nothing that follows can undo a failure."""
        if self.is_late_fork and self._tally.failures and self._tally.bail:
            self._leave()

    def _take_order(self) -> None:
        if self._child.order:
            self._defaults.stop_deferring()
        if self.order.bail:
            self._tally.stop_at_first_failure()

    def _stop(self, readiness: Readiness) -> None:
        self._child.stop(readiness)
        if self._child.goal:
            # Its line to the server is new.
            self._resources = forkability.shared_resources()
        self._take_order()

    def _stop_early(self, is_forkable: bool) -> None:
        """No default value can be swapped from here."""
        asked = probe.outside | self._defaults.deferred.keys()
        self._stop(Readiness(is_forkable, asked, has_project=_has_project()))

    def _preload(self) -> None:
        if self._child.goal and self._is_bound_for(Stage.PRELOADED):
            for name in self._child.goal.preload:
                import_module(name)
            self._stop_early(not _has_project() and self._is_forkable())

    def _note_what_is_loaded(self) -> None:
        self._modules, self._environment = set(sys.modules), dict(os.environ)

    def _stop_late(self, readiness: Readiness, held: list[object] | None) -> None:
        self._state = State(held) if readiness.forkable and held is not None else None
        readiness.is_all_in_memory = self.is_all_in_memory
        self._stop(readiness)

    def _stop_when_prepared(
        self, prepare: Callable[[], list[object] | None], parameters: list[object]
    ) -> None:
        self._begin_to_share()
        values = prepare()
        obstacle = self._obstacle_to_sharing()
        readiness = Readiness(values is not None and not obstacle, probe.outside, obstacle=obstacle)
        self._stop_late(readiness, parameters + (values or []))

    def _stop_further_on(self, run_in_order: Callable[[int], None], count: int) -> None:
        self._begin_to_share()
        while self.done < count and not (self._tally.failures or self.effects.went_out):
            run_in_order(self.done)
            self.done += 1
        is_sound = not (self._obstacle_to_sharing() or self._tally.failures)
        self._stop_late(Readiness(is_sound, probe.outside), None)

    def _begin_to_share(self) -> None:
        atexit._clear()
        self.effects.reset()
        self.effects.listening = True

    def _obstacle_to_sharing(self) -> str:
        """Each trial tears the fixtures down, which must take nothing from the next."""
        self.effects.listening = False
        is_outgoing = self.effects.started or self.effects.connected
        return (
            "runs a program or uses a socket" if is_outgoing else self._obstacle(self.effects.wrote)
        )

    def _is_bound_for(self, stage: Stage) -> bool:
        return self._child.goal is not None and self._child.goal.stage == stage

    def _is_forkable(self) -> bool:
        return not self._obstacle(has_written=False)

    def _obstacle(self, has_written: bool) -> str:
        if has_written:
            return "writes a file"
        if not forkability.shared_resources() <= self._resources:
            return "leaves a file or socket open"
        if forkability.has_threads():
            return "leaves a thread running"
        return "leaves a child process running" if forkability.has_children() else ""

    def _end_if_dismissed(self) -> None:
        if not (self._child.goal or self._child.order):
            os._exit(0)

    def _libraries(self) -> list[str]:
        """What collecting has imported, unless the project may have prepared the ground for it."""
        changed = {name for name, _ in os.environ.items() ^ self._environment.items()}
        if changed - {"PYTEST_VERSION"} or ORDER_MATTERS & sys.modules.keys():
            return []
        new = {name: it for name, it in sys.modules.items() if name not in self._modules}
        later = {name.partition(".")[0] for name, it in new.items() if _has_to_wait(it)}
        return [
            name for name, it in new.items() if file_of(it) and name.partition(".")[0] not in later
        ]

    def _leave(self) -> NoReturn:
        seen = self._tally.observation(self.order.mutant)
        if self.order.record:
            seen["escaped"] = escaped()
            seen["covers"] = list(probe.outside)
        if self._recorder:
            self._recorder.complete(seen)
        self._child.leave(Outcome(seen, self._names if self.order.record else []))


def _has_project() -> bool:
    return any(is_own(file_of(it)) for it in list(sys.modules.values()))


def _has_to_wait(module: object) -> bool:
    """It is part of the project, or of a plugin, which pytest has to be the first to import."""
    path = file_of(module)
    return bool(path) and (
        is_own(path) or "@pytest_ar" in object.__getattribute__(module, "__dict__")
    )
