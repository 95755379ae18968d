"""RGB pixels into a photo that holds nothing else."""

import re
from pathlib import Path

import PIL.Image
from PIL.PngImagePlugin import PngInfo

from headturn.atomic import replacing
from headturn.core.arrays import Image
from headturn.destinations import CannotWrite, Kind, check_destination, check_writable, explaining_failure
from headturn.errors import HeadturnError
from headturn.sources.photo import FORMATS

_QUALITY = 92


class PhotoWriter:
    """mark: the only tag. A JPEG or a PNG carries it, and so may be replaced by a later one."""

    def __init__(self, path: Path, mark: str, *, force: bool, source: Path) -> None:
        kind = Kind(f"marked '{mark}'", re.compile(rb"(\xff\xd8|\x89PNG).*" + mark.encode(), re.S))
        check_destination(path, kind, force=force, inputs=[source])
        self._path, self._mark = path, mark
        self._format = PIL.Image.registered_extensions().get(path.suffix.lower())
        if self._format not in FORMATS:
            raise HeadturnError(f"{path} is no name for a photo; end it in .jpg, .png, .heic or .webp.")
        check_writable(path)

    def write(self, rgb: Image) -> None:
        text = PngInfo()
        text.add_text("Software", self._mark)
        lossy = {"quality": _QUALITY} if self._format in ("JPEG", "WEBP", "HEIF", "AVIF") else {}
        with explaining_failure(self._path), replacing(self._path) as file:
            try:
                PIL.Image.fromarray(rgb).save(file, self._format, comment=self._mark, pnginfo=text, **lossy)
            except ValueError as error:  # too large for the format
                raise CannotWrite(self._path, str(error)) from None
