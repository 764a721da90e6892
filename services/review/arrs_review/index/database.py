"""The connection to SQLite or PostgreSQL, and the migrations. No other module tells the two apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from arrs.errors import ConfigurationError, UnavailableError

MIGRATIONS = Path(__file__).parent / "migrations"
# Any number will do, as long as every replica uses the same.
MIGRATION_LOCK = 0x41525253
WAIT_S = 20


class Database:
    def __init__(self, url: str) -> None:
        """Reaches nothing yet, so that the screen can start while its database is down."""
        address = make_url(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self._file = Path(address.database or "") if self.is_sqlite else None
        if self.is_sqlite:
            self._engine = create_engine(address, connect_args={"timeout": WAIT_S}, hide_parameters=True)
            event.listen(self._engine, "connect", _tune_sqlite)
        else:
            self._engine = create_engine(
                address.set(drivername="postgresql+psycopg"),
                # A prepared search would keep one plan, for rare terms and common ones alike.
                connect_args={"connect_timeout": 5, "prepare_threshold": None, "client_encoding": "utf8"},
                pool_pre_ping=True,
                hide_parameters=True,
            )

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except (OperationalError, PoolTimeoutError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise UnavailableError(
                f"The review index cannot be used ({cause})", "Try again once it is back"
            ) from error

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that can be told what to do on a conflict."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def prepare(self) -> None:
        """One machine's own file is always brought up to date. A shared database is migrated on purpose."""
        if self.is_sqlite:
            self.migrate()

    def migrate(self) -> None:
        """All or nothing, and safe from several processes at once."""
        if self._file:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file.touch(mode=0o600)
        with self.transaction() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            self._version(connection)
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")

    def check(self) -> None:
        with self.transaction() as connection:
            if self._version(connection) != self._versions[0]:
                raise UnavailableError("The review index is not up to date", "Run `arrs review migrate`")

    def close(self) -> None:
        self._engine.dispose()

    @cached_property
    def _versions(self) -> list[str]:
        """The latest first."""
        return [script.revision for script in ScriptDirectory(MIGRATIONS).walk_revisions()]

    def _version(self, connection: Connection) -> str | None:
        version = MigrationContext.configure(connection).get_current_revision()
        if version and version not in self._versions:
            raise ConfigurationError("The review index was made by a later release", "Upgrade arrs")
        return version


def _tune_sqlite(connection: Any, _: object) -> None:
    """Readers do not wait for the writer. What a power cut loses, the store gives again."""
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA secure_delete = ON")
