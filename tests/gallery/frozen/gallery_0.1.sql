-- A gallery as Headturn 0.1 wrote it, with words in place of the crops. Never edit this file.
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
INSERT INTO "cache" VALUES(2,'learned','learned:1',zeroblob(4096),X'7374616C65');
INSERT INTO "cache" VALUES(3,'learned','learned:1',zeroblob(4096),X'7374616C65');
INSERT INTO "cache" VALUES(4,'learned','learned:1',zeroblob(4096),X'7374616C65');
INSERT INTO "cache" VALUES(5,'learned','learned:1',zeroblob(4096),X'7374616C65');
INSERT INTO "cache" VALUES(6,'learned','learned:1',zeroblob(4096),X'7374616C65');
CREATE TABLE people (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        key TEXT NOT NULL UNIQUE,
        added INTEGER NOT NULL
    );
INSERT INTO "people" VALUES(2,'Zoë 顔','zoë 顔',1798761600);
INSERT INTO "people" VALUES(3,'O''Neil','o''neil',1798761600);
INSERT INTO "people" VALUES(4,'Stranger 1','stranger 1',1798761600);
INSERT INTO "people" VALUES(5,'ㅤ','ᅠ',1798761600);
CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id INTEGER NOT NULL,
        padding BLOB NOT NULL,
        sha256 BLOB NOT NULL,
        crop BLOB NOT NULL
    );
INSERT INTO "photos" VALUES(2,2,zeroblob(4096),X'E5A5555D73BC0E1568D65563ABF327BD6C0B9B9DC3336E86E0B17E865E9EE6D2',X'70686F746F2031');
INSERT INTO "photos" VALUES(3,2,zeroblob(4096),X'9B73CE2E5C72E9C8EB35AE3F509EF901B26ED3E9811F0782F3633CCEAB140918',X'70686F746F2032');
INSERT INTO "photos" VALUES(4,3,zeroblob(4096),X'73FB47247808EEFA92140859D5AEEE8955CCA452B9F6873E67ECBEBA9276A3F4',X'70686F746F2033');
INSERT INTO "photos" VALUES(5,4,zeroblob(4096),X'E92D4919F74CF9D832A17364DB8F1618988E54D676CC054B2B32D812DD256BC1',X'70686F746F2034');
INSERT INTO "photos" VALUES(6,5,zeroblob(4096),X'5C25AC2E072D6F55001FC3A57C2F89EE4BD0EE260E5703A930C24540EFF20DE5',X'70686F746F2035');
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO "revision" VALUES(8);
CREATE INDEX photos_by_person ON photos (person_id);
CREATE INDEX cache_by_recipe ON cache (recipe, photo_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('people',5);
INSERT INTO "sqlite_sequence" VALUES('photos',6);
COMMIT;
