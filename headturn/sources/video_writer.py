"""RGB frames into an H.264 file."""

import math
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from headturn.atomic import replacing
from headturn.core.arrays import Image
from headturn.destinations import CannotWrite, Kind, check_destination, check_writable
from headturn.errors import HeadturnError
from headturn.sources.soundtrack import Soundtrack, has_sound
from headturn.sources.source import NOMINAL_FPS

_FORMAT_BY_SUFFIX = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICKS_PER_S = 90_000
_BT709 = 1  # FFmpeg's number for these primaries, this transfer curve and this matrix alike
_ANNOTATED = "Annotated by Headturn"
# Written out in pieces that each play, so that a kill or a full disk leaves the frames so far.
_PIECE_MS = 500
_FRAGMENTS = {"movflags": "hybrid_fragmented+delay_moov", "frag_duration": str(1000 * _PIECE_MS)}
_MUXER_OPTIONS = {"mp4": _FRAGMENTS, "mov": _FRAGMENTS, "matroska": {"cluster_time_limit": str(_PIECE_MS)}}


def check_video_destination(path: Path, mark: str, *, force: bool, inputs: Sequence[str | Path]) -> None:
    """mark: the tag by which an earlier video of this kind is known."""
    kind = Kind(f"marked '{mark}'", re.compile(b".*" + mark.encode(), re.S))
    check_destination(path, kind, force=force, inputs=inputs)
    if path.suffix.lower() not in _FORMAT_BY_SUFFIX:
        raise HeadturnError(f"{path} is no name for a video; end it in .mp4, .mov or .mkv.")
    check_writable(path)


class VideoWriter:
    """The first frame opens the file and sets the size; later frames of other sizes are fitted into it.

    sources: the files that are being read. If any has sound, so has the video. is_copy: it is finer, keeps
    an odd size, and takes its name only once the `with` block has ended without an error.
    """

    def __init__(
        self,
        path: Path | str,
        *,
        force: bool = False,
        sources: Sequence[str | Path] = (),
        mark: str = _ANNOTATED,
        is_copy: bool = False,
    ) -> None:
        self._path, self._mark, self._is_copy = Path(path), mark, is_copy
        check_video_destination(self._path, mark, force=force, inputs=sources)
        self._with_sound = {file for file in map(Path, sources) if os.path.isfile(file) and has_sound(file)}  # noqa: PTH113
        self._failed = False
        self._opened = ExitStack()
        self._container: OutputContainer | None = None
        self._soundtrack: Soundtrack | None = None
        self._reformatter = VideoReformatter()
        self._file: Path | None = None
        self._is_at_cut = False
        self._offset_ticks, self._last_ticks, self._end_ticks = 0, -1, 0
        self._durations: deque[int] = deque()  # of the frames that the encoder still holds

    def cut(self) -> None:
        """Let the next frame follow straight on, whatever its time."""
        self._is_at_cut = True

    def write(
        self, rgb: Image, time_s: float, file: Path | None = None, until_s: float | None = None
    ) -> None:
        """Add a frame of `file`, shown until `until_s`. With another file, or time run backward, it cuts."""
        if self._failed:  # FFmpeg crashes if it is given more after failing to write the header
            return
        is_first = self._container is None
        if self._container is None:
            with self._plain_errors():
                self._container = self._open(*rgb.shape[:2])
        stream = self._container.streams.video[0]
        until_s = until_s or time_s + 1 / NOMINAL_FPS
        ticks = round(time_s * _TICKS_PER_S)
        starts_again = not is_first and (file != self._file or ticks + self._offset_ticks <= self._last_ticks)
        if is_cut := self._is_at_cut or starts_again:
            self._offset_ticks = self._end_ticks - ticks
        if self._soundtrack and (is_cut or is_first):
            self._soundtrack.switch_to(file if file in self._with_sound else None, time_s if is_cut else 0)
        self._file, self._is_at_cut = file, False
        self._last_ticks = ticks + self._offset_ticks
        self._end_ticks = round(until_s * _TICKS_PER_S) + self._offset_ticks
        self._durations.append(self._end_ticks - self._last_ticks)
        picture = self._reformatter.reformat(
            av.VideoFrame.from_ndarray(_fitted(rgb, stream.cctx.height, stream.cctx.width), format="rgb24"),
            format=stream.cctx.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        picture.pts, picture.time_base = self._last_ticks, Fraction(1, _TICKS_PER_S)
        with self._plain_errors():
            self._encode(self._container, picture)
        self._play_until(until_s)

    def play_out(self) -> None:
        """Add whatever sound the last file has after its last frame."""
        self._play_until(math.inf)

    def close(self) -> None:
        self.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        # A failure has been reported already, and closing would only fail in the same way.
        with suppress(CannotWrite) if self._failed else nullcontext(), self._plain_errors():
            self._opened.__exit__(kind, error, trace)

    def _open(self, height: int, width: int) -> OutputContainer:
        muxer = _FORMAT_BY_SUFFIX[self._path.suffix.lower()]
        file = self._opened.enter_context(replacing(self._path)) if self._is_copy else self._path.absolute()
        options = _MUXER_OPTIONS[muxer] | {"flush_packets": "1"}
        container = self._opened.enter_context(av.open(file, "w", muxer, container_options=options))
        # Editors replace the tool's name, so what they make of our video is not taken for ours. MOV has none.
        container.metadata["comment" if muxer == "mov" else "encoding_tool"] = self._mark
        quality = {"crf": "19"} if self._is_copy else {}
        stream = container.add_stream("libx264", NOMINAL_FPS, {"preset": "superfast", "bf": "0"} | quality)
        codec = stream.cctx
        codec.thread_type = "AUTO" if self._is_copy else "SLICE"  # frame threads hold frames back
        # 4:2:0 needs even sides.
        if self._is_copy and (height % 2 or width % 2):
            codec.height, codec.width, codec.pix_fmt = height, width, "yuv444p"
        else:
            codec.height, codec.width, codec.pix_fmt = height + height % 2, width + width % 2, "yuv420p"
        stream.time_base = codec.time_base = Fraction(1, _TICKS_PER_S)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        self._soundtrack = Soundtrack(container) if self._with_sound else None
        self._opened.callback(self._finish, container)
        return container

    def _finish(self, container: OutputContainer) -> None:
        if self._soundtrack:
            self._soundtrack.switch_to(None)
        if not self._failed:
            self._encode(container, None)
            if self._soundtrack:
                self._soundtrack.finish()

    def _encode(self, container: OutputContainer, picture: av.VideoFrame | None) -> None:
        for packet in container.streams.video[0].encode(picture):
            packet.duration = self._durations.popleft()  # or else players leave out the last frame
            container.mux(packet)

    def _play_until(self, time_s: float) -> None:
        if self._soundtrack:
            with self._plain_errors():
                self._soundtrack.play_until(time_s, self._offset_ticks / _TICKS_PER_S)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            self._failed = True
            raise CannotWrite(self._path, error.strerror) from None


def _fitted(rgb: Image, height: int, width: int) -> Image:
    spare = (height - rgb.shape[0], width - rgb.shape[1])
    if spare == (0, 0):
        return rgb
    if not set(spare) <= {0, 1}:
        scale = min(height / rgb.shape[0], width / rgb.shape[1])
        size_wh = (max(round(rgb.shape[1] * scale), 1), max(round(rgb.shape[0] * scale), 1))
        rgb = np.asarray(cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA), np.uint8)
    return np.pad(rgb, ((0, height - rgb.shape[0]), (0, width - rgb.shape[1]), (0, 0)))
