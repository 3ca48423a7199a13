"""The fast engine's pytest plugin: tells the driver of each stage, and runs the order's tests."""

import sys
from pathlib import Path
from typing import Any, NoReturn

import pytest
from _pytest.config import default_plugins

from ..django import databases
from ..shims import freezing
from ..shims.driver import Driver
from ..shims.fork_point import Child
from ..shims.imports import file_of
from ..shims.setup import is_own, narrowed_files
from .follower import Follower
from .observer import Observer, Wrapper
from .session_fixtures import SessionFixtures


class Plugin(Observer):
    def __init__(self, child: Child) -> None:
        super().__init__()
        self._driver = Driver(child, self)
        self._items: list[pytest.Item] = []
        self._fixtures = SessionFixtures([])
        self._wanted: set[str] | None = None
        self._files: list[str] | None = None

    def run_pytest(self) -> NoReturn:
        self._driver.before_configuration(f"_pytest.{name}" for name in default_plugins)
        self._driver.run(self.run)

    def plugins_loaded(self) -> None:
        self._driver.before_project()
        order = self._driver.order
        if order.names and not order.record:
            paths = (name.partition("[")[0].split("::") for name in order.wanted_names)
            self._wanted = {"::".join(it[: at + 1]) for it in paths for at in range(len(it))}

    @pytest.hookimpl(tryfirst=True, specname="pytest_load_initial_conftests")
    def pytest_before_conftests(self) -> None:
        self._files = narrowed_files()
        self._driver.begin_collection()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if self._files is None or collection_path.name == "__init__.py":
            return None
        return None if any(Path(it).is_relative_to(collection_path) for it in self._files) else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[Any] | None:
        """Every test module is imported, but only the tests of the order are built."""
        is_wanted = self._wanted is None or f"{collector.nodeid}::{name}" in self._wanted
        return None if is_wanted else []

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Wrapper:
        driver, items = self._driver, session.items
        self._items = items
        freezing.speed_up(for_forks=driver.is_collecting_for_forks)
        if driver.is_collecting_for_forks:
            self._stop_after_collection(session.config)
        session.items = [items[at] for at in driver.choose(self._names, len(items))]
        if driver.done and session.items:
            # The last test before the fork was torn down for the one that usually follows it.
            session._setupstate.teardown_exact(session.items[0])
        if driver.order.tests is not None:
            # syrupy would fail the run for the snapshots of the other tests.
            session.config.option.warn_unused_snapshots = True
        if recorder := driver.start_recorder(lambda: list(map(self.identify, self._names()))):
            session.config.pluginmanager.register(
                Follower(recorder, items, self._fixtures.definitions)
            )
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        self._driver.after_teardown()

    def _names(self) -> list[str]:
        return [item.nodeid for item in self._items]

    def _stop_after_collection(self, config: pytest.Config) -> None:
        for item in self._items:
            _ = item.location  # Cached, so that no fork has to look for it.
        _print_no_progress(config)
        effects, hooks = self._driver.effects, config.hook
        endings = hooks.pytest_sessionfinish.get_hookimpls()
        endings = endings + hooks.pytest_unconfigure.get_hookimpls()
        # Each trial ends its session, which must not stop a service that the next one needs.
        stops_service = (effects.started or effects.connected) and any(
            is_own(file_of(ending.plugin)) for ending in endings
        )
        given = [it.callspec.params for it in self._items if hasattr(it, "callspec")]
        parameters = [value for params in given for value in params.values()]
        obstacle = "starts a service that a hook may stop" if stops_service else ""
        self._fixtures = SessionFixtures(self._items)
        prepare = self._prepare if self._fixtures.names else None
        self._driver.stop_after_collection(
            self._names(), parameters, self._run_anew, self._run_in_order, obstacle, prepare
        )
        if not self._driver.is_all_in_memory:
            with self._fixtures.database_access():
                databases.after_forks(self._driver)

    def _prepare(self) -> list[object] | None:
        self._driver.effects.harmless += [databases.FOLDER]
        databases.is_for_forks = lambda: True
        values = self._fixtures.set_up()
        if "django.db" in sys.modules:
            databases.before_forks(self._driver)
        return values

    def _run_in_order(self, at: int) -> None:
        item, following = self._items[at : at + 2]
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)

    def _run_anew(self, at: int) -> None:
        """With no next test, every fixture that it sets up is torn down afterwards."""
        self._fixtures.keep()
        item = self._items[at]
        if getattr(item, "cls", None):
            # pytest keeps the instance of the test's class, and the method bound to it.
            vars(item).pop("_instance", None)
            vars(item)["_obj"] = None
        item._report_sections.clear()
        self.render_no_tracebacks()
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)


def _print_no_progress(config: pytest.Config) -> None:
    """Nobody reads it. The plugin itself has to stay, as others ask it for its writer."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    for name in ("logstart", "logreport", "logfinish"):
        for hook in getattr(config.hook, f"pytest_runtest_{name}").get_hookimpls():
            if hook.plugin is terminal:
                hook.function = lambda *_: None
