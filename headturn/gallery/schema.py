"""The tables of a gallery."""

from headturn.gallery.layout import Layout

LAYOUT = Layout(
    noun="gallery",
    application_id=int.from_bytes(b"HdTn"),
    version=1,
    statements=(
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
    ),
    first_rows=("INSERT INTO revision VALUES (0)",),
)
