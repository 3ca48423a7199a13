"""Meets the suite of any command that is built on unittest, and notes what passed and failed."""

import os
import sys
import traceback
import unittest
from collections.abc import Callable
from typing import Any

from ..shims.imports import file_of
from ..shims.setup import PROJECT, is_own
from ..shims.tally import Tally

Test = unittest.TestCase | unittest.TestSuite

run_suite = unittest.TestSuite.run


def intercept(run: Callable[[unittest.TestSuite, Any], None]) -> None:
    """Has `run` stand in for the first suite that is run, however the command came by it."""

    def run_first(suite: unittest.TestSuite, result: Any, debug: bool = False) -> Any:
        # A module may run tests of its own while it is imported.
        callers = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        if debug or any(file.startswith("<frozen importlib") for file in callers):
            return run_suite(suite, result, debug)
        unittest.TestSuite.run = run_suite  # type: ignore[method-assign]
        run(suite, result)
        return result

    unittest.TestSuite.run = run_first  # type: ignore[method-assign, assignment]


def exit_code(command: Callable[[], None]) -> int:
    try:
        command()
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            return int(stop.code or 0)
        print(stop.code, file=sys.stderr)
        return 1
    return 0


def take_tests(suite: unittest.TestSuite) -> list[Test]:
    """Empties it. A suite that runs in a way of its own stays whole, and counts as one test."""
    tests: list[Test] = []
    for at, test in enumerate(suite):
        kind, usual = type(test), unittest.TestSuite
        is_plain = getattr(kind, "run", None) is run_suite and kind.__call__ is usual.__call__
        tests += take_tests(test) if is_plain and isinstance(test, unittest.TestSuite) else [test]
        suite._removeTestAtIndex(at)  # type: ignore[attr-defined]
    return tests


def is_failed_import(test: object) -> bool:
    return type(test).__name__ == "_FailedTest"


def identify(test: Any) -> tuple[str, str]:
    """Its file and its name."""
    if isinstance(test, unittest.TestSuite):
        first = next(filter(None, test), None)
        file, name = identify(first) if first else ("", "")
        return file, f"{type(test).__name__} {name}".strip()
    if is_failed_import(test):
        return "", f"(import of {test._testMethodName})"
    module = type(test).__module__
    name = str(test.id() if hasattr(test, "id") else type(test).__name__)
    path = file_of(sys.modules.get(module))
    if path and is_own(path):
        return os.path.relpath(path, PROJECT), name.removeprefix(module + ".")
    return "", name


class Observer(Tally):
    def __init__(self) -> None:
        super().__init__()
        self.current: tuple[str, str] | None = None
        """The test that answers for any failure, its class's set-up included."""

    def listen_to(self, result: Any) -> None:
        def fail(test: object, message: str) -> None:
            if is_failed_import(test):
                message = message.rstrip().rpartition("\n")[2]
            self.fail(*(self.current or identify(test)), message)
            if self.bail:
                result.stop()

        def passed(*_: object) -> None:
            self.passed += 1

        def raised(test: object, error: Any) -> None:
            if error:
                fail(test, "".join(traceback.format_exception_only(*error[:2])).strip())

        listeners: dict[str, Callable[..., None]] = {
            "addSuccess": passed,
            "addExpectedFailure": passed,
            "addError": raised,
            "addFailure": raised,
            "addSubTest": lambda test, _, error: raised(test, error),
            "addUnexpectedSuccess": lambda test: fail(test, "it was expected to fail"),
        }
        for name, listener in listeners.items():
            if hasattr(result, name):
                setattr(result, name, _followed_by(getattr(result, name), listener))


def _followed_by(first: Callable[..., None], second: Callable[..., None]) -> Callable[..., None]:
    def both(*arguments: object) -> None:
        first(*arguments)
        second(*arguments)

    return both
