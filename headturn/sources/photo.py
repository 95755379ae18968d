"""Photos as people have them, read into upright RGB."""

import logging
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pi_heif
import PIL.Image
import PIL.ImageOps

from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.sources.other_formats import OTHER_SUFFIXES, other_format

logger = logging.getLogger(__name__)

MAX_MEGAPIXELS = 120  # admits a phone's 108-megapixel mode
_STRIP_PIXELS = 200_000  # fits in a processor's cache

# Naming the formats keeps Pillow's rarer readers, one of which runs Ghostscript, away from users' files.
_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF", "HEIF", "AVIF", "WEBP", "JPEG2000", "TIFF")
_PHOTO_SUFFIX = re.compile(r"\.(jpe?g|jpe|jfif|jp2|png|p[bgnp]m|bmp|gif|hei[cf]|hif|avif|webp|tiff?)", re.I)
# Hidden folders, and those in which systems and file servers keep deleted files, snapshots and thumbnails.
_SYSTEM_FOLDER = re.compile(
    r"\..*|__MACOSX|@eaDir|@Recently-Snapshot|#snapshot|\$RECYCLE\.BIN|[#@]recycle|RECYCLE[RD]"
    r"|(Network )?Trash( Folder)?|System Volume Information|lost\+found",
    re.I,
)

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels; MAX_MEGAPIXELS is the limit that holds here.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def load_photo(path: Path | str | BinaryIO) -> Image:
    """The photo as (height, width, 3) RGB, turned as its EXIF says, with white behind any transparency."""
    name = path if isinstance(path, Path | str) else getattr(path, "name", "The photo")
    try:
        if isinstance(path, Path | str) and (kind := other_format(Path(path))):
            raise HeadturnError(f"{name} is {kind}, which Headturn does not read; export it as a JPEG.")
        with PIL.Image.open(path, formats=_FORMATS) as photo:
            if photo.width * photo.height > MAX_MEGAPIXELS * 1e6:
                raise PIL.Image.DecompressionBombError
            PIL.ImageOps.exif_transpose(photo, in_place=True)
            return _as_array(_as_rgb(photo))
    except PIL.Image.DecompressionBombError:
        problem = f"has more than {MAX_MEGAPIXELS} megapixels; scale it down"
    except MemoryError:
        problem = "does not fit in memory; scale it down"
    except FileNotFoundError:
        problem = "does not exist; check the path"
    except IsADirectoryError:
        problem = "is a folder; choose a photo in it"
    except PermissionError:
        problem = "may not be read; check its permissions"
    except PIL.UnidentifiedImageError:
        problem = "is empty or not a photo; use a JPEG, PNG, HEIC, WebP, AVIF, TIFF or BMP file"
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError):
        problem = "is damaged or cut short; copy or export it again"
    raise HeadturnError(f"{name} {problem}.")


def checked_rgb(image: Image) -> Image:
    """A caller's own array, contiguous, if it is what `load_photo` would give."""
    image = np.asarray(image)
    if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
        raise HeadturnError(
            f"An image must be (height, width, 3) RGB bytes, not {image.shape} {image.dtype}."
        )
    return np.ascontiguousarray(image)


def _as_rgb(photo: PIL.Image.Image) -> PIL.Image.Image:
    if photo.mode.startswith(("I", "F")):
        # Pillow would clip these deep greys to white instead of scaling them.
        grey = np.nan_to_num(np.asarray(photo, dtype=np.float32))
        peak = float(grey.max())
        white = next((level for level in (1, 255, 65535) if peak <= level), peak)
        photo = PIL.Image.fromarray(np.rint(grey.clip(0) * (255 / white)).astype(np.uint8))
    if photo.has_transparency_data:
        cut_out = photo.convert("RGBA")
        photo = PIL.Image.new("RGB", photo.size, "white")
        photo.paste(cut_out, mask=cut_out)
    return photo if photo.mode == "RGB" else photo.convert("RGB")


def _as_array(photo: PIL.Image.Image) -> Image:
    """Strip by strip: `np.array` would copy the whole photo three times, which takes as long as decoding."""
    rgb = np.empty((photo.height, photo.width, 3), np.uint8)
    rows = max(_STRIP_PIXELS // photo.width, 1)
    for top in range(0, photo.height, rows):
        rgb[top : top + rows] = np.asarray(photo.crop((0, top, photo.width, min(top + rows, photo.height))))
    return rgb


def photo_files(folder: Path | str) -> list[Path]:
    """The photos in and below a folder, 2.jpg before 10.jpg, without hidden files and other non-images."""
    if not Path(folder).is_dir():
        raise HeadturnError(f"{folder} is not a folder; check the path.")
    return sorted(filter(_is_photo, _files_below(Path(folder))), key=_natural_order)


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
        with PIL.Image.open(path, formats=_FORMATS):
            return True
    except (OSError, ValueError, RuntimeError, PIL.Image.DecompressionBombError):
        return False


def _natural_order(path: Path) -> tuple[list[list[int | str]], Path]:
    parts = [re.split(r"(\d+)", part.casefold()) for part in path.parts]
    return [[int(run) if run.isdecimal() else run for run in part] for part in parts], path
