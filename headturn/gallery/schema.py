"""The tables of a gallery."""

from headturn.gallery.layout import Layout

# People's ids are drawn at random below this, so no two galleries give one id to different people.
# It is the largest range that every reader of JSON holds exactly.
ID_LIMIT = 2**53

PEOPLE = (
    """CREATE TABLE people (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        key TEXT NOT NULL UNIQUE,
        added INTEGER NOT NULL
    )""",
    "CREATE TABLE merged (id INTEGER PRIMARY KEY, into_id INTEGER NOT NULL)",
)
LAYOUT = Layout(
    noun="gallery",
    application_id=int.from_bytes(b"HdTn"),
    version=2,
    statements=(
        *PEOPLE,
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
