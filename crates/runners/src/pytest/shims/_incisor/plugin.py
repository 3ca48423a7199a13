"""The fast engine's pytest plugin: stops at the stage it was sent to, or carries out its order."""

import atexit
import os
import sys
import threading
from importlib import import_module
from typing import Any, NoReturn

import pytest
from _pytest.config import default_plugins

from . import forkability, freezing, probe
from .effects import Effects
from .fork_point import Child
from .imports import escaped, file_of
from .messages import Order, Outcome, Readiness, Stage
from .observer import Observer, Wrapper
from .protocol import Failure
from .recorder import Recorder, observation
from .setup import is_own
from .state import State
from .warm_process import WarmProcess

# These patch the standard library, and have to come before whatever uses it.
ORDER_MATTERS = {"gevent", "eventlet"}


class Plugin(Observer):
    def __init__(self, child: Child) -> None:
        super().__init__()
        self._child = child
        self._effects = Effects()
        self._recorder = Recorder(self._effects)
        self._resources = forkability.shared_resources()
        self._modules: set[str] = set()
        self._environment: dict[str, str] = {}
        self._items: list[pytest.Item] = []
        self._is_late_fork = False
        self._wanted: set[str] | None = None

    def run_pytest(self) -> NoReturn:
        if self._is_bound_for(Stage.IMPORTED):
            for name in default_plugins:
                import_module(f"_pytest.{name}")
            self._stop(Readiness(self._is_forkable(), probe.outside))
            self._end_if_dismissed()
        self._take_order()
        try:
            code = self.run()
        except BaseException as error:
            self.failures.append(_general_failure(repr(error)))
        else:
            # A mutant may rename the only tests that were to be built.
            lost_its_tests = self._wanted is not None and code == pytest.ExitCode.NO_TESTS_COLLECTED
            if code and not (self.failures or lost_its_tests):
                self.failures.append(_general_failure(f"pytest exited with code {code}"))
        if not self.failures:
            threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        self._leave()

    def _take_order(self) -> None:
        order = self._child.order
        if order and order.bail:
            self.stop_at_first_failure()
        if order and order.names and not order.record:
            paths = (name.partition("[")[0].split("::") for name in _names(order))
            self._wanted = {"::".join(it[: at + 1]) for it in paths for at in range(len(it))}

    def _stop(self, readiness: Readiness) -> None:
        self._child.stop(readiness)
        if self._child.goal:
            # Its line to the server is new.
            self._resources = forkability.shared_resources()
        self._take_order()

    def _is_bound_for(self, stage: Stage) -> bool:
        return self._child.goal is not None and self._child.goal.stage == stage

    def _is_forkable(self) -> bool:
        holds_more = not forkability.shared_resources() <= self._resources
        return not (holds_more or forkability.has_threads() or forkability.has_children())

    def plugins_loaded(self) -> None:
        if self._is_bound_for(Stage.CONFIGURED):
            self._stop(Readiness(self._is_forkable(), probe.outside))
        if self._child.goal and self._is_bound_for(Stage.PRELOADED):
            for name in self._child.goal.preload:
                import_module(name)
            is_clean = not any(is_own(file_of(it)) for it in list(sys.modules.values()))
            self._stop(Readiness(is_clean and self._is_forkable(), probe.outside))
        self._end_if_dismissed()

    def _end_if_dismissed(self) -> None:
        if not (self._child.goal or self._child.order):
            os._exit(0)

    @pytest.hookimpl(tryfirst=True, specname="pytest_load_initial_conftests")
    def pytest_before_conftests(self) -> None:
        """By now pytest has opened its own files, and the project has not been imported."""
        if self._is_bound_for(Stage.COLLECTED):
            self._resources = forkability.shared_resources()
            self._modules = set(sys.modules)
            self._environment = dict(os.environ)
            self._effects.listening = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[Any] | None:
        """Every test module is imported, but only the tests of the order are built."""
        is_wanted = self._wanted is None or f"{collector.nodeid}::{name}" in self._wanted
        return None if is_wanted else []

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Wrapper:
        self._items = session.items
        state = None
        freezing.speed_up(for_forks=self._is_bound_for(Stage.COLLECTED))
        if self._is_bound_for(Stage.COLLECTED):
            self._effects.listening = False
            readiness = self._describe_collection(session)
            state = State(session) if readiness.forkable else None
            for item in self._items:
                _ = item.location  # Cached, so that no fork has to look for it.
            _print_no_progress(session.config)
            self._stop(readiness)
            if state and self._is_bound_for(Stage.WARM):
                self._child.stay_warm(
                    WarmProcess(self, self._items, state, self._effects).carry_out
                )
            if self._child.order:
                self._is_late_fork = True
                # They are the fork point's to run, once.
                atexit._clear()
        order = self._child.order or Order(tests=[])
        session.items = _choose(self._items, order)
        if order.record or order.watch:
            self._recorder.begin(self._items, order, state)
            session.config.pluginmanager.register(self._recorder)
        yield

    def _describe_collection(self, session: pytest.Session) -> Readiness:
        hooks = session.config.hook
        endings = hooks.pytest_sessionfinish.get_hookimpls()
        endings = endings + hooks.pytest_unconfigure.get_hookimpls()
        # Each trial ends its session, which must not stop a service that the next one needs.
        stops_service = (self._effects.started or self._effects.connected) and any(
            is_own(file_of(ending.plugin)) for ending in endings
        )
        is_sound = not (self.failures or self._effects.wrote or stops_service)
        tests = [item.nodeid for item in self._items]
        return Readiness(is_sound and self._is_forkable(), probe.outside, tests, self._libraries())

    def _libraries(self) -> list[str]:
        """What collecting has imported, unless the project may have prepared the ground for it."""
        changed = {name for name, _ in os.environ.items() ^ self._environment.items()}
        if changed - {"PYTEST_VERSION"} or ORDER_MATTERS & sys.modules.keys():
            return []
        new = {name: file_of(it) for name, it in sys.modules.items() if name not in self._modules}
        own = {name.partition(".")[0] for name, path in new.items() if is_own(path)}
        return [name for name, path in new.items() if path and name.partition(".")[0] not in own]

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        # Fixtures are torn down, and nothing that follows can undo a failure.
        if self._is_late_fork and self.failures and self.bail:
            self._leave()

    def _leave(self) -> NoReturn:
        order = self._child.order or Order()
        seen = observation(self, order)
        outcome = Outcome(seen)
        if order.record:
            seen["escaped"] = escaped()
            seen["covers"] = list(probe.outside)
            outcome.names = [item.nodeid for item in self._items]
            runs = zip(map(self.identify, outcome.names), self._recorder.runs, strict=False)
            seen["tests"] = [{**run, "file": file, "name": name} for (file, name), run in runs]
        self._recorder.complete(seen)
        self._child.leave(outcome)


def _print_no_progress(config: pytest.Config) -> None:
    """Nobody reads it. The plugin itself has to stay, as others ask it for its writer."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    for name in ("logstart", "logreport", "logfinish"):
        for hook in getattr(config.hook, f"pytest_runtest_{name}").get_hookimpls():
            if hook.plugin is terminal:
                hook.function = lambda *_: None


def _choose(items: list[pytest.Item], order: Order) -> list[pytest.Item]:
    if order.tests is None:
        return items
    if not order.names or (order.record and len(order.names) == len(items)):
        return [items[at] for at in order.tests if at < len(items)]
    # A mutant may change the list of tests.
    by_name = {item.nodeid: item for item in items}
    return [by_name[name] for name in _names(order) if name in by_name]


def _names(order: Order) -> list[str]:
    return [order.names[at] for at in order.tests or () if at < len(order.names)]


def _general_failure(message: str) -> Failure:
    return {"file": "", "name": "(the test command)", "message": message}
