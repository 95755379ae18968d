"""Carrying the sound of video files into a video that is being written."""

import math
import sys
from collections.abc import Generator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from headturn.core.arrays import Floats
from headturn.sources.clock import zero_s

RATE = 48_000
SLACK = RATE // 100  # samples by which sound may run off its stamps, which containers round

_RUN_IN_S = 1.0  # a decoder needs some sound before the first that is wanted

_Chunk = tuple[float, Floats]  # the time that a player shows, and (2, n) samples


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
        self._slack = 0  # none for the first sound after a switch, which sets where the rest lies
        self._chunks: Generator[_Chunk] | None = None
        self._next: _Chunk | None = None

    def switch_to(self, file: Path | None, start_s: float = 0.0) -> None:
        """Go on with a file's sound from this time in it, or with silence."""
        if self._chunks:
            self._chunks.close()
        self._chunks = _chunks(file, start_s) if file else None
        self._next = next(self._chunks, None) if self._chunks else None
        self._slack = 0

    def play_until(self, time_s: float, offset_s: float) -> None:
        """Up to this time in the file, whose start is `offset_s` into the video; at infinity, to its end."""
        end = round((time_s + offset_s) * RATE) if math.isfinite(time_s) else sys.maxsize
        while self._chunks and self._next and self._next[0] < time_s and self._written < end:
            start_s, samples = self._next
            due = round((start_s + offset_s) * RATE)
            self._fill_until(due)
            first = self._written - due if self._written - due > self._slack else 0
            last = first + end - self._written
            if samples[:, first:last].size:
                self._encode(samples[:, first:last])
                self._slack = SLACK
            has_more = last < samples.shape[1]
            self._next = (start_s + last / RATE, samples[:, last:]) if has_more else next(self._chunks, None)
        if math.isfinite(time_s):
            self._fill_until(end)

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))

    def _fill_until(self, sample: int) -> None:
        if sample - self._written > self._slack:
            while self._written < sample:
                self._encode(np.zeros((2, min(sample - self._written, RATE)), np.float32))

    def _encode(self, samples: Floats) -> None:
        if samples.size:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = RATE, self._written, Fraction(1, RATE)
            self._written += frame.samples
            self._container.mux(self._stream.encode(frame))


def _chunks(file: Path, start_s: float) -> Generator[_Chunk]:
    """Damaged sound is left out, and a file that was cut short gives what it has."""
    with suppress(av.FFmpegError), av.open(str(file.absolute())) as container:
        if not isinstance(audio := container.streams.best("audio"), av.AudioStream):
            return
        first_s = zero_s(container)
        if start_s > _RUN_IN_S:
            with suppress(av.FFmpegError):  # then reading from the start gets there
                container.seek(round((first_s + start_s - _RUN_IN_S) * av.time_base))
        resamplers: dict[object, av.AudioResampler] = {}  # broadcasts change their layout midway
        for packet in container.demux(audio):
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    form = frame.format.name, frame.layout.name, frame.sample_rate
                    if form not in resamplers:
                        resamplers[form] = av.AudioResampler("fltp", "stereo", RATE)
                    for stereo in resamplers[form].resample(frame):
                        if stereo.time is not None:
                            yield stereo.time - first_s, np.asarray(stereo.to_ndarray(), np.float32)
