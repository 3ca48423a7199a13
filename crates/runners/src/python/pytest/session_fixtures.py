"""Sets up the session's fixtures once, for all trials.

Only those of the first test: in a plain run, they too are there for every test.
"""

from contextlib import AbstractContextManager
from typing import Any

import pytest

DATABASE = "django_db_setup"


class SessionFixtures:
    def __init__(self, items: list[pytest.Item]) -> None:
        self.definitions: list[Any] = []
        """Of those that are set up."""
        self._first: Any = items[0] if items else None
        self.names = _needed_by(self._first) if hasattr(self._first, "_fixtureinfo") else []

    def set_up(self) -> list[object] | None:
        """Returns their values, or `None` if one has failed."""
        first = self._first
        nodes, plugins = first.session._setupstate, first.config.pluginmanager
        nodes.setup(first.session)
        # pytest warns of a request from a test that is not being set up.
        nodes.stack[first] = ([], None)
        plugins.register(self)
        try:
            for name in self.names:
                first._request.getfixturevalue(name)
        except (Exception, pytest.skip.Exception, pytest.fail.Exception):
            return None
        finally:
            plugins.unregister(self)
            del nodes.stack[first]
        first._initrequest()
        return [it.cached_result[0] for it in self.definitions]

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> None:
        self.definitions.append(fixturedef)

    def database_access(self) -> AbstractContextManager[object]:
        """pytest-django refuses any connection outside a test."""
        blocker = next(it for it in self.definitions if it.argname == "django_db_blocker")
        access: AbstractContextManager[object] = blocker.cached_result[0].unblock()
        return access

    def keep(self) -> None:
        """For a process that never ends its session, though it tears down after each test."""
        if self.definitions:
            self._first.session._setupstate.stack.clear()
        for definition in self.definitions:
            definition.finish = lambda request: None


def _needed_by(item: Any) -> list[str]:
    if any(item.get_closest_marker(name) for name in ("skip", "skipif", "xfail")):
        return []
    known = item._fixtureinfo.name2fixturedefs
    names = [it for it in item.fixturenames if known.get(it) and known[it][-1].scope == "session"]
    # pytest sets a fixture up anew for each parameter.
    if not set(names).isdisjoint(getattr(getattr(item, "callspec", None), "params", ())):
        return []
    # pytest-django asks for it only as the test starts.
    uses_database = item.get_closest_marker("django_db") or any(
        (base.__module__, base.__name__) == ("django.test.testcases", "TransactionTestCase")
        for base in getattr(item.cls, "__mro__", ())
    )
    return names + [DATABASE] * bool(uses_database and "_django_db_marker" in known)
