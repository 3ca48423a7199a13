"""The pytest plugin that tells the recorder where each test, and each shared fixture, begins."""

from typing import Any

import pytest

from ..shims import probe
from ..shims.recorder import Recorder
from .observer import Wrapper


class Follower:
    def __init__(self, recorder: Recorder, items: list[pytest.Item], prepared: list[Any]) -> None:
        """`prepared` are the fixtures that were set up before the fork."""
        self._recorder = recorder
        self._positions = {id(item): at for at, item in enumerate(items)}
        for fixturedef in prepared:
            fixturedef.addfinalizer(recorder.go_outside)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        with self._recorder.following(self._positions[id(item)]):
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        recorder, covers = self._recorder, probe.covers
        effects = recorder.effects
        wrote, private = effects.wrote, len(effects.private)
        is_shared = fixturedef.scope != "function"
        if is_shared:
            recorder.go_outside()
        result = yield
        probe.covers = covers
        if result.excinfo:
            return
        value = result.get_result()
        if fixturedef.func.__module__ == "_pytest.tmpdir" and not is_shared:
            effects.wrote = wrote
            effects.private.append(str(value))
        elif is_shared:
            del effects.private[private:]
            if recorder.state and value is not None:
                recorder.state.fixtures[id(fixturedef)] = value
            # The last to be added runs first.
            fixturedef.addfinalizer(lambda: self._tear_down(fixturedef))

    def _tear_down(self, fixturedef: object) -> None:
        self._recorder.go_outside()
        if self._recorder.state:
            self._recorder.state.fixtures.pop(id(fixturedef), None)
