import base64
import functools
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import islice

import pytest

from headturn.errors import HeadturnError
from headturn.sources import freezing, live, stream
from headturn.sources.opening import open_source
from headturn.sources.source import State
from tests.recordings import MjpegCamera, SnapshotCamera, jpeg, write_video
from tests.sources.checks import eventually, read_all, shows_a_face, which


@pytest.fixture
def camera(faces):
    return MjpegCamera([jpeg(rgb) for rgb in faces], login="ada:secret")


def capture_threads():
    return [thread for thread in threading.enumerate() if thread.name == "headturn-capture"]


def test_mjpeg_plays_with_a_login(camera, faces):
    with camera, open_source(camera.url) as source:
        frames = list(islice(source.frames(), 3))
        assert (source.live, source.is_webcam, source.frame_count) == (True, False, None)
        assert source.status.state == State.RUNNING
    assert [which(frame.rgb, faces) for frame in frames] == [frame.number % 20 for frame in frames]
    assert source.label == f"http://127.0.0.1:{camera.port}/video"


def test_a_server_that_dies_and_returns_is_resumed(camera, faces, caplog):
    with camera:
        source = open_source(camera.url)
        frames = source.frames()
        next(frames)
    with source:
        assert eventually(lambda: source.status.state == State.RECONNECTING)
        with camera:
            assert eventually(lambda: source.status.state == State.RUNNING)
            assert shows_a_face(next(frames), faces)
            source.close()
    assert len(caplog.records) == 1
    assert "secret" not in caplog.text


def test_a_stall_is_noticed_and_outlasted(camera, monkeypatch):
    monkeypatch.setattr(stream, "STALL_TIMEOUT_S", 0.5)
    with camera, open_source(camera.url) as source:
        next(source.frames())
        camera.stalled.set()
        assert eventually(lambda: source.status.state == State.RECONNECTING)
        camera.stalled.clear()
        assert eventually(lambda: source.status.state == State.RUNNING)


def test_closing_ends_frames_while_the_server_is_still_silent(camera):
    camera.stalled.set()
    with ThreadPoolExecutor() as pool, camera:
        source = open_source(camera.url)
        reading = pool.submit(list, source.frames())
        assert eventually(capture_threads)
        closing = pool.submit(source.close)
        assert reading.result(stream.OPEN_TIMEOUT_S / 2) == []
    closing.result()
    assert capture_threads() == []


def test_a_damaged_picture_is_skipped_with_one_warning(faces, caplog):
    jpegs = [jpeg(rgb) for rgb in faces] * 20
    jpegs[10] = bytes(500)
    with MjpegCamera(jpegs) as camera, open_source(camera.url) as source:
        assert any(frame.number > 12 for frame in source.frames())
    assert (source.skipped, len(caplog.records)) == (1, 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("secret", "secret2", "refused the login"),
        ("/video", "/other", "not found"),
        ("http", "ftp", "use an RTSP"),
    ],
)
def test_a_first_failure_says_why_and_keeps_the_password(camera, old, new, message, capfd):
    with camera, pytest.raises(HeadturnError, match=message) as caught:
        read_all(camera.url.replace(old, new))
    assert "secret" not in "".join(traceback.format_exception(caught.value)) + capfd.readouterr().err


def test_a_server_that_is_not_up_yet_is_an_error_or_is_waited_for(camera, faces):
    with camera:
        url = camera.url
    with open_source(url) as source, pytest.raises(HeadturnError, match="gives no video"):
        next(source.frames())
    with ThreadPoolExecutor() as pool, open_source(url, keep_trying=True) as source:
        first = pool.submit(next, source.frames())
        assert eventually(lambda: source.status.state == State.RECONNECTING)
        with camera:
            assert shows_a_face(first.result(15), faces)


def test_a_recording_on_a_web_server_plays_once(faces, folder):
    write_video(folder / "a.mp4", faces[:8], options={"movflags": "faststart"})
    with HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        serving = threading.Thread(target=server.handle_request)
        serving.start()
        with open_source(f"http://127.0.0.1:{server.server_port}/a.mp4") as source:
            frames = list(source.frames())
        serving.join()
    assert (len(frames) + source.dropped, which(frames[-1].rgb, faces)) == (8, 7)


def test_a_mistyped_password_is_sent_once_even_by_a_source_that_keeps_trying(camera, monkeypatch):
    monkeypatch.setattr(live, "RETRY_S", 0.01)
    with (
        ThreadPoolExecutor() as pool,
        camera,
        open_source(camera.url.replace("secret", "typo"), keep_trying=True) as source,
    ):
        assert "refused the login" in str(pool.submit(list, source.frames()).exception(10))
        assert source.status.state == State.DENIED
    assert len(camera.logins) == 1


def test_a_password_that_changes_later_is_not_tried_again_and_again(camera):
    with ThreadPoolExecutor() as pool, camera, open_source(camera.url) as source:
        frames = source.frames()
        next(frames)
        camera.login = "ada:another"
        camera.stalled.set()
        assert "refused the login" in str(pool.submit(list, frames).exception(15))
    assert len(camera.logins) == 2


@pytest.mark.parametrize("good", [0, 3])
def test_a_stream_of_garbage_is_counted_and_reported_once(faces, caplog, monkeypatch, good):
    monkeypatch.setattr(stream, "PICTURE_TIMEOUT_S", 1)
    jpegs = [jpeg(rgb) for rgb in faces[:good]] + [bytes(500)] * 500
    with ThreadPoolExecutor() as pool, MjpegCamera(jpegs) as camera, open_source(camera.url) as source:
        reading = pool.submit(list, source.frames())
        assert eventually(lambda: "no picture" in source.status.message)
        assert good or isinstance(reading.exception(10), HeadturnError)
    assert source.skipped > 1
    assert caplog.text.count("damaged data") == 1


@pytest.mark.parametrize("ending", [".jpg", ".cgi", ".jpg?id=2"])
def test_a_snapshot_address_is_polled_as_a_camera(faces, ending):
    camera = SnapshotCamera([jpeg(rgb) for rgb in faces], login="ada:secret")
    with camera:
        source = open_source(camera.url + ending)
        frames = list(islice(source.frames(), 3))
    with source:
        assert eventually(lambda: source.status.is_offline)
    assert len({which(frame.rgb, faces) for frame in frames}) == 3


def test_a_camera_that_sends_few_frames_is_given_time(camera, monkeypatch, caplog):
    monkeypatch.setattr(stream, "STALL_TIMEOUT_S", 0.1)
    camera.fps = 1.5
    with camera, open_source(camera.url, keep_trying=True) as source:
        list(islice(source.frames(), 3))
    assert len(camera.logins) <= 2
    assert not caplog.records


def test_a_camera_that_repeats_one_picture_gives_no_frames_until_it_changes(faces, monkeypatch, caplog):
    monkeypatch.setattr(freezing, "FROZEN_S", 0.3)
    with SnapshotCamera([jpeg(faces[0])]) as camera, open_source(camera.url) as source:
        frames = source.frames()
        next(frames)
        assert eventually(lambda: source.status.state == State.FROZEN)
        dropped, requests = source.dropped, camera.requests
        assert eventually(lambda: camera.requests > requests + 2)
        assert (source.dropped, source.status.is_offline) == (dropped, True)
        camera.jpegs = [jpeg(rgb) for rgb in faces[1:]]
        assert any(which(frame.rgb, faces) for frame in frames)
        assert source.status.state == State.RUNNING
    assert caplog.text.count("is frozen") == 1


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a[b", "a[b"),
        ("50%ab", "50%ab"),
        ("9%", "9%"),
        ("a%40b", "a@b"),
        ("a@b", "a@b"),
        ("a/b#+ ", "a/b#+ "),
    ],
)
def test_a_password_reaches_the_camera_as_it_was_meant(camera, typed, meant):
    camera.login = f"ada:{meant}"
    with camera, open_source(f"http://ada:{typed}@127.0.0.1:{camera.port}/video") as source:
        next(source.frames())
    assert camera.logins == ["Basic " + base64.b64encode(camera.login.encode()).decode()]


def test_no_request_goes_to_a_proxy(camera, monkeypatch):
    with camera, MjpegCamera(camera.jpegs, login="proxy:other") as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "other.test")
        with open_source(camera.url) as source:
            next(source.frames())
    assert (len(camera.logins), proxy.logins) == (1, [])
