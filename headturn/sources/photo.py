"""Photos as people have them, read into upright RGB."""

import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif

from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.sources.other_formats import other_format

MAX_MEGAPIXELS = 120  # admits a phone's 108-megapixel mode
_STRIP_PIXELS = 200_000  # fits in a processor's cache

# Naming the formats keeps Pillow's rarer readers, one of which runs Ghostscript, away from users' files.
FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF", "HEIF", "AVIF", "WEBP", "JPEG2000", "TIFF")

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels; MAX_MEGAPIXELS is the limit that holds here.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def load_photo(path: Path | str | BinaryIO) -> Image:
    """The photo as (height, width, 3) RGB, turned as its EXIF says, with white behind any transparency."""
    name = path if isinstance(path, Path | str) else getattr(path, "name", "The photo")
    try:
        if isinstance(path, Path | str) and (kind := other_format(Path(path))):
            raise HeadturnError(f"{name} is {kind}, which Headturn does not read; export it as a JPEG.")
        with PIL.Image.open(path, formats=FORMATS) as photo:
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
    except OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError:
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
