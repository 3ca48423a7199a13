"""The pytest plugin of both engines: it notes what passed and failed, and calms other plugins."""

import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from _pytest.assertion import rewrite
from _pytest.nodes import Node

from ..django import databases
from ..shims.setup import CACHE, PROJECT, give_up, is_installed
from ..shims.tally import Tally

OLDEST_PYTEST = 7
# They only keep lists for `--lf` and `--nf`, in a cache that starts empty.
CACHE_PLUGINS = ("lfplugin", "nfplugin")
# The options of pytest and its plugins that are overruled, where they exist.
CALM_OPTIONS: dict[str, object] = {
    **{"usepdb": False, "xmlpath": None, "maxfail": 0},
    # One process, one order, all tests, and no watching for changes.
    **{"numprocesses": 0, "dist": "no", "tx": [], "looponfail": False},
    **{"random_order_enabled": False, "testmon": False},
    # syrupy, inline-snapshot, pytest-snapshot and snapshottest, pytest-regressions.
    **{"update_snapshots": False, "update_new_snapshots_only": False},
    **{"inline_snapshot": "disable"},
    **{"snapshot_update": False, "allow_snapshot_deletion": False},
    **{"force_regen": False, "regen_all": False},
}

Wrapper = Generator[None, Any, None]


class Observer(Tally):
    def __init__(self) -> None:
        super().__init__()
        self._root = PROJECT
        self._session: pytest.Session | None = None

    def run(self) -> int:
        if int(pytest.__version__.partition(".")[0]) < OLDEST_PYTEST:
            give_up(f"pytest {OLDEST_PYTEST} or later")
        _read_existing_rewrites()
        cache = ["-o", "cache_dir=" + CACHE]
        return int(pytest.main(cache + sys.argv[1:], plugins=[self]))

    def stop_at_first_failure(self) -> None:
        super().stop_at_first_failure()
        self.render_no_tracebacks()

    def render_no_tracebacks(self) -> None:
        """They would take longer than most tests."""
        Node._repr_failure_py = _brief  # type: ignore[method-assign, assignment]

    def identify(self, nodeid: str) -> tuple[str, str]:
        path, _, name = nodeid.partition("::")
        file = os.path.relpath(os.path.join(self._root, path), PROJECT) if path else ""
        return file, name or "(collection)"

    def plugins_loaded(self) -> None:
        """Called before the first conftest is read."""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: Any, args: list[str]) -> Wrapper:
        self._root = str(early_config.rootpath)
        options = early_config.known_args_namespace
        # A coverage threshold would fail every partial run.
        if hasattr(options, "cov_source"):
            options.cov_source = []
        if hasattr(options, "randomly_reorganize"):
            args[:0] = ["--randomly-dont-reorganize", "--randomly-seed=1"]
        self.plugins_loaded()
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Wrapper:
        # Examples that change from run to run would pass for flaky tests.
        if getattr(config.option, "hypothesis_seed", "") is None:
            config.option.hypothesis_seed = "1"
        for name, value in CALM_OPTIONS.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        yield

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session
        if "pytest_django" in sys.modules and "django.db" in sys.modules:
            databases.use_own(despite_keepdb=False)
        for name in CACHE_PLUGINS:
            if plugin := session.config.pluginmanager.get_plugin(name):
                session.config.pluginmanager.unregister(plugin)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._fail(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._fail(report)
        elif report.when == "call" and (report.passed or hasattr(report, "wasxfail")):
            self.passed += 1

    def _fail(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        crash = getattr(report.longrepr, "reprcrash", None)
        message = str(crash.message if crash else report.longrepr)
        if report.when == "collect":
            message = message.rstrip().rpartition("\nE ")[2].strip()
        self.fail(*self.identify(report.nodeid), message)
        if self.bail and self._session:
            self._session.shouldfail = "stopping after the first failure"


def _read_existing_rewrites() -> None:
    """pytest rewrites every file of a package that has a plugin, and loads the bytecode itself."""
    read = rewrite._read_pyc

    def read_either(source: Path, pyc: Path, *rest: Any) -> Any:
        code = read(source, pyc, *rest)
        if code is None and is_installed(str(source)):
            return read(source, source.parent / "__pycache__" / pyc.name, *rest)
        return code

    vars(rewrite)["_read_pyc"] = read_either


def _brief(self: Node, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> str:
    return excinfo.exconly(tryshort=True)
