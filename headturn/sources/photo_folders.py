"""Finding the photos and videos in a folder, as people's disks and file servers have them."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path

import PIL.Image

from headturn.errors import HeadturnError
from headturn.sources.other_formats import OTHER_SUFFIXES
from headturn.sources.photo import FORMATS

logger = logging.getLogger(__name__)

_PHOTO_SUFFIX = re.compile(r"\.(jpe?g|jpe|jfif|jp2|png|p[bgnp]m|bmp|gif|hei[cf]|hif|avif|webp|tiff?)", re.I)
_VIDEO_SUFFIX = re.compile(
    r"\.(mp4|m4v|mov|mkv|webm|avi|wmv|asf|flv|3g[p2]|mpe?g|m?ts|m2ts|vob|mxf|ogv|dv|dav|h26[45]|gif)", re.I
)
# Hidden folders, and those in which systems and file servers keep deleted files, snapshots and thumbnails.
_SYSTEM_FOLDER = re.compile(
    r"\..*|__MACOSX|@eaDir|@Recently-Snapshot|#snapshot|\$RECYCLE\.BIN|[#@]recycle|RECYCLE[RD]"
    r"|(Network )?Trash( Folder)?|System Volume Information|lost\+found",
    re.I,
)


def photo_files(folder: Path | str) -> list[Path]:
    """The photos in and below a folder, 2.jpg before 10.jpg, without hidden files and other non-images."""
    if not Path(folder).is_dir():
        raise HeadturnError(f"{folder} is not a folder; check the path.")
    return sorted(filter(_is_photo, _files_below(Path(folder))), key=_natural_order)


def media_files(folder: Path) -> list[Path]:
    """`photo_files`, and the videos among them."""
    files = (file for file in _files_below(folder) if file.is_file())
    return sorted((f for f in files if _VIDEO_SUFFIX.fullmatch(f.suffix) or _is_photo(f)), key=_natural_order)


def is_video(file: Path) -> bool:
    """Whether it is to be played. Only FFmpeg can say what else than a photo a file is."""
    return bool(_VIDEO_SUFFIX.fullmatch(file.suffix)) or not _is_photo(file)


def has_photo_suffix(path: Path) -> bool:
    return _PHOTO_SUFFIX.fullmatch(path.suffix) is not None or path.suffix.lower() in OTHER_SUFFIXES


def _files_below(top: Path) -> Iterator[Path]:
    """Links are followed last, and each folder is read once, so that a shortcut doubles nobody."""
    seen, starts = set(top.resolve().parents), [top]
    for start in starts:
        for parent, subfolders, names in os.walk(start, onerror=_warn_of_folder):
            if (real := Path(parent).resolve()) in seen:
                subfolders.clear()
                continue
            seen.add(real)
            subfolders[:] = sorted(name for name in subfolders if not _SYSTEM_FOLDER.fullmatch(name))
            starts += filter(Path.is_symlink, (Path(parent, name) for name in subfolders))
            yield from (Path(parent, name) for name in names if not name.startswith("."))


def _warn_of_folder(error: OSError) -> None:
    logger.warning("%s was left out (%s); check its permissions.", error.filename, error.strerror)


def _is_photo(path: Path) -> bool:
    if not path.is_file():
        return False
    if has_photo_suffix(path):
        return True  # even a broken one, or one of another format, so that the user hears about it
    try:
        with PIL.Image.open(path, formats=FORMATS):
            return True
    except OSError, ValueError, RuntimeError, PIL.Image.DecompressionBombError:
        return False


def _natural_order(path: Path) -> tuple[list[list[int | str]], Path]:
    parts = [re.split(r"(\d+)", part.casefold()) for part in path.parts]
    return [[int(run) if run.isdecimal() else run for run in part] for part in parts], path
