"""RGB frames into an H.264 file."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from headturn.core.arrays import Image
from headturn.destinations import CannotWrite, Kind, check_destination, check_writable
from headturn.errors import HeadturnError
from headturn.sources.soundtrack import Soundtrack, has_sound
from headturn.sources.source import NOMINAL_FPS

_FORMAT_BY_SUFFIX = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICKS_PER_S = 90_000
_FRAME_TICKS = _TICKS_PER_S // NOMINAL_FPS
_BT709 = 1  # FFmpeg's number for these primaries, this transfer curve and this matrix alike
_MARK = "Annotated by Headturn"
# Written out in pieces that each play, so that a kill or a full disk leaves the frames so far.
_PIECE_MS = 500
_FRAGMENTS = {"movflags": "hybrid_fragmented+delay_moov", "frag_duration": str(1000 * _PIECE_MS)}
_MUXER_OPTIONS = {"mp4": _FRAGMENTS, "mov": _FRAGMENTS, "matroska": {"cluster_time_limit": str(_PIECE_MS)}}

VIDEO = Kind("a video that Headturn annotated", re.compile(b".*" + _MARK.encode(), re.S))


class VideoWriter:
    """The first frame opens the file and sets the size; later frames of other sizes are fitted into it.

    sources: the files that are being read. If any has sound, so has the video.
    """

    def __init__(self, path: Path | str, *, force: bool = False, sources: Sequence[str | Path] = ()) -> None:
        self._path = Path(path)
        check_destination(self._path, VIDEO, force=force, inputs=sources)
        if self._path.suffix.lower() not in _FORMAT_BY_SUFFIX:
            raise HeadturnError(f"{path} is no name for a video; end it in .mp4, .mov or .mkv.")
        check_writable(self._path)
        self._with_sound = {file for file in map(Path, sources) if os.path.isfile(file) and has_sound(file)}  # noqa: PTH113
        self._failed = False
        self._container: OutputContainer | None = None
        self._soundtrack: Soundtrack | None = None
        self._reformatter = VideoReformatter()
        self._offset_ticks = 0
        self._last_ticks = -_FRAME_TICKS

    def write(self, rgb: Image, time_s: float, file: Path | None = None) -> None:
        """Add a frame of `file`. If time runs backward, as when another source starts, the video goes on."""
        if self._failed:  # FFmpeg crashes if it is given more after failing to write the header
            return
        if self._container is None:
            with self._plain_errors():
                self._container = self._open(*rgb.shape[:2])
        stream = self._container.streams.video[0]
        ticks = round(time_s * _TICKS_PER_S)
        starts_again = ticks + self._offset_ticks <= self._last_ticks
        if starts_again:
            self._offset_ticks = self._last_ticks + _FRAME_TICKS - ticks
        if self._soundtrack and (starts_again or self._last_ticks < 0):
            self._soundtrack.switch_to(file if file in self._with_sound else None)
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
            _encode(self._container, picture)
            if self._soundtrack:
                self._soundtrack.play_until(time_s + 1 / NOMINAL_FPS, self._offset_ticks / _TICKS_PER_S)

    def close(self) -> None:
        container, self._container = self._container, None
        if container is None:
            return
        if self._soundtrack:
            self._soundtrack.switch_to(None)
        # A failure has been reported already, and closing would only fail in the same way.
        with suppress(CannotWrite) if self._failed else nullcontext(), self._plain_errors(), container:
            if not self._failed:
                _encode(container, None)
                if self._soundtrack:
                    self._soundtrack.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, height: int, width: int) -> OutputContainer:
        muxer = _FORMAT_BY_SUFFIX[self._path.suffix.lower()]
        options = _MUXER_OPTIONS[muxer] | {"flush_packets": "1"}
        container = av.open(str(self._path.absolute()), "w", muxer, container_options=options)
        # Editors replace the tool's name, so what they make of our video is not taken for ours. MOV has none.
        container.metadata["comment" if muxer == "mov" else "encoding_tool"] = _MARK
        stream = container.add_stream("libx264", NOMINAL_FPS, {"preset": "superfast", "bf": "0"})
        codec = stream.cctx
        codec.height, codec.width = height + height % 2, width + width % 2  # 4:2:0 needs even sides
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = Fraction(1, _TICKS_PER_S)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        self._soundtrack = Soundtrack(container) if self._with_sound else None
        return container

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            self._failed = True
            raise CannotWrite(self._path, error.strerror) from None


def _encode(container: OutputContainer, picture: av.VideoFrame | None) -> None:
    for packet in container.streams.video[0].encode(picture):
        packet.duration = _FRAME_TICKS  # or else players leave out the last frame
        container.mux(packet)


def _fitted(rgb: Image, height: int, width: int) -> Image:
    spare = (height - rgb.shape[0], width - rgb.shape[1])
    if spare == (0, 0):
        return rgb
    if not set(spare) <= {0, 1}:
        scale = min(height / rgb.shape[0], width / rgb.shape[1])
        size_wh = (max(round(rgb.shape[1] * scale), 1), max(round(rgb.shape[0] * scale), 1))
        rgb = np.asarray(cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA), np.uint8)
    return np.pad(rgb, ((0, height - rgb.shape[0]), (0, width - rgb.shape[1]), (0, 0)))
