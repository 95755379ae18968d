import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from itertools import count

import av
import pytest
import trustme

from headturn.errors import HeadturnError
from headturn.sources import certificates
from headturn.sources.opening import open_source
from headturn.sources.source import State
from tests.sources.checks import eventually, shows_a_face

pytestmark = pytest.mark.rtsp


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def rtsp_camera(port, folder, faces, transport="tcp", more=""):
    """mediamtx on loopback, with a thread that publishes H.264 to it."""
    others = "".join(f"{protocol}: no\n" for protocol in ("rtmp", "hls", "webrtc", "srt"))
    settings = f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [{transport}]\n{more}{others}"
    (folder / "mediamtx.yml").write_text(f"{settings}paths:\n  all_others:\n")
    stop = threading.Event()
    with subprocess.Popen(["mediamtx"], cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        url = f"rtsp://127.0.0.1:{port}/door"
        publisher = threading.Thread(target=publish, args=(url, transport, faces, stop))
        try:
            assert any("[RTSP]" in line for line in server.stdout)
            publisher.start()
            assert any("is publishing" in line for line in server.stdout)
            yield
        finally:
            server.kill()
            stop.set()
    publisher.join()


def publish(url, transport, faces, stop):
    with suppress(av.FFmpegError), av.open(url, "w", "rtsp", {"rtsp_transport": transport}) as container:
        video = container.add_stream("libx264", 30, {"tune": "zerolatency", "g": "15"}, width=192, height=144)
        for number in count():
            picture = av.VideoFrame.from_ndarray(faces[number % len(faces)], format="rgb24")
            picture.pts = number
            container.mux(video.encode(picture))
            if stop.wait(1 / 30):
                return


def first_frame(url):
    with open_source(url) as source:
        return next(source.frames())


def test_rtsp_plays_and_resumes_after_its_server_is_killed(faces, tmp_path, caplog):
    port = free_port()
    with open_source(f"rtsp://ada:secret@127.0.0.1:{port}/door") as source:
        frames = source.frames()
        with rtsp_camera(port, tmp_path, faces):
            assert shows_a_face(next(frames), faces)
        assert eventually(lambda: source.status.state == State.RECONNECTING)
        with rtsp_camera(port, tmp_path, faces):
            assert eventually(lambda: source.status.state == State.RUNNING)
            assert shows_a_face(next(frames), faces)
    assert "secret" not in caplog.text


def test_a_camera_that_speaks_only_udp_plays(faces, tmp_path):
    port, even = free_port(), free_port() // 2 * 2
    addresses = f"rtpAddress: 127.0.0.1:{even}\nrtcpAddress: 127.0.0.1:{even + 1}\n"
    with rtsp_camera(port, tmp_path, faces, "udp", addresses):
        assert shows_a_face(first_frame(f"rtsp://127.0.0.1:{port}/door"), faces)


def test_rtsps_is_verified_and_plays_once_it_is_trusted(faces, tmp_path):
    issued, port = trustme.CA().issue_cert("camera.example"), free_port()
    issued.private_key_pem.write_to_path(tmp_path / "server.key")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "server.crt")
    url = f"rtsps://127.0.0.1:{port}/door"
    with rtsp_camera(
        free_port(), tmp_path, faces, more=f"rtspEncryption: optional\nrtspsAddress: 127.0.0.1:{port}\n"
    ):
        with pytest.raises(HeadturnError, match="not trusted"):
            first_frame(url)
        server = certificates.Server.of(url)
        certificates.trust(server, certificates.certificate_of(server))
        assert shows_a_face(first_frame(url), faces)
