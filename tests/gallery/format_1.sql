-- A gallery as Headturn 0.1 writes it. Never edit this file: a new format gets a new one.
PRAGMA application_id = 1214534766;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE cache (
        photo_id INTEGER NOT NULL,
        kind TEXT NOT NULL,
        recipe TEXT NOT NULL,
        padding BLOB NOT NULL,
        content BLOB NOT NULL,
        UNIQUE (photo_id, kind)
    );
INSERT INTO "cache" VALUES(1,'learned','learned:1',zeroblob(4096),X'656E747279');
CREATE TABLE people (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        key TEXT NOT NULL UNIQUE,
        added INTEGER NOT NULL
    );
INSERT INTO "people" VALUES(1,'Zoë','zoë',1798761600);
INSERT INTO "people" VALUES(2,'李','李',1798761600);
CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id INTEGER NOT NULL,
        padding BLOB NOT NULL,
        sha256 BLOB NOT NULL,
        crop BLOB NOT NULL
    );
INSERT INTO "photos" VALUES(1,1,zeroblob(4096),X'7692C3AD3540BB803C020B3AEE66CD8887123234EA0C6E7143C0ADD73FF431ED',X'6F6E65');
INSERT INTO "photos" VALUES(2,1,zeroblob(4096),X'3FC4CCFE745870E2C0D99F71F30FF0656C8DEDD41CC1D7D3D376B0DBE685E2F3',X'74776F');
INSERT INTO "photos" VALUES(3,2,zeroblob(4096),X'8B5B9DB0C13DB24256C829AA364AA90C6D2EBA318B9232A4AB9313B954D3555F',X'7468726565');
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO "revision" VALUES(4);
CREATE INDEX photos_by_person ON photos (person_id);
CREATE INDEX cache_by_recipe ON cache (recipe, photo_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('people',3);
INSERT INTO "sqlite_sequence" VALUES('photos',4);
COMMIT;
