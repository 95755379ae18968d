"""Image files played as a recording."""

import io
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import av
import cv2
import numpy as np
import PIL.Image

from headturn.core.arrays import Image
from headturn.errors import HeadturnError, error_as_result
from headturn.parallel import ordered_map
from headturn.sources.frame import Frame
from headturn.sources.photo import MAX_MEGAPIXELS, load_photo
from headturn.sources.source import Source

_HARMLESS_PNG_INFO = {"dpi", "aspect", "gamma", "srgb", "chromaticity", "icc_profile", "Software"}


class ImageSequence(Source):
    """One frame a file, decoded ahead on all cores."""

    def __init__(self, label: str, files: list[Path]) -> None:
        if not files:
            raise HeadturnError(f"{label} holds no images; choose a folder that does.")
        super().__init__(label, len(files))
        self._files = files

    def frames(self, start: int = 0) -> Generator[Frame]:
        positions = range(max(start, 0), len(self._files))
        with closing(ordered_map(error_as_result(self.frame_at), positions)) as results:
            for result in results:
                if self.closed.is_set():
                    return
                if isinstance(result, Frame):
                    yield result
                else:
                    self._skip(str(result))

    def frame_at(self, position: int) -> Frame:
        file = self._files[position]
        return Frame(position, self.time_at(position), load_frame(file), file=file)


def load_frame(path: Path) -> Image:
    """What `load_photo` gives, sooner for the plain PNGs and JPEGs that recordings consist of."""
    # load_photo will say what is wrong.
    with suppress(OSError, ValueError, av.FFmpegError, PIL.Image.DecompressionBombError):
        data = path.read_bytes()
        rgb = _decode_plain_jpeg(data) if data.startswith(b"\xff\xd8") else _decode_plain_png(data)
        if rgb is not None:
            return rgb
    return load_photo(path)


def _decode_plain_jpeg(data: bytes) -> Image | None:
    header = PIL.Image.open(io.BytesIO(data), formats=["JPEG"])
    whole = data.endswith(b"\xff\xd9")
    if not whole or header.mode != "RGB" or header.width * header.height > MAX_MEGAPIXELS * 1e6:
        return None
    rgb = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    return None if rgb is None else np.asarray(rgb, np.uint8)


def _decode_plain_png(data: bytes) -> Image | None:
    """FFmpeg's decoder takes three quarters of the time of OpenCV's or Pillow's, and releases the GIL."""
    header = PIL.Image.open(io.BytesIO(data), formats=["PNG"])
    # A chunk beyond these may bring an orientation or transparency, and EXIF may follow the pixels.
    if header.mode != "RGB" or header.info.keys() - _HARMLESS_PNG_INFO or b"eXIf" in data:
        return None
    decoder = av.CodecContext.create("png", "r")  # a new one, since a used one adds the last frame in
    decoder.thread_count = 1
    decoder.options = {"err_detect": "crccheck+explode", "max_pixels": str(MAX_MEGAPIXELS * 10**6)}
    frames = [frame for frame in decoder.decode(av.Packet(data)) if frame.format.name == "rgb24"]
    return np.ascontiguousarray(frames[0].to_ndarray(), np.uint8) if frames else None
