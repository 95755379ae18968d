"""Carrying the sound of video files into a video that is being written."""

from collections.abc import Generator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from headturn.core.arrays import Floats

RATE = 48_000
SLACK = RATE // 25  # samples by which sound may run off its stamps: under what is seen as out of step

_Chunk = tuple[float, Floats]  # seconds from the first picture, and (2, n) samples


def has_sound(file: Path) -> bool:
    try:
        with av.open(str(file.absolute())) as container:
            return bool(container.streams.audio)
    except av.FFmpegError:
        return False


class Soundtrack:
    """Stereo AAC whatever the files hold, so that any of them can follow any other. Gaps are silent."""

    def __init__(self, container: OutputContainer) -> None:
        self._container = container
        self._stream = container.add_stream("aac", RATE, layout="stereo")
        self._written = 0
        self._chunks: Generator[_Chunk] | None = None
        self._next: _Chunk | None = None

    def switch_to(self, file: Path | None) -> None:
        """Go on with the start of another file's sound, or with silence."""
        if self._chunks:
            self._chunks.close()
        self._chunks = _chunks(file) if file else None
        self._next = next(self._chunks, None) if self._chunks else None

    def play_until(self, time_s: float, offset_s: float) -> None:
        """Up to this time in the file, whose start is `offset_s` into the video."""
        while self._chunks and self._next and self._next[0] < time_s:
            start_s, samples = self._next
            due = round((start_s + offset_s) * RATE)
            self._fill_until(due)
            self._encode(samples[:, self._written - due :] if self._written - due > SLACK else samples)
            self._next = next(self._chunks, None)
        self._fill_until(round((time_s + offset_s) * RATE))

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))

    def _fill_until(self, sample: int) -> None:
        if sample - self._written > SLACK:
            while self._written < sample:
                self._encode(np.zeros((2, min(sample - self._written, RATE)), np.float32))

    def _encode(self, samples: Floats) -> None:
        if samples.size:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = RATE, self._written, Fraction(1, RATE)
            self._written += frame.samples
            self._container.mux(self._stream.encode(frame))


def _chunks(file: Path) -> Generator[_Chunk]:
    """Damaged sound is left out, and a file that was cut short gives what it has."""
    with suppress(av.FFmpegError), av.open(str(file.absolute())) as container:
        if not (container.streams.video and container.streams.audio):
            return
        video, audio = container.streams.video[0], container.streams.audio[0]
        zero_s = float((video.start_time or 0) * (video.time_base or 0))
        resamplers: dict[object, av.AudioResampler] = {}  # broadcasts change their layout midway
        for packet in container.demux(audio):
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    form = frame.format.name, frame.layout.name, frame.sample_rate
                    if form not in resamplers:
                        resamplers[form] = av.AudioResampler("fltp", "stereo", RATE)
                    for stereo in resamplers[form].resample(frame):
                        if stereo.time is not None:
                            yield stereo.time - zero_s, np.asarray(stereo.to_ndarray(), np.float32)
