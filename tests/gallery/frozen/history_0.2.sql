-- Its history, after a merge, a removal and a rename. Never edit this file.
PRAGMA application_id = 1214535283;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE crops (visitor INTEGER PRIMARY KEY, padding BLOB NOT NULL, crop BLOB NOT NULL);
INSERT INTO "crops" VALUES(5,zeroblob(4096),X'66616365');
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
INSERT INTO "visitors" VALUES(1,2,'[2, 1798761600, "5f731a2221f2a4283d2c9b8b", "e5a5555d73bc0e1568d65563"]','[2, 1798761600, "5f731a2221f2a4283d2c9b8b", "e5a5555d73bc0e1568d65563"]',NULL,NULL);
INSERT INTO "visitors" VALUES(2,3,'[3, 1798761600, "9d017e2681b7f31725e1c0fb", "9b73ce2e5c72e9c8eb35ae3f"]','[2, 1798761600, "5f731a2221f2a4283d2c9b8b", "e5a5555d73bc0e1568d65563"]',NULL,NULL);
INSERT INTO "visitors" VALUES(3,4,'[4, 1798761600, "eb1aed4f494ca276a88d3161", "73fb47247808eefa92140859"]','[4, 1798761600, "eb1aed4f494ca276a88d3161", "73fb47247808eefa92140859"]',NULL,NULL);
INSERT INTO "visitors" VALUES(5,NULL,NULL,NULL,'5f1c0a9e3b7d2468',2);
CREATE TABLE visits (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            visitor INTEGER NOT NULL,
            source TEXT NOT NULL,
            start REAL NOT NULL,
            seconds REAL NOT NULL,
            solid INTEGER NOT NULL
        );
INSERT INTO "visits" VALUES(1,1,'Camera 0',1798761660.0,12.5,1);
INSERT INTO "visits" VALUES(2,2,'rtsp://door/live',1798761720.0,12.5,0);
INSERT INTO "visits" VALUES(3,3,'Camera 0',1798761780.0,12.5,0);
INSERT INTO "visits" VALUES(5,5,'Camera 0',1798761900.0,4.0,0);
CREATE INDEX visitors_by_person ON visitors (person_id);
CREATE UNIQUE INDEX visitors_by_run ON visitors (run, number);
CREATE INDEX visits_by_start ON visits (start);
CREATE INDEX visits_by_end ON visits (start + seconds);
CREATE INDEX visits_by_length ON visits (seconds);
CREATE INDEX visits_by_visitor ON visits (visitor, start);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('visitors',5);
INSERT INTO "sqlite_sequence" VALUES('visits',5);
COMMIT;
