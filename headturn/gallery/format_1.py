"""The files that Headturn 0.1 and 0.2 wrote, and their upgrades.

There, people had serial numbers, which another gallery gives to other people, so a history knew them by
digests of their names and oldest photos. Their ids are made from the same digests. A gallery, its backups,
its exports and its history therefore agree on them, wherever and in whatever order each is upgraded.
"""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from headturn.gallery import schema
from headturn.gallery.history import schema as history_schema
from headturn.gallery.layout import Upgrade
from headturn.gallery.names import name_key
from headturn.gallery.records import Roster

_DIGEST_BYTES = 12

GALLERY = replace(
    schema.LAYOUT,
    version=1,
    statements=(
        "CREATE TABLE people ( id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, "
        "key TEXT NOT NULL UNIQUE, added INTEGER NOT NULL )",
        *(each for each in schema.LAYOUT.statements if each not in schema.PEOPLE),
    ),
)
HISTORY = replace(
    history_schema.LAYOUT,
    version=1,
    statements=(
        "CREATE TABLE visitors ( id INTEGER PRIMARY KEY AUTOINCREMENT, person_id INTEGER, own TEXT, "
        "holder TEXT, run TEXT, number INTEGER )",
        "CREATE INDEX visitors_by_person ON visitors (person_id)",
        "CREATE UNIQUE INDEX visitors_by_run ON visitors (run, number)",
        "CREATE TABLE crops (visitor INTEGER PRIMARY KEY, padding BLOB NOT NULL, crop BLOB NOT NULL)",
        "CREATE TABLE visits ( id INTEGER PRIMARY KEY AUTOINCREMENT, visitor INTEGER NOT NULL, "
        "source TEXT NOT NULL, start REAL NOT NULL, seconds REAL NOT NULL, solid INTEGER NOT NULL )",
        "CREATE INDEX visits_by_start ON visits (start)",
        "CREATE INDEX visits_by_end ON visits (start + seconds)",
        "CREATE INDEX visits_by_length ON visits (seconds)",
        "CREATE INDEX visits_by_visitor ON visits (visitor, start)",
        "CREATE TABLE retention (days INTEGER NOT NULL, strangers INTEGER NOT NULL)",
    ),
)


def id_of(name: str, oldest_photo_sha256: bytes) -> int:
    return _id_from(_name_digest(name), oldest_photo_sha256[:_DIGEST_BYTES].hex())


def _upgrade_gallery(db: sqlite3.Connection) -> None:
    people = db.execute(
        "SELECT id, CAST(name AS TEXT), key, added, "
        "(SELECT CAST(sha256 AS BLOB) FROM photos WHERE person_id = people.id ORDER BY id) FROM people"
    ).fetchall()
    db.execute("DROP TABLE people")
    for statement in schema.PEOPLE:
        db.execute(statement)
    for number, name, key, added, oldest in people:
        person_id = id_of(name, oldest or b"")
        db.execute("INSERT INTO people VALUES (?, ?, ?, ?)", (person_id, name, key, added))
        db.execute("UPDATE photos SET person_id = ? WHERE person_id = ?", (person_id, number))
    db.execute(f"PRAGMA user_version = {schema.LAYOUT.version}")


GALLERY_UPGRADE = Upgrade(GALLERY, _upgrade_gallery)


def upgrade_history(db: sqlite3.Connection, roster: Roster, photos: Iterable[tuple[int, bytes]]) -> None:
    """photos: (person id, the crop's SHA-256) for each in the gallery."""
    tables = "visitors", "visits", "crops", "retention"
    for (index,) in db.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE%INDEX%'").fetchall():
        db.execute(f"DROP INDEX {index}")
    for table in tables:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    history_schema.LAYOUT.create_tables(db)
    owners = _Owners(roster, photos)
    visitors = [
        (row, own and owners.find(own, holder), run, number)
        for row, _, own, holder, run, number in db.execute("SELECT * FROM old_visitors")
    ]
    db.executemany("INSERT INTO visitors VALUES (?, ?, NULL, ?, ?)", visitors)
    for statement in (
        "INSERT INTO visits SELECT id, visitor, source, NULL, start, seconds, solid, 0 FROM old_visits",
        "INSERT INTO crops SELECT id, padding, crop FROM old_visits JOIN old_crops USING (visitor)",
        "INSERT INTO retention SELECT * FROM old_retention",
        # This run's clock may be wrong, and the last visit is all that the file says of the time.
        "UPDATE clock SET trusted = min(trusted, coalesce((SELECT max(start + seconds) FROM visits), 0))",
        # Earlier visits have been erased, so the day of the first one may not be whole.
        "INSERT INTO gaps SELECT 0, CAST(min(start) AS INTEGER) FROM visits HAVING min(id) > 1",
        *(f"DROP TABLE old_{table}" for table in tables),
    ):
        db.execute(statement)


class _Owners:
    """Gives each visitor to the person under whom format 1 showed them."""

    def __init__(self, roster: Roster, photos: Iterable[tuple[int, bytes]]) -> None:
        self._roster = roster
        self._by_name = {_name_digest(person.name): person.id for person in roster.people.values()}
        self._by_photo: dict[str, set[int]] = defaultdict(set)
        for person_id, checksum in photos:
            self._by_photo[checksum[:_DIGEST_BYTES].hex()].add(person_id)

    def find(self, own: str, holder: str) -> int:
        """Each is JSON: a number, the time of enrolment and the two digests. They differ after a merge."""
        try:
            marks = [json.loads(each)[1:] for each in (own, holder)]
            if self._roster.find(own_id := _id_from(*marks[0][1:])):
                return own_id
            if found := self._same_entry(*marks[1]):
                return found
            _, name, photo = marks[1]
            with_photo = self._by_photo[photo]
        except (TypeError, ValueError, KeyError) as error:
            raise sqlite3.DataError("not a person") from error
        # Someone who is not in this gallery gets their visits back when their own is put back.
        return next(iter(with_photo)) if len(with_photo) == 1 else _id_from(name, photo)

    def _same_entry(self, added: int, name: str, photo: str) -> int | None:
        alike = map(self._roster.people.get, [self._by_name.get(name, 0), *self._by_photo[photo]])
        return next((person.id for person in alike if person and person.added.timestamp() == added), None)


def _name_digest(name: str) -> str:
    return hashlib.sha256(name_key(name).encode()).digest()[:_DIGEST_BYTES].hex()


def _id_from(name_digest: str, photo_digest: str) -> int:
    digest = hashlib.sha256(f"{name_digest} {photo_digest}".encode()).digest()
    return 1 + int.from_bytes(digest) % (schema.ID_LIMIT - 1)
