"""What instrumented code calls: it switches the mutant on, records coverage, and stops runaways."""

import builtins
import os
import sys
import time
from collections.abc import Callable
from types import FrameType

from . import spool
from .protocol import LoopState
from .setup import SPOOL

# Code past its hit limit may be slow rather than endless, so it gets this long to finish.
RUNAWAY_GRACE_SECONDS = 0.4
# And this much longer for the loops that are running to tell their values.
SURVEY_SECONDS = 0.01
HITS_BETWEEN_CLOCK_READS = 64

# In a tuple, where libraries that fake the time do not find it.
_CLOCK = (time.perf_counter,)
# Empty unless a module is being imported, which is much quicker to ask than the stack.
_IMPORT_LOCKS = getattr(sys.modules["_frozen_importlib"], "_module_locks", True)

hits = 0
reached = 0
runaway = False
loops: dict[tuple[str, int], LoopState] = {}
had_threads = False
"""Other threads were alive at the runaway, and the tests may not have been waiting for it."""
ran: set[int] = set()
"""Every switch that was passed in this process, or in those that it was forked from."""
outside: set[int] = set()
"""Reached outside any one test: in an import, a hook or a shared fixture."""
covers: set[int] | None = outside
"""Where hits are recorded, if they are."""
examine: Callable[[int], None] | None = None
"""Is told of each recorded hit, two frames below the code that asks."""
on_reach: Callable[[], None] | None = None
"""Is told each time that the mutant runs."""
forking = False
"""Set while the shim itself forks, as opposed to a test."""

_active = -1
_check_at = sys.maxsize
_deadline: float | None = None


class Runaway(BaseException):
    """Not an Exception, so that the code under test does not swallow it."""


def now() -> float:
    return _CLOCK[0]()


def install() -> None:
    vars(builtins).update(__incisor__=_ask, __incisor_default__=ask_default, __incisor_lap__=_lap)
    watch_values(None)
    os.register_at_fork(after_in_child=_leave_to_spool)


def watch_values(see: Callable[[int, object], object] | None) -> None:
    """`see` has to return the value. An empty dictionary's `get` is the quickest that does."""
    vars(builtins)["__incisor_see__"] = see or {}.get


def _leave_to_spool() -> None:
    if not forking:
        spool.attach(SPOOL)


def begin(mutant: int | None, hit_limit: int | None, record: bool) -> None:
    global _active, _check_at, covers
    _active = -1 if mutant is None else mutant
    _check_at = sys.maxsize if hit_limit is None else hit_limit
    covers = outside if record else None


def forget_last_trial(ran_before: set[int]) -> None:
    global hits, reached, _deadline, ran
    hits, reached, _deadline, ran = 0, 0, None, ran_before.copy()


def _ask(switch: int) -> bool:
    global hits, reached
    hits += 1
    if hits > _check_at:
        _check_runaway()
    ran.add(switch)
    if covers is not None:
        if _IMPORT_LOCKS and _is_importing():
            outside.add(switch)
        else:
            covers.add(switch)
            if examine is not None:
                examine(switch)
    if switch != _active:
        return False
    reached += 1
    if on_reach is not None:
        on_reach()
    return True


def _is_importing() -> bool:
    """A module serves all later tests, and any of them would import it if it ran alone."""
    frame: FrameType | None = None if covers is outside else sys._getframe(1)
    while frame and frame.f_code.co_filename != "<frozen importlib._bootstrap>":
        frame = frame.f_back
    return frame is not None


def ask_default(switch: int, *_: object) -> bool:
    """As its function is defined. That serves more tests than the current one."""
    reach_outside([switch])
    return switch == _active


def reach_outside(switches: list[int]) -> None:
    global reached
    outside.update(switches)
    reached += _active in switches


def _lap(file: str, at: int, names: str) -> bool:
    global hits
    hits += 1
    if hits > _check_at:
        _check_runaway()
    if runaway and (file, at) not in loops:
        frame = sys._getframe(1)
        own = frame.f_code.co_varnames + frame.f_code.co_cellvars + frame.f_code.co_freevars
        found = {
            it: (frame.f_locals if it in own else frame.f_globals).get(it) for it in names.split()
        }
        values = {name: str(it) for name, it in found.items() if _is_plain_number(it)}
        loops[file, at] = LoopState(file=file, at=at, values=values)
    return True


def _is_plain_number(value: object) -> bool:
    """A larger integer would lose its last digits on the way."""
    return type(value) is float or (type(value) is int and abs(value) < 2**53)


def _check_runaway() -> None:
    global _check_at, _deadline, runaway, had_threads
    if _deadline is None:
        _deadline = now() + RUNAWAY_GRACE_SECONDS
    if not runaway and now() > _deadline:
        runaway, _deadline = True, now() + SURVEY_SECONDS
    if now() > _deadline and runaway:
        had_threads |= len(sys._current_frames()) > 1
        raise Runaway("incisor stopped code that ran on without end")
    _check_at = hits + HITS_BETWEEN_CLOCK_READS
