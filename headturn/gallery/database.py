"""Transactions on a gallery's file or its history's, with its failures put in plain words."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from headturn.errors import HeadturnError
from headturn.gallery.layout import PAGE_SIZE, Layout, Upgrade

BUSY_LIMIT_S = 60  # long enough for another program's large import

# The journal stays SQLite's default, deleted at each commit: a write-ahead log would keep removed bytes.
_SETTINGS = (
    f"page_size = {PAGE_SIZE}",
    "secure_delete = ON",
    "synchronous = EXTRA",
    "temp_store = MEMORY",
    "trusted_schema = OFF",
    "cell_size_check = ON",
)

# Closing any descriptor of a file drops all the POSIX locks that this process holds on it, so no
# thread may start writing while another still has the new file open.
_creating = threading.Lock()


class Database:
    """Each transaction has a connection of its own, so threads share nothing and no lock outlives it."""

    def __init__(self, path: Path, layout: Layout, upgrade: Upgrade | None = None) -> None:
        self.path, self._layout, self._upgrade = path, layout, upgrade
        self._named = f"{layout.noun} {path}"
        self._closed = False
        self._found_whole = False
        self._copy: tuple[tuple[int, ...], sqlite3.Connection] | None = None  # with the file's stamp
        self._using_copy = threading.RLock()

    def close(self) -> None:
        self._closed = True
        self.drop_copy()

    def drop_copy(self) -> None:
        """Free the memory of a file that had to be upgraded there."""
        with self._using_copy:
            if self._copy:
                self._copy[1].close()
            self._copy = None

    def stamp(self) -> tuple[int, ...]:
        """Changes when the file is written to, or another takes its place."""
        try:
            file = self.path.stat()
        except OSError:
            return ()
        return file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A consistent view. A file that does not exist yet reads as an empty one."""
        with self._explaining_failures():
            layout = None
            if self.path.exists():
                with self._connection() as db:
                    db.execute("BEGIN")
                    if (layout := self._layout_of(db)) is self._layout:
                        yield db
                        return
            with self._upgraded() if layout else self._empty() as db:
                yield db

    @contextmanager
    def writing(self, *, scrub: bool = False) -> Iterator[sqlite3.Connection]:
        """All of the block's changes are stored, or none.

        scrub: rebuild the file afterwards, since rebalancing leaves stale copies of short rows in it.
        """
        with self._explaining_failures():
            self._create_file()
            with self._connection() as db:
                db.execute("BEGIN IMMEDIATE")
                if (layout := self._layout_of(db)) is None:
                    self._layout.create_tables(db)
                elif not self._found_whole and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise self._damaged()  # writing would spread the damage
                self._found_whole = True
                self._keep_private()
                if self._upgrade and layout is self._upgrade.earlier:
                    self._upgrade.apply(db)
                yield db
                db.execute("COMMIT")
                if scrub:
                    db.execute("VACUUM")

    @contextmanager
    def _empty(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(":memory:")) as db:
            self._layout.create_tables(db)
            yield db

    @contextmanager
    def _upgraded(self) -> Iterator[sqlite3.Connection]:
        """A file of an earlier version is upgraded in place or, if it cannot be written, in memory."""
        with self._using_copy:
            if not self._copy or self._copy[0] != self.stamp():
                self.drop_copy()
                try:
                    with self.writing():
                        pass
                except HeadturnError:
                    self._copy = self.stamp(), self._upgraded_copy()
            with nullcontext(self._copy[1]) if self._copy else self._connection() as db:
                db.execute("BEGIN")
                try:
                    yield db
                finally:
                    db.rollback()

    def _upgraded_copy(self) -> sqlite3.Connection:
        with ExitStack() as on_failure, self._connection() as db:
            copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            on_failure.callback(copy.close)
            db.backup(copy)
            copy.execute("PRAGMA temp_store = MEMORY")
            if self._upgrade and self._layout_of(copy) is self._upgrade.earlier:
                self._upgrade.apply(copy)
            on_failure.pop_all()
            return copy

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        uri = f"{sqlite_uri(self.path)}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=BUSY_LIMIT_S, isolation_level=None)) as db:
            try:
                for setting in _SETTINGS:
                    db.execute(f"PRAGMA {setting}")
                yield db
            finally:
                db.rollback()  # closing alone keeps the locks while a traceback holds on to a cursor

    def _create_file(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _creating, suppress(FileExistsError):
            self.path.touch(mode=0o600, exist_ok=False)

    def _keep_private(self) -> None:
        """A gallery restored from a backup may have come back readable by all."""
        mode = self.path.stat().st_mode
        if mode & 0o077:
            with suppress(PermissionError):  # some file systems have no permissions to set
                self.path.chmod(mode & 0o700)

    def _layout_of(self, db: sqlite3.Connection) -> Layout | None:
        """None for an empty file."""
        version = self._layout.format_version(db)
        if version is None and self.path.stat().st_size == 0:
            return None
        if version is not None and version > self._layout.version:
            raise HeadturnError(
                f"The {self._named} was written by a newer Headturn; upgrade Headturn to use it."
            )
        layout = self._upgrade.earlier if self._upgrade and version != self._layout.version else self._layout
        if version != layout.version or not layout.has_only_our_tables(db):
            raise self._damaged()
        return layout

    def _damaged(self) -> HeadturnError:
        return HeadturnError(
            f"The {self._named} is damaged or is not a {self._layout.noun}; restore it from a backup, "
            "or move it away to start afresh."
        )

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        if self._closed:
            raise HeadturnError("This gallery has been closed; open it again to use it.")
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._explain(error) from error
        except OSError as error:
            raise self._unusable(error.strerror) from error

    def _explain(self, error: Exception) -> HeadturnError:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY:
                return HeadturnError(
                    f"Another program is using the {self._named}; try again when it has finished."
                )
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return HeadturnError(
                    f"The disk holding {self.path} is full or failing; free some space and try again."
                )
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                return self._unusable(str(error))
            case _:
                return self._damaged()

    def _unusable(self, reason: str | None) -> HeadturnError:
        return HeadturnError(
            f"The {self._named} cannot be used ({reason}); "
            "choose a folder that you can write to and that has free space."
        )


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a Windows share's name goes into the path."""
    name = path.as_posix()
    return "file://" + quote(os.fsencode(name if name.startswith("/") else f"/{name}"), safe="/:")
