"""Creates, checks and migrates an SQLite file that has a format version."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass

from sitecrawl.core.textfiles import packaged_text


class FormatError(Exception):
    """A file cannot be used. The message continues a sentence that begins with the file's name."""


@dataclass(frozen=True)
class FileFormat:
    """One kind of file. SQLite's `application_id` marks the kind, and `user_version` the version."""

    application_id: int
    schema_file: str
    """The SQL that creates the current version, as a path within sitecrawl/store."""
    migrations: Mapping[int, str]
    """For each version after 1, the SQL that leads to it from the version before."""

    @property
    def version(self) -> int:
        return max(self.migrations, default=1)

    def create(self, db: sqlite3.Connection) -> None:
        """Create the tables in an empty database, and leave the transaction open for the first rows.

        No journal is kept, so write to a draft, and rename that once it is whole.
        """
        schema = packaged_text(f"store/{self.schema_file}")
        db.executescript(f"""
            PRAGMA journal_mode = OFF;
            PRAGMA application_id = {self.application_id};
            PRAGMA user_version = {self.version};
            BEGIN;
            {schema}
        """)

    def check(self, db: sqlite3.Connection, only_table: str | None = None) -> int:
        """Return the version of a file, without writing to it. Raise FormatError if it is newer or damaged.

        The whole file is read in the search for damage, unless `only_table` is given.
        """
        with refusing_damage():
            (application_id,) = db.execute("PRAGMA application_id").fetchone()
            version = _version_of(db)
            if application_id != self.application_id or version < 1:
                raise FormatError("is damaged (it has no sitecrawl header)")
            if version > self.version:
                raise FormatError(
                    f"has format version {version}, which needs a newer sitecrawl (this one reads {self.version})"
                )
            # The argument is either a table or the number of errors to stop at.
            (finding,) = db.execute(f"PRAGMA quick_check({only_table or 1})").fetchone()
            if finding != "ok":
                raise FormatError(f"is damaged ({finding.splitlines()[-1]})")
            if version == self.version:
                self._check_tables(db)
        return version

    def migrate(self, db: sqlite3.Connection) -> None:
        """Bring a file that has passed `check` to the current version, in place.

        This is one transaction, so an error or a kill leaves the old version whole.
        Raises FormatError if the file lacks something that its version should have.
        """
        pending = range(_version_of(db) + 1, self.version + 1)
        if not pending:
            return
        script = "\n;\n".join(self.migrations[version] for version in pending)
        # The connection commits at the end of the block, or rolls back on an error.
        with refusing_damage(), db:
            db.executescript(f"BEGIN IMMEDIATE; {script}\n; PRAGMA user_version = {self.version};")
            self._check_tables(db)

    @contextmanager
    def current_view(self, db: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
        """Give a checked file for reading, in the current version. An older one is migrated in memory."""
        if _version_of(db) == self.version:
            yield db
            return
        with closing(sqlite3.connect(":memory:")) as copy:
            db.backup(copy)
            self.migrate(copy)
            yield copy

    def _check_tables(self, db: sqlite3.Connection) -> None:
        """Let SQLite raise an error if a table of the current schema is missing."""
        with closing(sqlite3.connect(":memory:")) as model:
            self.create(model)
            tables = model.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            db.execute(f"SELECT * FROM {table} LIMIT 0")


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Raise FormatError in place of an SQLite error that shows a damaged file."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        # A full disk or a lock says nothing about the file.
        if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        raise FormatError(f"is damaged ({error})") from None


def _version_of(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    return version
