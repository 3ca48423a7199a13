"""A process that stops at one stage of a test run, and forks there for each order it gets."""

import gc
import os
import pickle
import random
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import recv_handle, send_handle
from typing import NoReturn

from . import probe
from .messages import Open, Order, Outcome, Readiness
from .setup import HOME

OUTCOME_FILE = os.path.join(HOME, "outcome")
TEARDOWN_SECONDS = 20
TOO_LATE = "the tests ran past their time limit"


def fork() -> int:
    """The child gets a process group of its own, so that all it starts can be ended with it."""
    probe.forking = True
    pid = os.fork()
    probe.forking = False
    with suppress(OSError):
        os.setpgid(pid, pid)
    return pid


class Child:
    """The inside of a forked process: where it is going, and what it is to do there."""

    def __init__(self, goal: Open, line: Connection) -> None:
        self.goal: Open | None = goal
        self.order: Order | None = None
        self._line = line
        self._pid = os.getpid()
        self._random = random.getstate()
        self._opened: list[int] = []
        """The fork points forked from here that have not been seen to end."""

    def stop(self, readiness: Readiness) -> None:
        """Returns in a child with a new goal or an order, or with neither when it is time to go."""
        self.goal = None
        # Forking reseeds the generator, which is right unless the project has seeded it.
        seeded = random.getstate() if random.getstate() != self._random else None
        # Collections would otherwise touch, and so copy, every page in every child.
        gc.freeze()
        flush()
        self._line.send(readiness)
        while request := self._line.recv():
            line = Connection(recv_handle(self._line)) if isinstance(request, Open) else None
            if pid := fork():
                self._follow(pid, line)
                continue
            self._line.close()
            self._pid, self._opened = os.getpid(), []
            self._random = random.getstate()
            if seeded:
                random.setstate(seeded)
            if line:
                self.goal, self._line = request, line
            else:
                self.order = request
                probe.begin(request.mutant, request.hit_limit, request.record)
            return

    def _follow(self, pid: int, line: Connection | None) -> None:
        self._line.send(pid)
        if line:
            line.close()
            self._opened = [it for it in [*self._opened, pid] if not os.waitpid(it, os.WNOHANG)[0]]
        else:
            self._line.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))

    def stay_warm(self, carry_out: Callable[[Order], Outcome]) -> NoReturn:
        """Never ends the session, which is the fork point's to do."""
        try:
            self._line.send(Readiness(forkable=False, asked=set()))
            while True:
                outcome = carry_out(self._line.recv())
                # A test's own fork may come this way too.
                if os.getpid() != self._pid:
                    break
                self._line.send(outcome)
        finally:
            os._exit(0)

    def leave(self, outcome: Outcome) -> NoReturn:
        # A test's own fork may come this way too.
        if self.order and os.getpid() == self._pid:
            with open(OUTCOME_FILE, "wb") as file:
                pickle.dump(outcome, file)
        flush()
        os._exit(0)


def flush() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with suppress(OSError, ValueError):
            if stream:
                stream.flush()


class ForkPoint:
    """The server's handle on a fork point."""

    def __init__(self, pid: int, line: Connection) -> None:
        self._pid = pid
        self._line = line
        try:
            self.readiness: Readiness = line.recv()
        except EOFError:
            self.readiness = Readiness(forkable=False, asked=set())

    def open(self, goal: Open) -> "ForkPoint":
        ours, theirs = Pipe()
        self._line.send(goal)
        send_handle(self._line, theirs.fileno(), self._pid)
        theirs.close()
        return ForkPoint(self._line.recv(), ours)

    def run(self, order: Order, deadline: float) -> Outcome:
        self._line.send(order)
        pid = self._line.recv()
        is_late = not self._line.poll(max(deadline - probe.now(), 0))
        _end_group(pid)
        code = self._line.recv()
        try:
            with open(OUTCOME_FILE, "rb") as file:
                os.remove(OUTCOME_FILE)
                outcome: Outcome = pickle.load(file)
                return outcome
        except (OSError, EOFError, pickle.UnpicklingError):
            if is_late:
                why = TOO_LATE
            elif code < 0:
                why = f"the tests died of signal {-code}"
            else:
                why = f"the test process exited early, with code {code}"
            return Outcome({"crash": why})

    def ask(self, order: Order, deadline: float) -> Outcome:
        """For a warm process."""
        why = TOO_LATE
        try:
            self._line.send(order)
            if self._line.poll(max(deadline - probe.now(), 0)):
                outcome: Outcome = self._line.recv()
                return outcome
        except (OSError, EOFError):
            why = "the test process ended early"
        return Outcome({"crash": why, "warm": {"ran": 0, "leftTraces": True}})

    def close(self) -> None:
        """Gives the project's hooks time to tidy up."""
        with suppress(OSError):
            self._line.send(None)
            self._line.poll(TEARDOWN_SECONDS)
        self.end()

    def end(self) -> None:
        self._line.close()
        _end_group(self._pid)


def _end_group(pid: int) -> None:
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
