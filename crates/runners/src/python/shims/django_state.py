"""Tells Django's state, which a later test can meet, from the caches that it fills as it goes.

A cache gives one answer whether full or empty, unless the mutant ran while it was being filled.
"""

import functools
import sys
import weakref
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

_CACHE = type(functools.lru_cache(print))
# By class, the attributes that are caches though they are no `cached_property`, or that Django's
# test cases set anew for each class or test.
UNWATCHED_ATTRIBUTES = {
    "Field": {"creation_counter", "auto_creation_counter"},
    "BaseManager": {"creation_counter"},
    "ManyToManyField": {
        *("_m2m_name_cache", "_m2m_reverse_name_cache"),
        *("_m2m_column_cache", "_m2m_reverse_column_cache"),
    },
    "Options": {"_get_fields_cache"},
    "RegexPattern": {"regex", "_regex_dict"},
    "RoutePattern": {"regex", "_regex_dict"},
    "URLResolver": {
        *("_reverse_dict", "_namespace_dict", "_app_dict", "_callback_strs", "_populated"),
        "_local",
    },
    "SimpleTestCase": {
        *("client", "async_client", "databases", "cls_atomics", "_pre_setup_ran_eagerly"),
        *("atomics", "_cls_overridden_context", "_class_cleanups"),
    },
}
# `read` and `transactions` tell what matters of these.
MACHINERY = {"BaseConnectionHandler", "BaseDatabaseWrapper", "EngineHandler", "Engine"}
# Each keeps its result in one of those, or in an unwatched attribute.
KEEPERS = {
    ("django.template.loaders.cached", "get_template"),
    ("django.template.engine", "template_context_processors"),
    ("django.template.engine", "template_loaders"),
    ("django.template.utils", "__getitem__"),
    ("django.urls.resolvers", "_populate"),
    ("django.utils.connection", "__getitem__"),
}
SIGNALS = ("django.core.signals", "django.db.models.signals", "django.contrib.auth.signals")
CACHES = "django.core.cache"
CACHES_IN_REACH = ("LocMemCache", "DummyCache", "DatabaseCache")


class OutOfReachError(Exception):
    """Some of the state is on a server, in a file, or in a backend that is not Django's."""


def is_loaded() -> bool:
    return "django.conf" in sys.modules


def _loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def _is_djangos(module: object) -> bool:
    return str(module).partition(".")[0] in ("django", "asgiref")


def _bases(kind: type) -> Iterator[type]:
    """Those of its classes that are Django's."""
    return (it for it in type.mro(kind) if _is_djangos(vars(it).get("__module__")))


def roots() -> list[object]:
    """What the project's code can change, though none of its modules need hold it."""
    sites = sorted(_loaded("django.contrib.admin.sites", "all_sites") or (), key=lambda it: it.name)
    storages = _loaded("django.core.files.storage", "storages")
    modules = (sys.modules[name] for name in SIGNALS if name in sys.modules)
    signals = (it for module in modules for it in vars(module).values() if is_signal(it))
    return [_loaded("django.conf", "settings"), storages, *sites, *signals]


def is_machinery(it: Any) -> bool:
    if type(it) is _CACHE:
        return _is_djangos(it.__module__)
    return any(base.__name__ in MACHINERY for base in _bases(type(it)))


def is_signal(it: object) -> bool:
    return any(base.__name__ == "Signal" for base in _bases(type(it)))


def receivers(signal: Any) -> list[Any]:
    """Those that are alive. Each entry has a key, and then the receiver or a weak reference."""
    held = (entry[1] for entry in signal.receivers)
    return [it for it in (it() if isinstance(it, weakref.ref) else it for it in held) if it]


def is_test_data(value: object) -> bool:
    """From `setUpTestData`. Each test gets a copy."""
    return type(value) is _loaded("django.test.testcases", "TestData")


def unwatched(it: Any, attributes: dict[str, Any]) -> Callable[[object], bool] | None:
    """Tells the attributes of an object or a class that are no state, if it has any."""
    kind = it if issubclass(type(it), type) else type(it)
    if kind is _loaded("django.conf", "LazySettings"):
        return lambda name: name != "_wrapped"
    if kind is _loaded("django.utils.functional", "SimpleLazyObject"):
        is_cache = _is_djangos(getattr(attributes.get("_setupfunc"), "__module__", None))
        return {"_wrapped"}.__contains__ if is_cache else None
    names = {name for base in _bases(kind) for name in _caches_of(base)}
    return names.__contains__ if names else None


def _caches_of(kind: type) -> list[str]:
    cached = (name for name, it in vars(kind).items() if type(it).__name__ == "cached_property")
    return [*cached, *UNWATCHED_ATTRIBUTES.get(kind.__name__, ())]


def is_filling_a_cache(frame: FrameType | None, is_watched: Callable[[object], bool]) -> bool:
    """Whether a caller keeps the result where no comparison would find it."""
    while frame:
        module, name = frame.f_globals.get("__name__"), frame.f_code.co_name
        if (module, name) in KEEPERS:
            return True
        function = frame.f_globals.get(name)
        if type(function) is _CACHE and (_is_djangos(module) or not is_watched(function)):
            return True
        is_property = name == "__get__" and module in ("django.utils.functional", "functools")
        if is_property and is_watched(frame.f_locals.get("instance")):
            return True
        frame = frame.f_back
    return False


def read() -> object:
    """What is kept outside the objects that are watched."""
    active = [
        getattr(_loaded(module, name), "value", None)
        for module, name in [
            ("django.utils.translation.trans_real", "_active"),
            ("django.utils.timezone", "_active"),
            ("django.urls.base", "_urlconfs"),
            ("django.urls.base", "_prefixes"),
        ]
    ]
    # pytest-django empties it before each test.
    is_kept = "pytest_django" not in sys.modules
    known = (is_kept and _loaded("django.contrib.sites.models", "SITE_CACHE")) or {}
    sites = [(key, site.domain, site.name) for key, site in known.items()]
    return [repr(it) for it in active if it not in (None, "/")], sites, _caches(), _wrappers()


def _opened(module: str, handler: str) -> list[Any]:
    return list(it.all(initialized_only=True)) if (it := _loaded(module, handler)) else []


def _wrappers() -> int:
    """How many the project has put round the databases' queries."""
    connections = _opened("django.db", "connections")
    if not all(_is_djangos(type(it).__module__) for it in connections):
        raise OutOfReachError
    return sum(len(it.execute_wrappers) for it in connections)


def _caches() -> list[object]:
    if any(type(it).__name__ not in CACHES_IN_REACH for it in _opened(CACHES, "caches")):
        raise OutOfReachError
    # An entry's time of expiry differs in each run, so no test that leaves one is as usual.
    stores = (_loaded(f"{CACHES}.backends.locmem", it) or {} for it in ("_caches", "_expire_info"))
    return [dict(entries) for store in stores for entries in store.values() if entries]
