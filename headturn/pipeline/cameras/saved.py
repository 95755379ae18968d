"""The cameras that are saved beside a gallery."""

import json
import re
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from headturn.errors import HeadturnError
from headturn.folders import gallery_folder
from headturn.gallery.database import Database
from headturn.gallery.layout import PADDING, Layout
from headturn.gallery.names import clean_name, name_key
from headturn.pipeline.cameras.areas import Area, AreaLike
from headturn.sources.addresses import label_of
from headturn.sources.opening import is_live, open_source

FILE_NAME = "cameras.sqlite"
LAYOUT = Layout(
    noun="list of cameras",
    application_id=int.from_bytes(b"HdCm"),
    version=1,
    statements=(
        # The padding lets a removed password be wiped. `ignored` is JSON: [[x, y, width, height], ...].
        """CREATE TABLE cameras (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            ignored TEXT NOT NULL,
            padding BLOB NOT NULL,
            address TEXT NOT NULL
        ) STRICT""",
        "CREATE TABLE receivers (kind TEXT PRIMARY KEY, padding BLOB NOT NULL, address TEXT NOT NULL) STRICT",
    ),
)


@dataclass(frozen=True)
class Camera:
    """Something to watch. Only a saved one has a name and an id, which a rename leaves as it is."""

    address: str = field(repr=False)  # holds the password
    name: str | None = None
    ignore: tuple[Area, ...] = ()
    id: int | None = None

    @property
    def source(self) -> str:
        """The address without its password."""
        return label_of(self.address)

    @property
    def title(self) -> str:
        return self.name or self.source

    def as_json(self) -> dict[str, Any]:
        """What `headturn cameras --json` prints."""
        return {"name": self.name, "source": self.source, "ignore": [list(astuple(a)) for a in self.ignore]}


class Receivers(NamedTuple):
    """Where events are sent. An empty address is off."""

    webhook: str = ""
    mqtt: str = ""

    def __repr__(self) -> str:
        return f"Receivers({', '.join(kind for kind, address in self._asdict().items() if address)})"


class Cameras:
    """Any number of threads and processes may use them. Nothing is created until the first is saved.

    gallery: its folder; by default the user's own.
    """

    def __init__(self, gallery: str | Path | None = None) -> None:
        self.path = Path(gallery or gallery_folder()).absolute() / FILE_NAME
        self._database = Database(self.path, LAYOUT)

    def all(self) -> list[Camera]:
        """In the order in which they were added."""
        with self._database.reading() as db:
            return _read(db)

    def add(self, name: str, address: str | int | Path, ignore: Iterable[AreaLike] = ()) -> Camera:
        """Save a camera. Its address is checked, but not connected to, since it may be switched off."""
        name, address, ignored = _checked_name(name), checked_address(address), _as_json(ignore)
        with self._database.writing() as db:
            _require_free(_read(db), name)
            db.execute(f"INSERT INTO cameras VALUES (NULL, ?, ?, {PADDING}, ?)", (name, ignored, address))
            return _require(_read(db), name)

    def change(
        self,
        camera: str,
        *,
        name: str | None = None,
        address: str | int | Path | None = None,
        ignore: Iterable[AreaLike] | None = None,
    ) -> Camera:
        """Give the camera of that name another name, address or set of areas to ignore."""
        _require(self.all(), camera)  # before writing makes a file
        with self._database.writing() as db:
            cameras = _read(db)
            old = _require(cameras, camera)
            name = old.name if name is None else _checked_name(name)
            assert name is not None
            _require_free([other for other in cameras if other != old], name)
            address = old.address if address is None else checked_address(address)
            ignored = _as_json(old.ignore if ignore is None else ignore)
            db.execute(
                "UPDATE cameras SET name = ?, ignored = ?, address = ? WHERE id = ?",
                (name, ignored, address, old.id),
            )
            return _require(_read(db), name)

    def remove(self, name: str) -> Camera:
        """Forget a camera and its password. Its visits stay in the history."""
        _require(self.all(), name)
        with self._database.writing() as db:
            camera = _require(_read(db), name)
            db.execute("DELETE FROM cameras WHERE id = ?", (camera.id,))
            return camera

    def receivers(self) -> Receivers:
        """Where the window sends events. They are kept here because they hold passwords too."""
        with self._database.reading() as db:
            saved = dict(db.execute("SELECT kind, address FROM receivers"))
            return Receivers(*(saved.get(kind, "") for kind in Receivers._fields))

    def set_receivers(self, receivers: Receivers) -> None:
        with self._database.writing() as db:
            db.executemany(f"REPLACE INTO receivers VALUES (?, {PADDING}, ?)", receivers._asdict().items())


def named(cameras: Iterable[Camera], name: str) -> Camera | None:
    """Names that differ only in case are the same."""
    return next((each for each in cameras if each.name and name_key(each.name) == name_key(name)), None)


def checked_address(address: str | int | Path) -> str:
    """As it is saved: a recording's path no longer depends on the current folder."""
    text = str(address).strip()
    if not text.isprintable():
        raise HeadturnError("That address contains a line break or another unprintable character.")
    open_source(text).close()
    return text if is_live(text) else str(Path(text).absolute())


def _read(db: sqlite3.Connection) -> list[Camera]:
    rows = db.execute("SELECT address, name, ignored, id FROM cameras ORDER BY id").fetchall()
    try:
        return [
            Camera(address, name, tuple(map(Area.of, json.loads(ignored))), camera_id)
            for address, name, ignored, camera_id in rows
        ]
    except (HeadturnError, TypeError, ValueError) as error:
        raise sqlite3.DatabaseError from error  # which is reported as damage


def _as_json(areas: Iterable[AreaLike]) -> str:
    return json.dumps([astuple(Area.of(area)) for area in areas])


def _looks_like_an_address(text: str) -> bool:
    """Such a name would hide a source from `watch`, and might show a password."""
    return is_live(text) or re.search(r"://|:.*@", text) is not None


def _checked_name(name: str) -> str:
    if _looks_like_an_address(name.strip()):
        raise HeadturnError("A number or an address cannot be a name; give one such as “Front door” first.")
    return clean_name(name)


def _require(cameras: list[Camera], name: str) -> Camera:
    if camera := named(cameras, name):
        return camera
    called = "that" if _looks_like_an_address(name) else f"“{name}”"
    raise HeadturnError(f"No camera is called {called}; `headturn cameras` lists them.")


def _require_free(cameras: list[Camera], name: str) -> None:
    if taken := named(cameras, name):
        raise HeadturnError(f"There is a camera called “{taken.name}” already; choose another name.")
