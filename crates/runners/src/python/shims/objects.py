"""How to look inside each kind of object, without running any code of the project."""

import collections
import contextvars
import functools
import gc
import io
import itertools
import logging
import os
import random
import sys
import threading
import types
import weakref
from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from . import django_state
from .imports import file_of
from .setup import is_own

ATOMS = {type(None), bool, int, float, complex, str, bytes, range, type(...), type(NotImplemented)}
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8

# Their objects are the machinery of the test run or of the language.
MACHINERY = {
    *("_pytest", "pytest", "pluggy", "_incisor", "sys", "os", "importlib", "_frozen_importlib"),
    *("_frozen_importlib_external", "_abc", "typing", "typing_extensions", "freezegun"),
    "pytest_django",
}
# Their globals change as pytest runs, or are caches that give one answer whether full or empty.
UNWATCHED_PACKAGES = MACHINERY | {
    *("__main__", "builtins", "abc", "enum", "re", "linecache", "warnings", "inspect", "functools"),
    *("unittest", "tempfile", "threading", "_thread", "urllib", "fnmatch", "posixpath"),
}
UNWATCHED_KEYS = {
    *("__warningregistry__", "__builtins__", "__slotnames__", "__spec__", "__loader__"),
    # unittest's notes on a class of tests.
    *("_classSetupFailed", "tearDown_exceptions"),
}
# Types written in C whose instances cannot change, by module.
CONSTANT_MODULES = {"datetime", "decimal", "re", "zoneinfo", "_struct", "operator", "cryptography"}
CONSTANT_TYPES = (
    types.CodeType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
    types.MethodDescriptorType,
    types.ClassMethodDescriptorType,
    types.WrapperDescriptorType,
    types.GenericAlias,
    types.UnionType,
    type(collections.namedtuple("Pair", "first").first),  # type: ignore[attr-defined]
    weakref.ReferenceType,
)
_CACHE = type(functools.lru_cache(print))
# The collector can list all that these hold.
TRANSPARENT = {
    *(object, dict, list, set, frozenset, tuple, slice, property, classmethod, staticmethod),
    *(collections.OrderedDict, collections.defaultdict, collections.deque, functools.partial),
    *(types.CellType, types.MethodType, types.MethodWrapperType, types.MappingProxyType),
    *(types.SimpleNamespace, threading.local, _CACHE),
}
READERS: dict[type, Any] = {
    **{base: base.__repr__ for base in (str, bytes, int, float, itertools.count)},
    **{
        type(lock): lambda it: "<locked" in repr(it)
        for lock in (threading.Lock(), threading.RLock())
    },
    bytearray: bytes,
    random.Random.__base__ or object: lambda it: hash(super(random.Random, it).getstate()),
    io.BytesIO: lambda it: it.closed or (it.getvalue(), it.tell()),
    io.StringIO: lambda it: it.closed or (it.getvalue(), it.tell()),
    contextvars.ContextVar: lambda it: _atom_or_unique(it.get(None)),
    collections.OrderedDict: lambda it: [
        key if type(key) in ATOMS else id(key) for key in collections.OrderedDict.keys(it)
    ],
}
_getcwd = os.getcwd
_native_bases: dict[int, tuple[type, type]] = {}
_unwatched: dict[int, tuple[object, Callable[[object], bool]]] = {}
"""Tells the attributes that are no state, by the id of their table. The entry keeps that alive."""


class Kind(Enum):
    CONSTANT = auto()
    """It cannot change, though its parts may."""
    LIBRARY = auto()
    """The same, and its parts belong to a library."""
    HOLDER = auto()
    """Its state is what it refers to."""
    HIDDEN = auto()
    """Its state has to be read."""
    BOTH = auto()
    OPAQUE = auto()


def classify(it: Any, is_held_by_project: bool) -> tuple[Kind, list[Any]]:
    """Its kind, and the objects to go on to."""
    kind = type(it)
    if issubclass(kind, types.ModuleType):
        if is_own(file_of(it)):
            return Kind.CONSTANT, [object.__getattribute__(it, "__dict__")]
        return Kind.LIBRARY, _library_globals(it) if is_held_by_project else []
    if issubclass(kind, type):
        return _classify_class(it, is_held_by_project)
    if kind is types.FunctionType:
        if not is_own(it.__globals__.get("__file__")):
            home = _library_globals(sys.modules.get(it.__globals__.get("__name__", "")))
            # A library's decorator may hold a function of the project, and a cache for it.
            if is_held_by_project and it.__closure__:
                return Kind.LIBRARY, [*it.__closure__, it.__dict__, *home]
            return Kind.LIBRARY, home if is_held_by_project else []
        # Reading them makes these exist, which would later look like a change.
        _ = it.__dict__
        return Kind.HOLDER, visible(it, contents(it))
    if kind is types.BuiltinFunctionType:
        return Kind.CONSTANT, [it.__self__] if is_held_by_project else []
    package = _package(kind)
    if issubclass(kind, logging.Logger):
        return Kind.HIDDEN, []
    if django_state.is_loaded():
        if django_state.is_machinery(it):
            return Kind.CONSTANT, []
        if django_state.is_signal(it):
            return Kind.HIDDEN, []
    base = _native_base(kind)
    # A cache lists the keys and results of its entries itself.
    if package in MACHINERY or kind.__name__ == "_lru_list_elem":
        return Kind.CONSTANT, []
    if issubclass(base, CONSTANT_TYPES) or _package(base) in CONSTANT_MODULES:
        return Kind.CONSTANT, []
    if base in TRANSPARENT or base in READERS or issubclass(base, BaseException):
        _note_unwatched(it, _materialise_attributes(it))
        parts = visible(it, contents(it))
        if kind in (tuple, frozenset, types.MethodType):
            return Kind.CONSTANT, parts
        return Kind.BOTH if base in READERS else Kind.HOLDER, parts
    return Kind.OPAQUE, []


def _classify_class(it: type, is_held_by_project: bool) -> tuple[Kind, list[Any]]:
    if it.__flags__ & _IMMUTABLE_TYPE or not it.__flags__ & _HEAP_TYPE:
        return Kind.CONSTANT, []
    namespace = gc.get_referents(type.__dict__["__dict__"].__get__(it))
    _note_unwatched(it, namespace[0])
    home = sys.modules.get(str(namespace[0].get("__module__")))
    parts = [*namespace, *it.__bases__, type(it)]
    if is_own(file_of(home)):
        return Kind.CONSTANT, parts
    if is_held_by_project and _is_watched(_package(it)):
        return Kind.LIBRARY, parts + _library_globals(home)
    return Kind.CONSTANT, []


def _library_globals(module: object) -> list[Any]:
    if not issubclass(type(module), types.ModuleType):
        return []
    namespace = object.__getattribute__(module, "__dict__")
    name = str(namespace.get("__name__"))
    # Those of Django are full of caches, and `django_state` knows the rest.
    return [namespace] if _is_watched(name) and name.partition(".")[0] != "django" else []


def _note_unwatched(it: object, attributes: dict[str, Any] | None) -> None:
    if attributes is None or not django_state.is_loaded():
        return
    if is_unwatched := django_state.unwatched(it, attributes):
        _unwatched[id(attributes)] = attributes, is_unwatched


def _package(kind: type) -> str:
    return str(type.__dict__["__module__"].__get__(kind)).partition(".")[0]


def _is_watched(module: object) -> bool:
    return str(module).partition(".")[0] not in UNWATCHED_PACKAGES


def _native_base(kind: type) -> type:
    """The type written in C that gives its instances their layout."""
    # By id, as hashing a class may run its metaclass. The entry keeps the class alive.
    if id(kind) not in _native_bases:
        base = kind
        while base.__base__ and _is_written_in_python(base):
            base = base.__base__
        _native_bases[id(kind)] = (kind, base)
    return _native_bases[id(kind)][1]


def _is_written_in_python(kind: type) -> bool:
    if kind.__flags__ & _IMMUTABLE_TYPE or not kind.__flags__ & _HEAP_TYPE:
        return False
    own = vars(kind)
    natives = (types.MethodDescriptorType, types.WrapperDescriptorType, types.BuiltinFunctionType)
    is_native = any(
        type(it) in natives and getattr(it, "__objclass__", getattr(it, "__self__", None)) is kind
        for it in own.values()
    )
    return not is_native


def _materialise_attributes(it: object) -> Any:
    """Attributes move into a dict when it is first asked for, which would look like a change."""
    for base in type(it).__mro__:
        descriptor = vars(base).get("__dict__")
        if type(descriptor) in (types.GetSetDescriptorType, types.MemberDescriptorType):
            return descriptor.__get__(it)  # type: ignore[union-attr]
    return None


def contents(it: Any) -> list[Any]:
    if type(it) is dict:
        return [*itertools.chain.from_iterable(it.items())]
    if type(it) is types.FunctionType:
        return [it.__code__, it.__defaults__, it.__kwdefaults__, it.__closure__, it.__dict__]
    keys = list(dict.keys(it)) if issubclass(type(it), dict) else []
    return gc.get_referents(it) + keys


def visible(it: object, held: list[Any]) -> list[Any]:
    """Its contents, without the interpreter's own bookkeeping."""
    if type(it) is not dict:
        return held
    pairs = zip(held[::2], held[1::2], strict=True)
    home = it.get("__name__")
    kept = (pair for pair in pairs if not _is_bookkeeping(home, *pair))
    if id(it) in _unwatched:
        _, is_unwatched = _unwatched[id(it)]
        kept = (it for it in kept if not (is_unwatched(it[0]) or django_state.is_test_data(it[1])))
    return [*itertools.chain.from_iterable(kept)]


def _is_bookkeeping(home: object, key: object, value: object) -> bool:
    if type(key) is not str:
        return False
    if type(home) is str and type(value) is types.ModuleType and not is_own(file_of(value)):
        # Importing part of a library enters it in its package.
        return vars(value).get("__name__") == f"{home}.{key}"
    # freezegun "restores" a function that Python no longer has.
    is_leak = type(home) is str and (home, key) == ("time", "clock") and value is None
    return is_leak or key in UNWATCHED_KEYS


def read_hidden(it: Any) -> object:
    if issubclass(type(it), logging.Logger):
        # The handlers of the root are pytest's to change.
        handlers = len(it.handlers) if it.parent else None
        return it.level, it.disabled, it.propagate, handlers, len(it.filters)
    if django_state.is_signal(it):
        return sorted(label(getattr(it, "__func__", it)) for it in django_state.receivers(it))
    return READERS[_native_base(type(it))](it)


def _atom_or_unique(value: object) -> object:
    """No two readings of anything but an atom are the same."""
    return value if type(value) in ATOMS else os.urandom(8)


def label(it: Any) -> str:
    """Tells apart objects that have no parts to tell them by."""
    kind = type(it)
    if kind is types.CodeType:
        return f"{it.co_filename}:{it.co_firstlineno}:{it.co_code.hex()}"
    if issubclass(kind, type) or kind in (types.FunctionType, types.BuiltinFunctionType):
        return f"{it.__module__}.{it.__qualname__}"
    if issubclass(kind, types.ModuleType):
        return str(object.__getattribute__(it, "__dict__").get("__name__"))
    if kind is weakref.ReferenceType:
        return f"weak {label(it())}"
    if issubclass(kind, logging.Logger):
        return str(it.name)
    if _package(kind) == "re" and hasattr(it, "pattern"):
        return f"{it.pattern!r} {it.flags}"
    if _package(kind) in {*CONSTANT_MODULES, "typing", "types"}:
        # Where this gives only an address, two objects may share it.
        return repr(it) if " at 0x" not in repr(it) else os.urandom(8).hex()
    return kind.__qualname__


def process_settings() -> object:
    decimal = sys.modules.get("decimal")
    context = decimal.getcontext() if decimal else None
    try:
        folder = _getcwd()
    except OSError:
        folder = ""
    return (
        sorted(getattr(os.environ, "_data", os.environ).items()),
        folder,
        sys.getrecursionlimit(),
        logging.root.manager.disable,
        logging.root.level,
        context and (context.prec, context.rounding),
        django_state.is_loaded() and django_state.read(),
    )
