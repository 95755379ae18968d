"""The tables of a gallery, and the marks by which its file is known."""

import sqlite3
from dataclasses import dataclass

APPLICATION_ID = int.from_bytes(b"HdTn")
FORMAT_VERSION = 1

# SQLite wipes the overflow pages of a deleted row, but can leave stale copies of the start of a row
# when it rebalances a table. A page of zeros in front pushes all that is private into overflow pages.
PAGE_SIZE = 4096
PADDING = f"zeroblob({PAGE_SIZE})"

_STATEMENTS = (
    """CREATE TABLE people (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        key TEXT NOT NULL UNIQUE,
        added INTEGER NOT NULL
    )""",
    """CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id INTEGER NOT NULL,
        padding BLOB NOT NULL,
        sha256 BLOB NOT NULL,
        crop BLOB NOT NULL
    )""",
    "CREATE INDEX photos_by_person ON photos (person_id)",
    """CREATE TABLE cache (
        photo_id INTEGER NOT NULL,
        kind TEXT NOT NULL,
        recipe TEXT NOT NULL,
        padding BLOB NOT NULL,
        content BLOB NOT NULL,
        UNIQUE (photo_id, kind)
    )""",
    "CREATE INDEX cache_by_recipe ON cache (recipe, photo_id)",
    "CREATE TABLE revision (number INTEGER NOT NULL)",
)


@dataclass(frozen=True)
class Layout:
    """One version of one kind of file."""

    noun: str
    application_id: int
    version: int
    statements: tuple[str, ...]
    first_rows: tuple[str, ...] = ()

    def create_tables(self, db: sqlite3.Connection) -> None:
        for statement in self.statements + self.first_rows:
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {self.application_id}")
        db.execute(f"PRAGMA user_version = {self.version}")

    def format_version(self, db: sqlite3.Connection) -> int | None:
        """None if the file is not of this kind."""
        if db.execute("PRAGMA application_id").fetchone() != (self.application_id,):
            return None
        return int(db.execute("PRAGMA user_version").fetchone()[0])

    def has_only_our_tables(self, db: sqlite3.Connection) -> bool:
        """Views and triggers are refused with the rest: they would run SQL of someone else's choosing."""
        found = db.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")
        ours = (*self.statements, "CREATE TABLE sqlite_sequence(name,seq)")
        return sorted(str(sql).split() for (sql,) in found) == sorted(sql.split() for sql in ours)


GALLERY = Layout("gallery", APPLICATION_ID, FORMAT_VERSION, _STATEMENTS, ("INSERT INTO revision VALUES (0)",))
