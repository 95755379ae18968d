"""The tables of a history. Times are Unix times."""

from headturn.gallery.layout import Layout

LAYOUT = Layout(
    noun="history",
    application_id=int.from_bytes(b"HdVs"),
    version=2,
    statements=(
        # A visitor is a person's id; or two, for a face that matched both; or a stranger's run and number.
        """CREATE TABLE visitors (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            person_id INTEGER,
            rival_id INTEGER,
            run TEXT,
            number INTEGER
        )""",
        "CREATE INDEX visitors_by_person ON visitors (person_id)",
        "CREATE UNIQUE INDEX visitors_by_run ON visitors (run, number)",
        """CREATE TABLE visits (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            visitor INTEGER NOT NULL,
            source TEXT NOT NULL,
            camera TEXT,
            start REAL NOT NULL,
            seconds REAL NOT NULL,
            solid INTEGER NOT NULL,
            by_hand INTEGER NOT NULL
        )""",
        "CREATE INDEX visits_by_start ON visits (start)",
        "CREATE INDEX visits_by_end ON visits (start + seconds)",
        "CREATE INDEX visits_by_length ON visits (seconds)",
        "CREATE INDEX visits_by_visitor ON visits (visitor, start)",
        "CREATE TABLE crops (visit INTEGER PRIMARY KEY, padding BLOB NOT NULL, crop BLOB NOT NULL)",
        "CREATE TABLE watched (start INTEGER NOT NULL, end INTEGER NOT NULL)",
        "CREATE TABLE gaps (start INTEGER NOT NULL, end INTEGER NOT NULL)",
        "CREATE TABLE retention (days INTEGER NOT NULL, strangers INTEGER NOT NULL)",
        "CREATE TABLE clock (trusted INTEGER NOT NULL, doubted INTEGER)",
    ),
    first_rows=("INSERT INTO clock VALUES (CAST(strftime('%s') AS INTEGER), NULL)",),
)
