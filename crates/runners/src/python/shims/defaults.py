"""Switches a default value in a function that exists already, so that no trial has to import anew.

Such a switch is asked whenever the function is entered. Defining the function then need not count
as reaching it, unless something looks at the function's defaults, as `inspect.signature` does.
"""

import builtins
import gc
import sys
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from . import objects, probe

ACCESSES = {"object.__getattr__", "object.__setattr__", "object.__delattr__"}
ATTRIBUTES = {"__defaults__", "__kwdefaults__"}


@dataclass
class Default:
    code: CodeType
    parameter: str
    mutated: object
    function: Any = None


class Defaults:
    def __init__(self) -> None:
        self.deferred: dict[int, Default] = {}
        self._switches: dict[int, list[int]] = {}
        """By the id of their function's code."""
        self._undo: tuple[Any, Any, Any] | None = None

    def defer(self) -> None:
        builtins.__incisor_default__ = self._define  # type: ignore[attr-defined]

    def stop_deferring(self) -> None:
        """A default whose function has not been found counts as reached by its definition."""
        builtins.__incisor_default__ = probe.ask_default  # type: ignore[attr-defined]
        probe.outside.update(switch for switch, it in self.deferred.items() if not it.function)

    def find_functions(self) -> None:
        # The collector does not list what an earlier fork point has frozen.
        gc.unfreeze()
        for it in gc.get_objects() if self.deferred else ():
            if type(it) is FunctionType:
                for switch in self._switches.get(id(it.__code__), ()):
                    # There is no telling which of several a call goes to.
                    if self.deferred[switch].function:
                        probe.outside.add(switch)
                    self.deferred[switch].function = it
        self.stop_deferring()

    def swap(self, mutant: int | None) -> object:
        """Returns the function that it has changed."""
        default = self.deferred.get(-1 if mutant is None else mutant)
        if not (default and (function := default.function)):
            return None
        positional, named = function.__defaults__, function.__kwdefaults__
        self._undo = function, positional, named
        if named and default.parameter in named:
            function.__kwdefaults__ = {**named, default.parameter: default.mutated}
        else:
            values, code = list(positional or ()), default.code
            values[code.co_varnames.index(default.parameter) - code.co_argcount] = default.mutated
            function.__defaults__ = tuple(values)
        return function

    def swap_back(self) -> None:
        if self._undo:
            function, positional, named = self._undo
            function.__defaults__, function.__kwdefaults__ = positional, named
            self._undo = None

    def _define(self, switch: int, function: str, parameter: str, mutated: object) -> bool:
        frame = sys._getframe(1)
        codes = (it for it in frame.f_code.co_consts if type(it) is CodeType)
        begun = [
            it for it in codes if it.co_name == function and it.co_firstlineno <= frame.f_lineno
        ]
        if not begun or switch in self.deferred:
            return probe.ask_default(switch)
        if not self.deferred:
            sys.addaudithook(self._hear)
        code = max(begun, key=lambda it: it.co_firstlineno)
        self.deferred[switch] = Default(code, parameter, mutated)
        self._switches.setdefault(id(code), []).append(switch)
        return False

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ACCESSES and arguments[1] in ATTRIBUTES and type(arguments[0]) is FunctionType:
            switches = self._switches.get(id(arguments[0].__code__))
            if switches and sys._getframe(1).f_code.co_filename not in (__file__, objects.__file__):
                probe.reach_outside(switches)
