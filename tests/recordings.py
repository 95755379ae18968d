"""Builders of videos, Biwi folders, Kinect recordings and an MJPEG camera, from given RGB frames."""

import base64
import io
import struct
import threading
from contextlib import suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import av
import numpy as np
import PIL.Image

from headturn.core.camera import Intrinsics
from headturn.core.rotation import Pose
from headturn.sources.photo import load_photo

AWKWARD_NAME = "Zoë's 顔 50% #1"

# The cameras of the Biwi folders built here. Their offset is large enough for a test to notice.
BIWI_COLOUR_CAMERA = Intrinsics(520.0, (320.0, 240.0))
BIWI_DEPTH_CAMERA = Intrinsics(575.0, (320.0, 240.0))
BIWI_ROTATION = Pose(2.0, -1.0, 0.5).matrix()
BIWI_TRANSLATION_MM = np.array([-25.0, 6.0, -13.0])


def scene(photo, size_wh=(640, 480), centre_xy=None, scale=2.0):
    """An RGB frame with a photo (a path) on a grey wall."""
    face = PIL.Image.fromarray(load_photo(photo))
    face = face.resize((round(face.width * scale), round(face.height * scale)))
    x, y = centre_xy or (size_wh[0] / 2, size_wh[1] / 2)
    wall = PIL.Image.new("RGB", size_wh, (70, 80, 90))
    wall.paste(face, (round(x - face.width / 2), round(y - face.height / 2)))
    return np.array(wall)


def swaying(photo, count=16, size_wh=(320, 320)):
    """Frames in which a photo moves to and fro, as a head does and a poster does not. They loop."""
    shifts_px = 14 * np.sin(np.linspace(0, 2 * np.pi, count, endpoint=False))
    return [scene(photo, size_wh, (size_wh[0] / 2 + shift, size_wh[1] / 2)) for shift in shifts_px]


_FINE_AND_QUICK = {"crf": "14", "preset": "veryfast"}
_QUALITY = {"libx264": _FINE_AND_QUICK, "libx265": _FINE_AND_QUICK, "libvpx": {"crf": "14"}}


def write_video(path, frames, times_s=None, *, codec="libx264", rotation=0, mirrored=False, options=None):
    """A video at 30 FPS, or at `times_s`. Players turn it by `rotation` anticlockwise, then mirror it."""
    time_base = Fraction(1, 1000 if times_s else 30)
    ticks = [round(time_s * 1000) for time_s in times_s] if times_s else range(len(frames))
    with av.open(str(path), "w", container_options=options or {}) as container:
        stream = container.add_stream(codec, 30, {"g": "8"} | _QUALITY.get(codec, {}))
        stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
        stream.cctx.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.cctx.time_base = time_base
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for rgb, tick in zip(frames, ticks, strict=True):
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
            picture.pts, picture.time_base = tick, time_base
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path


def write_sounding(path, frames, times_s, beeps_s, tags=None):
    """A video whose sound starts at 0, and is silent but for beeps of 0.05 s."""
    rate, time_base = 48_000, Fraction(1, 1000)
    with av.open(str(path), "w") as container:
        container.metadata.update(tags or {})
        height, width = frames[0].shape[:2]
        video = container.add_stream("libx264", 30, {"g": "8"} | _FINE_AND_QUICK, width=width, height=height)
        video.cctx.time_base = time_base
        audio = container.add_stream("aac", rate, layout="mono")
        samples = np.zeros((1, round((times_s[-1] + 0.1) * rate)), np.float32)
        for beep_s in beeps_s:
            samples[0, round(beep_s * rate) :][: rate // 20] = np.sin(np.arange(rate // 20) / 10)
        sound = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
        sound.sample_rate, sound.pts = rate, 0
        container.mux(audio.encode(sound) + audio.encode(None))
        for rgb, time_s in zip(frames, times_s, strict=True):
            picture = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            picture.pts, picture.time_base = round(time_s * 1000), time_base
            container.mux(video.encode(picture))
        container.mux(video.encode(None))
    return path


def beeps_in(path):
    """When each beep starts, by the file's stamps."""
    with av.open(str(path)) as container:
        loud_s = np.concatenate(
            [
                frame.time + np.flatnonzero(frame.to_ndarray()[0] > 0.3) / frame.sample_rate
                for frame in container.decode(audio=0)
            ]
        )
    return loud_s[np.diff(loud_s, prepend=-1) > 0.04].tolist()


def write_images(folder, frames, suffix=".png"):
    """A folder of 1.png, 2.png and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, rgb in enumerate(frames, 1):
        PIL.Image.fromarray(rgb).save(folder / f"{number}{suffix}", compress_level=1, quality=95)
    return folder


def run_length_depth(depth_mm):
    """The bytes of a Biwi depth file."""
    pixels = depth_mm.astype("<u2").ravel()
    edges = np.flatnonzero(np.diff(pixels > 0, prepend=False, append=False)).tolist()
    data, done = struct.pack("<ii", *depth_mm.shape[::-1]), 0
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        data += struct.pack("<ii", start - done, end - start) + pixels[start:end].tobytes()
        done = end
    return data + (struct.pack("<ii", len(pixels) - done, 0) if done < len(pixels) else b"")


def write_biwi(
    folder,
    frames,
    *,
    numbers=None,
    poses=None,
    centres_mm=None,
    depths_mm=None,
    calibrated=True,
    suffix=".png",
):
    """One Biwi sequence. `poses` and `centres_mm` are in the colour camera's frame, as they are read back."""
    folder.mkdir(parents=True, exist_ok=True)
    rotation, translation_mm = (
        (BIWI_ROTATION, BIWI_TRANSLATION_MM) if calibrated else (np.eye(3), np.zeros(3))
    )
    if calibrated:
        (folder / "rgb.cal").write_text(_calibration(BIWI_COLOUR_CAMERA, rotation, translation_mm))
        (folder / "depth.cal").write_text(_calibration(BIWI_DEPTH_CAMERA, np.eye(3), np.zeros(3)))
    for position, (number, rgb) in enumerate(zip(numbers or range(len(frames)), frames, strict=True)):
        stem = f"frame_{number:05}"
        PIL.Image.fromarray(rgb).save(folder / f"{stem}_rgb{suffix}", compress_level=1, quality=95)
        if poses is not None:
            centre_mm = np.array((0, 0, 900) if centres_mm is None else centres_mm[position])
            text = _blocks(rotation.T @ poses[position].matrix(), rotation.T @ (centre_mm - translation_mm))
            (folder / f"{stem}_pose.txt").write_text(text)
        if depths_mm is not None:
            (folder / f"{stem}_depth.bin").write_bytes(run_length_depth(depths_mm[position]))
    return folder


def _calibration(camera, rotation, translation_mm):
    (x, y), focal_px = camera.centre_xy, camera.focal_px
    matrix = [[focal_px, 0, x], [0, focal_px, y], [0, 0, 1]]
    return _blocks(matrix, [0, 0, 0, 0], rotation, translation_mm, [640, 480])


def _blocks(*arrays):
    return "".join(
        "".join(" ".join(f"{value:g}" for value in row) + " \n" for row in np.atleast_2d(array)) + "\n"
        for array in arrays
    )


def write_kinect(folder, frames, depths_mm=None, fps=30):
    """A recording for `fakenect`, of 640x480 frames. Depth defaults to a wall 1 m away."""
    folder.mkdir(parents=True, exist_ok=True)
    names = []
    for position, rgb in enumerate(frames):
        depth_mm = np.full((480, 640), 1000) if depths_mm is None else depths_mm[position]
        disparity = (3.3309495161 - 1000 / np.maximum(depth_mm, 1)) / 0.0030711016
        raw = np.where(depth_mm > 0, np.rint(disparity), 2047).astype("<u2")
        stamp = f"{1 + position / fps:f}-{position}"
        names += [f"d-{stamp}.pgm", f"r-{stamp}.ppm"]
        (folder / names[-2]).write_bytes(b"P5 640 480 65535\n" + raw.tobytes())
        (folder / names[-1]).write_bytes(b"P6 640 480 255\n" + rgb.tobytes())
    (folder / "INDEX.txt").write_text("".join(f"{name}\n" for name in names))
    return folder


def jpeg(rgb):
    buffer = io.BytesIO()
    PIL.Image.fromarray(rgb).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


class MjpegCamera:
    """Serves JPEGs in a loop at `url`, on loopback, within a `with` block; entered again, it keeps its port.

    While `stalled` is set, it stays connected and sends nothing. `login` is "user:password",
    and `tls` a server's SSLContext.
    """

    def __init__(self, jpegs, fps=30, login=None, tls=None):
        self.jpegs, self.fps, self.login, self.tls = jpegs, fps, login, tls
        self.logins = []  # every one that was tried
        self.stalled = threading.Event()
        self.port = 0

    @property
    def url(self):
        scheme = "https" if self.tls else "http"
        return f"{scheme}://{self.login + '@' if self.login else ''}127.0.0.1:{self.port}/video"

    def __enter__(self):
        self.stopped = threading.Event()
        handler = _SnapshotHandler if isinstance(self, SnapshotCamera) else _MjpegHandler
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), handler)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self._server.camera, self._server.daemon_threads = self, False
        self.port = self._server.server_port
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.02,))
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()


class _MjpegHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server.camera
        expected = camera.login and "Basic " + base64.b64encode(camera.login.encode()).decode()
        camera.logins += self.headers.get_all("Authorization", [])
        allowed = not expected or self.headers["Authorization"] == expected
        self.send_response(401 if not allowed else 200 if self.path.startswith("/video") else 404)
        self.send_header("WWW-Authenticate", 'Basic realm="camera"')
        self.answer(camera) if allowed else self.end_headers()

    def answer(self, camera):
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"
        for picture in cycle(camera.jpegs):
            try:
                if not camera.stalled.is_set():
                    self.wfile.write(part % (len(picture), picture))
            except OSError:
                return
            if camera.stopped.wait(1 / camera.fps):
                return

    def log_message(self, *_):
        """Keep requests out of the tests' output."""


class _SnapshotHandler(_MjpegHandler):
    def answer(self, camera):
        picture = camera.jpegs[camera.requests % len(camera.jpegs)]
        camera.requests += 1
        self.send_header("Content-Type", "image/jpeg")
        self.send_header("Content-Length", str(len(picture)))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(picture)


class SnapshotCamera(MjpegCamera):
    """Answers each request with the next JPEG."""

    requests = 0
