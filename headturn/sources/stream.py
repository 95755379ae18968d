"""Network cameras: RTSP, HTTP MJPEG, and snapshots."""

import os
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import starmap
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.error import ExitError, HTTPForbiddenError, HTTPNotFoundError, HTTPUnauthorizedError

from headturn.errors import HeadturnError
from headturn.sources.addresses import escaped, host_of, label_of
from headturn.sources.backlog import Arrival, kept_up
from headturn.sources.certificates import Server, objection_to, tls_options
from headturn.sources.frame import Frame
from headturn.sources.live import LiveSource, RefusedError, Shot, UnavailableError
from headturn.sources.source import Pace, State
from headturn.sources.upright import UprightRgb, deinterlaced, main_picture

# With the pause between tries, these let a stream that comes back resume within 5 s.
OPEN_TIMEOUT_S = 4.0
STALL_TIMEOUT_S = 2.5
SLOW_STALL_TIMEOUT_S = 10.0  # once it has gone silent, since it may be a camera that sends few frames
PICTURE_TIMEOUT_S = 20.0  # long enough to wait for a key frame from a camera that saves on them
SNAPSHOT_PERIOD_S = 0.2  # enough to follow a face, and few enough for a camera's small processor

_NO_VIDEO = "gives no video; check the address, the camera and the network"

_OPTIONS = {
    "rtsp_flags": "prefer_tcp",  # UDP loses packets, and firewalls drop it, but some cameras have no other
    # By default FFmpeg studies a stream for a second before it gives the first frame.
    "probesize": "32",
    "analyzeduration": "0",
    "fpsprobesize": "0",
}


class Stream(LiveSource):
    """FFmpeg's errors quote the URL with its password, so none of them leaves this class."""

    def __init__(self, url: str, keep_trying: bool = False) -> None:
        super().__init__(label_of(url), keep_trying)
        self._url = escaped(url)
        if not self._url.startswith(("rtsp://", "rtsps://", "http://", "https://")):
            raise HeadturnError(
                f"{self.label} is no stream that Headturn plays; use an RTSP or HTTP address."
            )
        if not (host := host_of(url)):
            raise HeadturnError("That address has no host, or a bad port; write it as rtsp://host:554/path.")
        self._server = Server.of(self._url)
        self._stall_timeout_s = STALL_TIMEOUT_S
        _bypass_proxy(host)

    def _capture(self) -> Generator[Shot]:
        # A killed server gives no error at all, so every way of ending counts as a loss.
        while not self.closed.is_set():
            asked_s, count, stall_timeout_s = time.perf_counter(), 0, self._stall_timeout_s
            with suppress(av.FFmpegError), self._connect() as container:
                if not (stream := main_picture(container)):
                    break
                is_picture = container.format.name == "image2" or container.format.name.endswith("_pipe")
                is_recording = bool(container.duration) and not is_picture  # on a web server: it has an end
                arrivals = self._arrivals_of(container, stream)
                with closing(self._paced(arrivals) if is_recording else kept_up(arrivals, self._drop)) as due:
                    for shot in self._shots(stream, due):
                        count += 1
                        yield shot
                if is_recording:
                    return
            may_be_slow = count == 1 and self._stall_timeout_s > stall_timeout_s
            if not (may_be_slow or (count and is_picture)):
                break
            self.closed.wait(asked_s + SNAPSHOT_PERIOD_S - time.perf_counter())
        raise UnavailableError(State.RECONNECTING, self._saying(_NO_VIDEO))

    def _connect(self) -> InputContainer:
        # FFmpeg's RTSP reader sits out its timeout twice.
        read_timeout_s = self._stall_timeout_s / (2 if self._url.startswith("rtsp") else 1)
        options = _OPTIONS | tls_options(self._server)
        kind, state, problem = UnavailableError, State.RECONNECTING, _NO_VIDEO
        try:
            return av.open(self._url, options=options, timeout=(OPEN_TIMEOUT_S, read_timeout_s))
        except HTTPUnauthorizedError, HTTPForbiddenError:
            kind, state = RefusedError, State.DENIED
            problem = "refused the login; check the user name and password (user:password@host in an address)"
        except HTTPNotFoundError:
            problem = "was not found on its server; check the address's path"
        except ExitError:
            pass  # it timed out, and so would a look at its certificate
        except av.FFmpegError:
            if self._server and (objection := objection_to(self._server)):
                state = State.DENIED
                problem = (
                    f"shows a certificate that is not trusted ({objection}); "
                    f"run 'headturn trust {self._server}' if it is your camera's own"
                )
        raise kind(state, self._saying(problem))

    def _arrivals_of(self, container: InputContainer, stream: av.VideoStream) -> Iterator[Arrival]:
        last_s = time.perf_counter()
        with suppress(av.FFmpegError):
            # Sound is read as well: while only sound came, a read of video alone would never time out.
            for packet in container.demux():
                if self.closed.is_set():
                    return
                if packet.stream_index == stream.index and packet.size:
                    yield Arrival(cast("av.Packet[av.VideoStream]", packet), time.perf_counter())
                    last_s = time.perf_counter()
                elif time.perf_counter() - last_s > self._stall_timeout_s:
                    break
        if time.perf_counter() - last_s > self._stall_timeout_s / 2:
            self._stall_timeout_s = SLOW_STALL_TIMEOUT_S

    def _paced(self, arrivals: Iterable[Arrival]) -> Generator[Arrival]:
        pace = Pace()
        for packet, *_ in arrivals:
            self.closed.wait(pace.delay_s(float((packet.dts or 0) * (packet.time_base or 0))))
            yield Arrival(packet, time.perf_counter())

    def _shots(self, stream: av.VideoStream, arrivals: Iterable[Arrival]) -> Iterator[Shot]:
        upright_rgb = UprightRgb(stream)

        def shot(arrived_s: float, picture: av.VideoFrame) -> Shot:
            plane = picture.planes[0]
            rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
            return Shot(
                lambda: Frame(0, 0.0, upright_rgb(picture), arrived_s=arrived_s),
                rows[:, : plane.width],
                arrived_s,
                picture.key_frame,
            )

        return starmap(shot, deinterlaced(self._decoded(stream, arrivals)))

    def _decoded(
        self, stream: av.VideoStream, arrivals: Iterable[Arrival]
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each picture, with the time at which it could first be shown."""
        started, arrived_s = False, time.perf_counter()
        deadline_s = arrived_s + PICTURE_TIMEOUT_S
        for arrival in arrivals:
            if arrival.follows_gap:
                yield from ((arrived_s, picture) for picture in _held_back(stream))
            arrived_s = arrival.arrived_s
            try:
                for picture in stream.decode(arrival.packet):
                    started, deadline_s = True, arrived_s + PICTURE_TIMEOUT_S / 2
                    yield arrived_s, picture
            except av.FFmpegError:
                if started or arrival.packet.is_keyframe:  # joining between two key frames is no damage
                    self._skip(f"the stream {self.label} sent damaged data.")
            if arrived_s > deadline_s:
                problem = "sends data that is no picture; set the camera to H.264, H.265 or MJPEG"
                raise UnavailableError(State.RECONNECTING, self._saying(problem))
        yield from ((arrived_s, picture) for picture in _held_back(stream))

    def _saying(self, problem: str) -> str:
        return f"The stream {self.label} {problem}."


def _held_back(stream: av.VideoStream) -> list[av.VideoFrame]:
    """Empty the decoder, so that it can start again at a key frame."""
    pictures = []
    with suppress(av.FFmpegError):
        pictures = stream.decode(av.Packet())
    stream.cctx.flush_buffers()
    return pictures


def _bypass_proxy(host: str) -> None:
    """FFmpeg would send the login to `http_proxy`. Under RTSP, its TLS takes no option against that."""
    hosts = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
    if "http_proxy" in os.environ and hosts != "*" and host not in hosts.split(","):
        os.environ["no_proxy"] = f"{hosts},{host}".lstrip(",")
