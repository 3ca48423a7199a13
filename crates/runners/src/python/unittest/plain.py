"""The reference engine's run: the command as it is, with a report of what happened."""

import json
import os
import sys
import unittest
from collections.abc import Callable
from typing import Any

from ..shims.imports import escaped
from ..shims.protocol import Result
from ..shims.setup import send
from ..shims.tally import NO_TESTS_CODE
from .observer import (
    Observer,
    Test,
    exit_code,
    identify,
    intercept,
    is_failed_import,
    run_suite,
    take_tests,
)


def run(command: Callable[[], None], channel: int, bail: bool) -> None:
    files: list[str] = json.loads(os.environ.pop("INCISOR_TEST_FILES", "[]"))
    observer = Observer()
    observer.bail = bail
    has_met_suite = False

    def observe(suite: unittest.TestSuite, result: Any) -> None:
        nonlocal has_met_suite
        has_met_suite = True
        observer.listen_to(result)
        if files:
            suite = unittest.TestSuite(test for test in take_tests(suite) if _is_in(test, files))
        run_suite(suite, result)

    intercept(observe)
    code = exit_code(command)
    # A project's own runner may have run the tests in another way.
    passed = observer.passed if has_met_suite else None
    send(channel, Result(passed=passed, failures=observer.failures, escaped=escaped()))
    # That a project has no tests is news of its own, unless a mutant brought it about.
    sys.exit(0 if code == NO_TESTS_CODE and not bail else code)


def _is_in(test: Test, files: list[str]) -> bool:
    if is_failed_import(test):
        module = "/" + vars(test)["_testMethodName"].replace(".", "/")
        return any(f"{module}.py" in f"/{file}" or f"{module}/" in f"/{file}" for file in files)
    file = identify(test)[0]
    return any(file == it or file.startswith(it.rstrip("/") + "/") for it in files)
