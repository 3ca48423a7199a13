"""Gives each worker test databases of its own, and each forked trial a clone of them."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..shims import transactions
from ..shims.setup import HOME, OWNER_PROJECT, SERVICES, WORKER

if TYPE_CHECKING:
    from ..shims.driver import Driver

FOLDER = os.path.join(HOME, "databases")
# As Django appends it to a clone's name. A trial that migrates for itself takes that name too.
TRIAL = "trial"
# With what we add, the name stays within PostgreSQL's 63 bytes.
LONGEST_STEM = 32

is_for_forks: Callable[[], bool] = bool
"""Whether this process is to become a fork point, whose databases have to outlast the trials."""

_aliases: list[str] = []


def use_own(despite_keepdb: bool) -> None:
    """A database that is to be kept would stay behind: it is either not kept, or not ours."""
    from inspect import signature

    from django.db.backends.base.creation import BaseDatabaseCreation as Creation

    def adapt(method: Callable[..., Any], is_creating: bool) -> Callable[..., Any]:
        def adapted(creation: Any, *arguments: Any, **named: Any) -> Any:
            call = signature(method).bind(creation, *arguments, **named)
            may_rename = is_creating and (despite_keepdb or not call.arguments.get("keepdb"))
            if may_rename and _rename(creation.connection):
                call.arguments["autoclobber"] = True
            if creation.connection.alias in _aliases:
                call.arguments["keepdb"] = False
            return method(*call.args, **call.kwargs)

        return adapted

    Creation.create_test_db = adapt(Creation.create_test_db, is_creating=True)
    Creation.destroy_test_db = adapt(Creation.destroy_test_db, is_creating=False)


def _rename(connection: Any) -> bool:
    if connection.alias in _aliases:
        return True
    settings, usual = connection.settings_dict, connection.creation._get_test_db_name()
    end = "" if is_for_forks() else f"_{TRIAL}"
    mark = zlib.crc32(os.fsencode(f"{OWNER_PROJECT} {usual}")) % 0x1000000
    if connection.vendor == "postgresql":
        stem = usual.strip('"').encode()[:LONGEST_STEM].decode(errors="ignore")
        settings["TEST"]["NAME"] = f"{stem}_incisor_{mark:06x}_{WORKER}{end}"
        transactions.on_postgres.add(connection.alias)
        port = settings["PORT"] or os.environ.get("PGPORT") or 5432
        with open(SERVICES, "a") as file:
            file.write(f":{port}\n/.s.PGSQL.{port}\n")
    elif connection.vendor == "sqlite" and not connection.creation.is_in_memory_db(usual):
        os.makedirs(FOLDER, exist_ok=True)
        settings["TEST"]["NAME"] = path = os.path.join(FOLDER, f"{mark:06x}{end}.sqlite3")
        _remove_journals(path)
    else:
        return False
    _aliases.append(connection.alias)
    return True


def _remove_journals(path: str) -> None:
    """Those of a trial that was cut short would be played into the next database."""
    for ending in ("-journal", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.remove(path + ending)


def before_forks(driver: "Driver") -> None:
    """A database in memory stays open, and is copied with the process."""
    from django.db import connections

    driver.is_all_in_memory = not _aliases
    names = {connections[alias].settings_dict["NAME"] for alias in _aliases}
    for connection in connections.all():
        # Any other stays connected, and so keeps the process from becoming a fork point.
        if connection.settings_dict["NAME"] in names:
            connection.close()
            getattr(connection, "close_pool", bool)()


def after_forks(driver: "Driver") -> None:
    """In a trial, or in the fork point as it is dismissed."""
    if driver.is_late_fork:
        _move_to_clones(driver)
    else:
        _drop_clones()


def _move_to_clones(driver: "Driver") -> None:
    from django.db import connections

    for connection in map(connections.__getitem__, _aliases):
        name = connection.settings_dict["NAME"]
        clone = connection.creation.get_test_db_clone_settings(TRIAL)["NAME"]
        if connection.vendor == "sqlite":
            _remove_journals(clone)
        connection.creation.clone_test_db(suffix=TRIAL, verbosity=0, autoclobber=True)
        # Mirrors too.
        for other in connections.all():
            if other.settings_dict["NAME"] == name:
                other.settings_dict["NAME"] = clone
                driver.overlook(other.settings_dict)


def _drop_clones() -> None:
    """The last trial may have ended without doing so."""
    from django.db import connections

    for connection in map(connections.__getitem__, _aliases):
        if connection.vendor == "postgresql":
            clone = connection.creation.get_test_db_clone_settings(TRIAL)["NAME"]
            with connection._nodb_cursor() as cursor:
                cursor.execute(f"DROP DATABASE IF EXISTS {connection.ops.quote_name(clone)}")
