"""Stands in for `python -m pytest`, which is imported only once the fork server runs."""

import os
import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..shims.imports import escaped
from ..shims.protocol import Result
from ..shims.setup import give_up, send
from ..shims.tally import NO_TESTS_CODE

if TYPE_CHECKING:
    from ..shims.fork_point import Child


def prepare(arguments: list[str]) -> None:
    pytest = find_spec("pytest")
    if pytest is None or pytest.origin is None:
        give_up("pytest")
    sys.argv = [os.path.join(os.path.dirname(pytest.origin), "__main__.py"), *arguments]


def run_plain(channel: int, bail: bool) -> None:
    from .observer import Observer

    observer = Observer()
    if bail:
        observer.stop_at_first_failure()
    code = observer.run()
    send(channel, Result(passed=observer.passed, failures=observer.failures, escaped=escaped()))
    # That a project has no tests is news of its own, unless a mutant brought it about.
    sys.exit(0 if code == NO_TESTS_CODE and not bail else code)


def run_forked(child: "Child") -> None:
    from .plugin import Plugin

    Plugin(child).run_pytest()
