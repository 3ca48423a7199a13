"""Stands in for `python manage.py test`, whose runner is built on unittest."""

import os
import runpy
import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..shims.setup import give_up
from . import databases

if TYPE_CHECKING:
    from ..shims.fork_point import Child


def prepare(arguments: list[str]) -> None:
    if find_spec("django") is None:
        give_up("Django")
    sys.argv = ["manage.py", "test", *arguments]


def run_plain(channel: int, bail: bool) -> None:
    from ..unittest import plain

    plain.run(_command, channel, bail)


def run_forked(child: "Child") -> None:
    from .forked import DjangoRun, modules_to_import

    DjangoRun(child).run(_command, modules_to_import())


def _command() -> None:
    import django

    setup = django.setup

    # Until now, `manage.py` may have had reasons to keep the rest of Django from being imported.
    def setup_and_adapt(*arguments: Any, **named: Any) -> None:
        django.setup = setup
        setup(*arguments, **named)
        databases.use_own(despite_keepdb=True)
        _calm_the_runner()

    django.setup = setup_and_adapt
    runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")


def _calm_the_runner() -> None:
    """One process, one order in every run, and no debugger."""
    from django.test.runner import DiscoverRunner

    initialise = DiscoverRunner.__init__

    def initialise_calmly(runner: Any, *arguments: Any, **named: Any) -> None:
        initialise(runner, *arguments, **named)
        runner.parallel, runner.pdb, runner.failfast = 0, False, False
        if getattr(runner, "shuffle", False) is None:
            runner.shuffle = 1

    DiscoverRunner.__init__ = initialise_calmly
