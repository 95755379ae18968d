"""Video files and GIFs."""

from bisect import bisect_left
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.container import InputContainer

from headturn.errors import HeadturnError
from headturn.parallel import core_count
from headturn.sources.clock import SteadyClock, zero_s
from headturn.sources.frame import Frame
from headturn.sources.source import NOMINAL_FPS, Source
from headturn.sources.upright import UprightRgb, deinterlaced, main_picture

_THREADED_FROM_PIXELS = 1280 * 720  # below this, decoding on several threads costs more than it saves


class VideoFile(Source):
    """Reads the file through once, without decoding: headers miscount frames, and rates vary."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self._path = path
        stamps = []
        self._seek_points: list[tuple[int, int]] = []  # each key frame's (presentation, decoding) stamps
        with self._open() as (container, stream):
            clock = SteadyClock(stream)
            for packet in _packets(container, stream, clock):
                if packet.size and not packet.is_discard:
                    stamps.append(packet.pts)
                    if packet.is_keyframe and packet.pts is not None:
                        self._seek_points.append(
                            (packet.pts, packet.pts if packet.dts is None else packet.dts)
                        )
            if not stamps:
                raise self._unplayable()
            if clock.was_set:
                self._seek_points.clear()  # the file knows nothing of the new stamps
            self.frame_count = len(stamps)
            self._stamps = sorted({stamp for stamp in stamps if stamp is not None})
            timed = len(self._stamps) == len(stamps)
            tick_s = float(stream.time_base or 0)
            first_s = max(round((stream.start_time or 0) * tick_s - zero_s(container), 5), 0.0)
            if timed and tick_s:
                self.times_s = [first_s + (stamp - self._stamps[0]) * tick_s for stamp in self._stamps]
            else:
                rate = float(stream.guessed_rate or NOMINAL_FPS)
                self.times_s = [first_s + position / rate for position in range(len(stamps))]
            # AVI stamps its frames in decoding order, so there a stamp does not tell a frame's position.
            self._stamps_identify = timed and container.format.name != "avi"

    def frames(self, start: int = 0) -> Generator[Frame]:
        if start >= len(self.times_s):
            return
        with self._open() as (container, stream):
            large = stream.cctx.width * stream.cctx.height >= _THREADED_FROM_PIXELS
            stream.cctx.thread_type = "AUTO"
            stream.cctx.thread_count = core_count() if large else 1
            upright_rgb = UprightRgb(stream)
            self._seek_before(container, stream, start)
            for position, picture in deinterlaced(self._numbered(_pictures(container, stream), start)):
                yield Frame(position, self.time_at(position), upright_rgb(picture))

    def time_at(self, position: int) -> float:
        if position < len(self.times_s):
            return self.times_s[position]
        last_s = self.times_s[-1] - self.times_s[-2] if len(self.times_s) > 1 else 1 / NOMINAL_FPS
        return self.times_s[-1] + last_s * (position + 1 - len(self.times_s))

    def _numbered(
        self, pictures: Iterator[av.VideoFrame | None], start: int
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        position = -1
        for picture in pictures:
            if self.closed.is_set():
                return
            if picture and self._stamps_identify and picture.pts is not None:
                position = bisect_left(self._stamps, picture.pts)
            else:
                position += 1
            if position < start:
                continue
            if picture:
                yield position, picture
            else:
                self._skip(f"{self.label} is damaged near frame {position}.")

    def _seek_before(self, container: InputContainer, stream: av.VideoStream, position: int) -> None:
        if self._stamps_identify and position > 0:
            earlier = [decoding for shown, decoding in self._seek_points if shown <= self._stamps[position]]
            if len(earlier) > 1:
                with suppress(av.FFmpegError):  # then decoding from the start gets there
                    container.seek(earlier[-1], stream=stream)

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        try:
            # FFmpeg would take a relative "12:30.mp4" for a URL.
            container = av.open(str(self._path.absolute()))
        except PermissionError:
            raise HeadturnError(f"{self.label} may not be read; check its permissions.") from None
        except av.FFmpegError:
            raise self._unplayable() from None
        with container:
            stream = main_picture(container)
            # FFmpeg offers to play any text file, as a "tty".
            if stream is None or stream.cctx is None or container.format.name == "tty":
                raise self._unplayable()
            yield container, stream

    def _unplayable(self) -> HeadturnError:
        return HeadturnError(
            f"{self.label} is not a video, or is too damaged to play; export it again as MP4."
        )


def _packets(
    container: InputContainer, stream: av.VideoStream, clock: SteadyClock
) -> Iterator[av.Packet[av.VideoStream]]:
    with suppress(av.FFmpegError):  # a file that was cut short gives what it has
        for packet in container.demux(stream):
            clock.restamp(packet)
            yield packet


def _pictures(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame | None]:
    """Decoded pictures, with None in place of each damaged one."""
    for packet in _packets(container, stream, SteadyClock(stream)):
        if packet.size:
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                yield None
    try:
        yield from stream.decode(av.Packet())  # an empty packet releases the pictures still held back
    except av.FFmpegError:
        yield None
