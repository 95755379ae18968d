import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

from headturn.gallery.database import sqlite_uri


def test_a_windows_share_gets_an_address_that_sqlite_takes():
    assert sqlite_uri(PureWindowsPath(r"\\nas\my faces\a.db")) == "file:////nas/my%20faces/a.db"
    assert sqlite_uri(PureWindowsPath(r"C:\faces\a.db")) == "file:///C:/faces/a.db"


def test_sqlite_opens_that_form(tmp_path):
    share = PureWindowsPath("/" + (tmp_path / "a.db").as_posix())  # on POSIX, //tmp is /tmp
    with closing(sqlite3.connect(sqlite_uri(share if share.drive else tmp_path / "a.db"), uri=True)) as db:
        db.execute("CREATE TABLE people (name)")
    assert (tmp_path / "a.db").stat().st_size
