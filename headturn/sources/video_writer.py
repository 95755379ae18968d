"""RGB frames into an H.264 file."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.sources.source import NOMINAL_FPS

_FORMAT_BY_SUFFIX = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICKS_PER_S = 90_000
_BT709 = 1  # FFmpeg's number for these primaries, this transfer curve and this matrix alike


class VideoWriter:
    """The first frame sets the size, and later frames of other sizes are fitted into it."""

    def __init__(self, path: Path | str) -> None:
        self._path = Path(path)
        self._failed = False
        container_format = _FORMAT_BY_SUFFIX.get(self._path.suffix.lower())
        if container_format is None:
            raise HeadturnError(f"{path} is no name for a video; end it in .mp4, .mov or .mkv.")
        with self._plain_errors():
            self._path.open("ab").close()  # FFmpeg would find a bad path only after the first few frames
            self._container = av.open(str(self._path.absolute()), "w", container_format)
        self._stream: av.VideoStream | None = None
        self._reformatter = VideoReformatter()
        self._offset_ticks = 0
        self._last_ticks = -_TICKS_PER_S // NOMINAL_FPS

    def write(self, rgb: Image, time_s: float) -> None:
        """Add a frame. If time runs backward, as when another source starts, the video just goes on."""
        stream = self._stream = self._stream or self._add_stream(*rgb.shape[:2])
        ticks = round(time_s * _TICKS_PER_S)
        if ticks + self._offset_ticks <= self._last_ticks:
            self._offset_ticks = self._last_ticks + _TICKS_PER_S // NOMINAL_FPS - ticks
        self._last_ticks = ticks + self._offset_ticks
        picture = self._reformatter.reformat(
            av.VideoFrame.from_ndarray(_fitted(rgb, stream.cctx.height, stream.cctx.width), format="rgb24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        picture.pts, picture.time_base = self._last_ticks, Fraction(1, _TICKS_PER_S)
        with self._plain_errors():
            self._encode(stream, picture)

    def close(self) -> None:
        stream, self._stream = self._stream, None
        with self._plain_errors(), self._container:
            if stream:
                self._encode(stream, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add_stream(self, height: int, width: int) -> av.VideoStream:
        stream = self._container.add_stream("libx264", NOMINAL_FPS, {"preset": "superfast", "bf": "0"})
        codec = stream.cctx
        codec.height, codec.width = height + height % 2, width + width % 2  # 4:2:0 needs even sides
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = Fraction(1, _TICKS_PER_S)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        return stream

    def _encode(self, stream: av.VideoStream, picture: av.VideoFrame | None) -> None:
        if self._failed:  # FFmpeg crashes if it is given more after failing to write the header
            return
        for packet in stream.encode(picture):
            packet.duration = _TICKS_PER_S // NOMINAL_FPS  # or else players leave out the last frame
            self._container.mux(packet)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            self._failed = True
            raise HeadturnError(
                f"{self._path} cannot be written ({error.strerror}); choose a folder that has room for it."
            ) from None


def _fitted(rgb: Image, height: int, width: int) -> Image:
    spare = (height - rgb.shape[0], width - rgb.shape[1])
    if spare == (0, 0):
        return rgb
    if not set(spare) <= {0, 1}:
        scale = min(height / rgb.shape[0], width / rgb.shape[1])
        size_wh = (max(round(rgb.shape[1] * scale), 1), max(round(rgb.shape[0] * scale), 1))
        rgb = np.asarray(cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA), np.uint8)
    return np.pad(rgb, ((0, height - rgb.shape[0]), (0, width - rgb.shape[1]), (0, 0)))
