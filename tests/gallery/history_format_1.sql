-- A history as Headturn 0.2 writes it, for the gallery in format_1.sql. The second visitor has been merged.
-- Never edit this file: a new format gets a new one.
PRAGMA application_id = 1214535283;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE crops (visitor INTEGER PRIMARY KEY, padding BLOB NOT NULL, crop BLOB NOT NULL);
INSERT INTO "crops" VALUES(3,zeroblob(4096),X'66616365');
CREATE TABLE retention (days INTEGER NOT NULL, strangers INTEGER NOT NULL);
INSERT INTO "retention" VALUES(90,1);
CREATE TABLE visitors (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            person_id INTEGER,
            own TEXT,
            holder TEXT,
            run TEXT,
            number INTEGER
        );
INSERT INTO "visitors" VALUES(1,1,'[1, 1798761600, "4cabdb66b968b79c1e356c81", "7692c3ad3540bb803c020b3a"]','[1, 1798761600, "4cabdb66b968b79c1e356c81", "7692c3ad3540bb803c020b3a"]',NULL,NULL);
INSERT INTO "visitors" VALUES(2,4,'[4, 1798768800, "fdee430d40bd57deeac186cd", "222b0bd51fcef7e65c2e62db"]','[2, 1798761600, "c16667ca7839a011a5486283", "8b5b9db0c13db24256c829aa"]',NULL,NULL);
INSERT INTO "visitors" VALUES(3,NULL,NULL,NULL,'5f1c0a9e3b7d2468',2);
CREATE TABLE visits (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            visitor INTEGER NOT NULL,
            source TEXT NOT NULL,
            start REAL NOT NULL,
            seconds REAL NOT NULL,
            solid INTEGER NOT NULL
        );
INSERT INTO "visits" VALUES(1,1,'Camera 0',1798761660.0,12.5,1);
INSERT INTO "visits" VALUES(2,2,'rtsp://door/live',1798761720.0,3.0,0);
INSERT INTO "visits" VALUES(3,3,'Camera 0',1798761780.0,4.0,0);
CREATE INDEX visitors_by_person ON visitors (person_id);
CREATE UNIQUE INDEX visitors_by_run ON visitors (run, number);
CREATE INDEX visits_by_start ON visits (start);
CREATE INDEX visits_by_end ON visits (start + seconds);
CREATE INDEX visits_by_length ON visits (seconds);
CREATE INDEX visits_by_visitor ON visits (visitor, start);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('visitors',3);
INSERT INTO "sqlite_sequence" VALUES('visits',3);
COMMIT;
