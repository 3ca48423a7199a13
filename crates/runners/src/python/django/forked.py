"""The fast engine's run, forked once the test databases are migrated."""

from importlib.util import find_spec

from ..shims.driver import ORDER_MATTERS
from ..shims.fork_point import Child
from ..unittest.forked import ForkedRun
from . import databases

# These need no settings.
COMMON_MODULES = (
    *("django.core.management", "django.db.migrations", "django.db.models", "django.forms"),
    *("django.template", "django.test.runner", "django.urls"),
)


def modules_to_import() -> tuple[str, ...]:
    return () if any(map(find_spec, ORDER_MATTERS)) else COMMON_MODULES


class DjangoRun(ForkedRun):
    def __init__(self, child: Child) -> None:
        super().__init__(child)
        # Django's libraries cannot be imported before its settings.
        self.driver.may_preload = False
        self.driver.effects.harmless += [databases.FOLDER]
        databases.is_for_forks = lambda: self.driver.is_collecting_for_forks

    def stop_after_collection(self) -> None:
        databases.before_forks(self.driver)
        super().stop_after_collection()
        databases.after_forks(self.driver)
