"""The export file: JSON Lines, a header and then a line for each photo. Read as untrusted input."""

import base64
import codecs
import hashlib
import io
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

from PIL.Image import DecompressionBombError
from PIL.JpegImagePlugin import JpegImageFile

from headturn.destinations import Kind
from headturn.errors import HeadturnError
from headturn.gallery import format_1
from headturn.gallery.names import clean_name, name_key
from headturn.gallery.schema import ID_LIMIT

FORMAT = "headturn-gallery"
VERSION = 2
EXPORT = Kind("a Headturn export", re.compile(rb'(\xef\xbb\xbf)?\s*\{"format": "%b"' % FORMAT.encode()))

MAX_FILE_BYTES = 4 * 2**30
MAX_PHOTOS = 100_000
MAX_LINE_BYTES = 2**20
MAX_CROP_SIDE = 512

_NOT_AN_EXPORT = "it is not a Headturn export; choose a file written by `headturn export`."
_DAMAGED = "it is damaged or incomplete; export the gallery again."


class Header(NamedTuple):
    version: int
    photos: int


class Entry(NamedTuple):
    name: str
    ids: Sequence[int]  # the person's own, and then those that were merged into it
    crop: bytes


def header_line(photos: int) -> bytes:
    return _line({"format": FORMAT, "version": VERSION, "photos": photos})


def photo_line(name: str, ids: Sequence[int], crop: bytes) -> bytes:
    checksum, encoded = _checksum(name, ids, crop), base64.b64encode(crop).decode()
    return _line({"name": name, "ids": ids, "sha256": checksum, "crop": encoded})


def read_header(file: BinaryIO) -> Header:
    """Errors here and below complete "cannot be imported: ..."."""
    if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise HeadturnError("it was saved as UTF-16; save it as UTF-8, or export the gallery again.")
    file.seek(0)
    header = _read_object(file)
    version, photos = header.get("version"), header.get("photos")
    if header.get("format") != FORMAT or type(version) is not int:
        raise HeadturnError(_NOT_AN_EXPORT)
    if version > VERSION:
        raise HeadturnError("it was written by a newer Headturn; upgrade Headturn to read it.")
    if version < 1 or type(photos) is not int or photos < 0:
        raise HeadturnError(_DAMAGED)
    if photos > MAX_PHOTOS:
        raise HeadturnError(f"it holds more than {MAX_PHOTOS:,} photos; export a smaller gallery.")
    return Header(version, photos)


def read_photos(file: BinaryIO, header: Header) -> Iterator[Entry]:
    """The lines after the header, one in memory at a time."""
    derived: dict[str, list[int]] = {}  # version 1 has no ids, and gives a person's oldest photo first
    for _ in range(header.photos):
        match _read_object(file) | ({"ids": []} if header.version == 1 else {}):
            case {"name": str(name), "ids": list(ids), "sha256": str(checksum), "crop": str(encoded)} if (
                header.version == 1 or _are_ids(ids)
            ):
                try:
                    crop = base64.b64decode(encoded, validate=True)
                    spellings = name, unicodedata.normalize("NFC", name)  # some editors split accents off
                    is_changed = all(_checksum(spelling, ids, crop) != checksum for spelling in spellings)
                except ValueError:
                    raise HeadturnError(_DAMAGED) from None
            case _:
                raise HeadturnError(_DAMAGED)
        if is_changed:
            raise HeadturnError(
                f"the name or the photo of {clean_name(name)} was edited or damaged after the export; "
                "import the file as it was written, and change names with `headturn rename`."
            )
        name = clean_name(name)
        ids = ids or derived.setdefault(name_key(name), [format_1.id_of(name, hashlib.sha256(crop).digest())])
        yield Entry(name, ids, crop)
    if _read_line(file):
        raise HeadturnError(_DAMAGED)


def check_jpeg(name: str, crop: bytes) -> None:
    problem = HeadturnError(
        f"a photo of {name} is not a square JPEG of at most {MAX_CROP_SIDE} pixels a side; "
        "enrol them again and make a new export."
    )
    try:
        with JpegImageFile(io.BytesIO(crop)) as image:
            # The header is judged before any memory goes to pixels.
            if not image.width == image.height <= MAX_CROP_SIDE or image.mode not in ("L", "RGB"):
                raise problem
            image.load()
    except (OSError, SyntaxError, ValueError, DecompressionBombError) as error:
        raise problem from error


def _are_ids(ids: list[object]) -> bool:
    return bool(ids) and all(type(each) is int and 0 < each < ID_LIMIT for each in ids)


def _checksum(name: str, ids: Sequence[int], crop: bytes) -> str:
    return hashlib.sha256("".join(f"{line}\n" for line in (name, *ids)).encode() + crop).hexdigest()


def _line(fields: dict[str, object]) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def _read_line(file: BinaryIO) -> bytes:
    """The next that is not blank; empty at the end."""
    while (line := file.readline(MAX_LINE_BYTES + 1)).isspace():
        pass
    return line


def _read_object(file: BinaryIO) -> dict[str, Any]:
    """Empty unless the next line is a JSON object within the size limit."""
    line = _read_line(file)
    try:
        fields = json.loads(line.decode("utf-8-sig")) if len(line) <= MAX_LINE_BYTES else None
    except ValueError, RecursionError:
        return {}
    return fields if isinstance(fields, dict) else {}
