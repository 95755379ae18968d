"""Network cameras: RTSP and HTTP MJPEG."""

import time
from collections.abc import Generator
from contextlib import closing, suppress

import av
from av.container import InputContainer
from av.error import ExitError, HTTPForbiddenError, HTTPNotFoundError, HTTPUnauthorizedError

from headturn.errors import HeadturnError
from headturn.sources.addresses import without_password
from headturn.sources.certificates import Server, objection_to, tls_options
from headturn.sources.frame import Frame
from headturn.sources.live import LiveSource, RefusedError, UnavailableError
from headturn.sources.source import State, paced
from headturn.sources.upright import UprightRgb

# With the pause between tries, these let a stream that comes back resume within 5 s.
OPEN_TIMEOUT_S = 4.0
STALL_TIMEOUT_S = 2.5
PICTURE_TIMEOUT_S = 20.0  # long enough to wait for a key frame from a camera that saves on them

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
        super().__init__(without_password(url), keep_trying)
        scheme, rest = url.split("://", 1)
        self._url = f"{scheme.lower()}://{rest}"
        self._server = Server.of(self._url)
        if scheme.lower() not in ("rtsp", "rtsps", "http", "https"):
            raise HeadturnError(
                f"{self.label} is no stream that Headturn plays; use an RTSP or HTTP address."
            )

    def _capture(self) -> Generator[Frame]:
        # A killed server gives no error at all, so every way of ending counts as a loss.
        with (
            suppress(av.FFmpegError),
            self._connect() as container,
            closing(self._decode(container)) as frames,
        ):
            if container.duration:  # a recording on a web server, which has an end
                yield from paced(frames, self.closed)
                return
            yield from frames
        raise UnavailableError(State.RECONNECTING, self._saying(_NO_VIDEO))

    def _connect(self) -> InputContainer:
        # FFmpeg's RTSP reader sits out its timeout twice.
        read_timeout_s = STALL_TIMEOUT_S / 2 if self._url.startswith("rtsp") else STALL_TIMEOUT_S
        options = _OPTIONS | tls_options(self._server)
        kind, state, problem = UnavailableError, State.RECONNECTING, _NO_VIDEO
        try:
            return av.open(self._url, options=options, timeout=(OPEN_TIMEOUT_S, read_timeout_s))
        except HTTPUnauthorizedError, HTTPForbiddenError:
            kind, state = RefusedError, State.DENIED
            problem = "refused the login; put the right one in the address, as user:password@host"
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

    def _decode(self, container: InputContainer) -> Generator[Frame]:
        if not container.streams.video:
            return
        stream = container.streams.video[0]
        upright_rgb = UprightRgb(stream)
        started = False
        last_video_s = last_picture_s = time.perf_counter()
        # Sound is read as well: while only sound came, a read of video alone would never time out.
        for packet in container.demux():
            if self.closed.is_set():
                return
            if packet.stream_index != stream.index:
                if time.perf_counter() - last_video_s > STALL_TIMEOUT_S:
                    return
                continue
            arrived_s = time.perf_counter()
            try:
                for picture in stream.decode(packet):
                    started, last_picture_s = True, arrived_s
                    yield Frame(0, picture.time or 0.0, upright_rgb(picture), arrived_s=arrived_s)
            except av.FFmpegError:
                if started or packet.is_keyframe:  # joining between two key frames is no damage
                    self._skip(f"the stream {self.label} sent damaged data.")
            last_video_s = time.perf_counter()
            if last_video_s - last_picture_s > PICTURE_TIMEOUT_S:
                problem = "sends data that is no picture; set the camera to H.264, H.265 or MJPEG"
                raise UnavailableError(State.RECONNECTING, self._saying(problem))

    def _saying(self, problem: str) -> str:
        return f"The stream {self.label} {problem}."
