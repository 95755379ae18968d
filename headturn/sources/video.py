"""Video files and GIFs."""

from bisect import bisect_left
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer

from headturn.errors import HeadturnError
from headturn.parallel import core_count
from headturn.sources.clock import SteadyClock
from headturn.sources.frame import Frame
from headturn.sources.source import NOMINAL_FPS, Source
from headturn.sources.upright import UprightRgb

_THREADED_FROM_PIXELS = 1280 * 720  # below this, decoding on several threads costs more than it saves


class VideoFile(Source):
    """Reads the file through once, without decoding: headers miscount frames, and rates vary."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self._path = path
        stamps = []
        self._seek_points: list[tuple[int, int]] = []  # each key frame's (presentation, decoding) stamps
        with self._open() as container:
            stream = container.streams.video[0]
            clock = SteadyClock(stream)
            for packet in _packets(container, clock):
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
            if timed and stream.time_base:
                tick_s = float(stream.time_base)
                self._times_s = [(stamp - self._stamps[0]) * tick_s for stamp in self._stamps]
            else:
                rate = float(stream.guessed_rate or NOMINAL_FPS)
                self._times_s = [position / rate for position in range(len(stamps))]
            # AVI stamps its frames in decoding order, so there a stamp does not tell a frame's position.
            self._stamps_identify = timed and container.format.name != "avi"

    def frames(self, start: int = 0) -> Generator[Frame]:
        if start >= len(self._times_s):
            return
        with self._open() as container:
            stream = container.streams.video[0]
            large = stream.cctx.width * stream.cctx.height >= _THREADED_FROM_PIXELS
            stream.cctx.thread_type = "AUTO"
            stream.cctx.thread_count = core_count() if large else 1
            upright_rgb = UprightRgb(stream)
            self._seek_before(container, start)
            position = -1
            for picture in _pictures(container):
                if self.closed.is_set():
                    return
                if picture is None:
                    position += 1
                    if position >= start:
                        self._skip(f"{self.label} is damaged near frame {position}.")
                    continue
                if self._stamps_identify and picture.pts is not None:
                    position = bisect_left(self._stamps, picture.pts)
                else:
                    position += 1
                if position >= start:
                    time_s = self._times_s[min(position, len(self._times_s) - 1)]
                    yield Frame(position, time_s, upright_rgb(picture))

    def _seek_before(self, container: InputContainer, position: int) -> None:
        if self._stamps_identify and position > 0:
            earlier = [decoding for shown, decoding in self._seek_points if shown <= self._stamps[position]]
            if len(earlier) > 1:
                with suppress(av.FFmpegError):  # then decoding from the start gets there
                    container.seek(earlier[-1], stream=container.streams.video[0])

    def _open(self) -> InputContainer:
        try:
            # FFmpeg would take a relative "12:30.mp4" for a URL.
            container = av.open(str(self._path.absolute()))
        except PermissionError:
            raise HeadturnError(f"{self.label} may not be read; check its permissions.") from None
        except av.FFmpegError:
            raise self._unplayable() from None
        videos = container.streams.video
        # FFmpeg offers to play any text file, as a "tty".
        if not videos or videos[0].cctx is None or container.format.name == "tty":
            container.close()
            raise self._unplayable()
        return container

    def _unplayable(self) -> HeadturnError:
        return HeadturnError(
            f"{self.label} is not a video, or is too damaged to play; export it again as MP4."
        )


def _packets(container: InputContainer, clock: SteadyClock) -> Iterator[av.Packet[av.VideoStream]]:
    with suppress(av.FFmpegError):  # a file that was cut short gives what it has
        for packet in container.demux(container.streams.video[0]):
            clock.restamp(packet)
            yield packet


def _pictures(container: InputContainer) -> Iterator[av.VideoFrame | None]:
    """Decoded pictures, with None in place of each damaged one."""
    stream = container.streams.video[0]
    for packet in _packets(container, SteadyClock(stream)):
        if packet.size:
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                yield None
    try:
        yield from stream.decode(av.Packet())  # an empty packet releases the pictures still held back
    except av.FFmpegError:
        yield None
