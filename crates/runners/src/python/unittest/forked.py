"""The fast engine's run: the project's command, with our loop over the tests of its suite."""

import copy
import unittest
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any, NoReturn

from ..shims import freezing, probe
from ..shims.driver import Driver
from ..shims.fork_point import Child
from .observer import Observer, Test, exit_code, identify, intercept, is_failed_import, take_tests


class ForkedRun:
    def __init__(self, child: Child) -> None:
        self._observer = Observer()
        self.driver = Driver(child, self._observer)
        self._tests: dict[int, Test] = {}
        self._identities: list[tuple[str, str]] = []
        self._result: Any = None
        # unittest keeps its handling of class and module fixtures in private methods of any suite.
        self._fixtures: Any = unittest.TestSuite()
        self._class_covers: set[int] = set()

    def run(self, command: Callable[[], None], modules: Iterable[str] = ()) -> NoReturn:
        self.driver.before_configuration(modules)
        self.driver.before_project()
        self.driver.begin_collection()
        intercept(self._run_suite)
        self.driver.run(lambda: exit_code(command))

    def stop_after_collection(self) -> None:
        usual = vars(unittest.TestCase()).keys()
        given = (getattr(test, "__dict__", {}).items() for test in self._tests.values())
        parameters = [value for items in given for name, value in items if name not in usual]
        is_simple = all(isinstance(test, unittest.TestCase) for test in self._tests.values())
        held = parameters if is_simple else None
        self.driver.stop_after_collection(self._names(), held, self._run_anew, self._run_in_order)

    def _names(self) -> list[str]:
        return [f"{file}::{name}" for file, name in self._identities]

    def _run_suite(self, suite: unittest.TestSuite, result: Any) -> None:
        driver, self._result = self.driver, result
        self._tests = dict(enumerate(take_tests(suite)))
        self._identities = list(map(identify, self._tests.values()))
        self._observer.listen_to(result)
        # The fixtures are ours to end.
        result._testRunEntered = True
        freezing.speed_up(for_forks=driver.is_collecting_for_forks)
        if driver.is_collecting_for_forks:
            self.stop_after_collection()
        chosen = driver.choose(self._names, len(self._identities))
        # A module that a mutant keeps from loading fails any run.
        broken = [at for at, test in self._tests.items() if is_failed_import(test)]
        recorder = driver.start_recorder(lambda: self._identities)
        for at in dict.fromkeys(broken + chosen):
            if result.shouldStop:
                break
            with recorder.following(at) if recorder else nullcontext():
                self._run_in_order(at)
                if recorder:
                    recorder.shared = self._class_covers
        self._end_fixtures()
        result._testRunEntered = False
        driver.after_teardown()

    def _run_in_order(self, at: int) -> None:
        # As unittest does, let go of each test once it has run.
        self._run_test(at, self._tests.pop(at))

    def _run_anew(self, at: int) -> None:
        self._run_test(at, copy.copy(self._tests[at]))
        self._end_fixtures()

    def _run_test(self, at: int, test: Test) -> None:
        self._observer.current = self._identities[at]
        result = self._result
        if not isinstance(test, unittest.TestSuite) and type(test) is not result._previousTestClass:
            self._begin_fixtures(test)
        if probe.covers is not None:
            probe.covers |= self._class_covers
        unittest.TestSuite([test]).run(result)

    def _begin_fixtures(self, test: Test) -> None:
        """What these reach or write concerns more tests than this one."""
        fixtures, result, effects = self._fixtures, self._result, self.driver.effects
        covers, in_test = probe.covers, effects.in_test
        effects.in_test = False
        probe.covers = None if covers is None else probe.outside
        fixtures._tearDownPreviousClass(test, result)
        fixtures._handleModuleFixture(test, result)
        self._class_covers = set()
        probe.covers = None if covers is None else self._class_covers
        fixtures._handleClassSetUp(test, result)
        result._previousTestClass = type(test)
        probe.covers, effects.in_test = covers, in_test

    def _end_fixtures(self) -> None:
        self._fixtures._tearDownPreviousClass(None, self._result)
        self._fixtures._handleModuleTearDown(self._result)
        self._result._previousTestClass = None
