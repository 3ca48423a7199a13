"""Stands in for `python -m unittest`."""

import runpy
import sys
from typing import TYPE_CHECKING

from . import plain

if TYPE_CHECKING:
    from ..shims.fork_point import Child


def prepare(arguments: list[str]) -> None:
    sys.argv = ["unittest", *arguments]


def run_plain(channel: int, bail: bool) -> None:
    plain.run(_command, channel, bail)


def run_forked(child: "Child") -> None:
    from .forked import ForkedRun

    ForkedRun(child).run(_command)


def _command() -> None:
    runpy.run_module("unittest", run_name="__main__", alter_sys=True)
