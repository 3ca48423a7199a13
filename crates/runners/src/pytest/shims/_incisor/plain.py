"""The reference engine's run: pytest as it is, with a report of what happened."""

import sys

import pytest

from .imports import escaped
from .leftovers import empty_temp
from .observer import Observer
from .protocol import Result
from .setup import send


def run(channel: int, bail: bool) -> None:
    empty_temp(keep=set())
    observer = Observer()
    if bail:
        observer.stop_at_first_failure()
    code = observer.run()
    send(channel, Result(passed=observer.passed, failures=observer.failures, escaped=escaped()))
    # That a project has no tests is news of its own, unless a mutant brought it about.
    sys.exit(0 if code == pytest.ExitCode.NO_TESTS_COLLECTED and not bail else code)
