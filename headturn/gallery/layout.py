"""What a gallery's file and its history's have in common: their marks, and pages that can be wiped."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

# SQLite wipes the overflow pages of a deleted row, but can leave stale copies of the start of a row
# when it rebalances a table. A page of zeros in front pushes all that is private into overflow pages.
PAGE_SIZE = 4096
PADDING = f"zeroblob({PAGE_SIZE})"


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


class Upgrade(NamedTuple):
    """How a file of an earlier version gets today's tables, inside one transaction."""

    earlier: Layout
    apply: Callable[[sqlite3.Connection], None]
