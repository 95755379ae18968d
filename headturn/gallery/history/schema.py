"""The tables of a history."""

from headturn.gallery.layout import Layout

LAYOUT = Layout(
    noun="history",
    application_id=int.from_bytes(b"HdVs"),
    version=1,
    statements=(
        # An enrolled person has two identities, as JSON: their own, and that of whoever has their visits
        # now. They differ after a merge, which can be undone. A stranger has a run, a number and a crop.
        """CREATE TABLE visitors (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            person_id INTEGER,
            own TEXT,
            holder TEXT,
            run TEXT,
            number INTEGER
        )""",
        "CREATE INDEX visitors_by_person ON visitors (person_id)",
        "CREATE UNIQUE INDEX visitors_by_run ON visitors (run, number)",
        "CREATE TABLE crops (visitor INTEGER PRIMARY KEY, padding BLOB NOT NULL, crop BLOB NOT NULL)",
        """CREATE TABLE visits (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            visitor INTEGER NOT NULL,
            source TEXT NOT NULL,
            start REAL NOT NULL,
            seconds REAL NOT NULL,
            solid INTEGER NOT NULL
        )""",
        "CREATE INDEX visits_by_start ON visits (start)",
        "CREATE INDEX visits_by_end ON visits (start + seconds)",
        "CREATE INDEX visits_by_length ON visits (seconds)",
        "CREATE INDEX visits_by_visitor ON visits (visitor, start)",
        "CREATE TABLE retention (days INTEGER NOT NULL, strangers INTEGER NOT NULL)",
    ),
)
