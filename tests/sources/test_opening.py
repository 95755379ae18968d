import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from headturn.errors import HeadturnError
from headturn.sources.addresses import label_of, without_password
from headturn.sources.frame import Frame
from headturn.sources.opening import expand_source, open_source
from headturn.sources.source import State, paced
from tests.recordings import write_images, write_video
from tests.sources.checks import read_all


def test_a_folder_plays_in_natural_order_past_a_broken_image(faces, folder, caplog):
    write_images(folder, faces[:12])
    (folder / "3.png").write_bytes(b"")
    frames = read_all(folder)
    assert [frame.number for frame in frames] == [0, 1, *range(3, 12)]
    assert all(np.array_equal(frame.rgb, faces[frame.number]) for frame in frames)
    assert len(caplog.records) == 1


def test_one_photo_is_one_frame(faces, folder):
    (frame,) = read_all(write_images(folder, faces[:1]) / "1.png")
    assert np.array_equal(frame.rgb, faces[0])


def test_a_file_name_with_a_colon_is_no_url(faces, folder, monkeypatch):
    write_video(folder / "at12:30.mp4", faces[:2])
    monkeypatch.chdir(folder)
    assert len(read_all("at12:30.mp4")) == 2


@pytest.mark.parametrize("write", [write_images, write_video])
def test_closing_ends_a_recording(faces, folder, write):
    source = open_source(str(write(folder / "a.mp4", faces)))
    frames = source.frames()
    next(frames)
    source.close()
    assert (list(frames), source.status.state) == ([], State.CLOSED)


@pytest.mark.parametrize("text", ["", "gone.mp4", "x" * 5000, "-1"])
def test_what_is_no_source_is_refused_with_the_choices(text):
    assert expand_source(text) == [text]
    with pytest.raises(HeadturnError, match="give a camera's number"):
        open_source(text)


def test_a_folder_without_images_is_refused(folder):
    with pytest.raises(HeadturnError, match="holds no images"):
        open_source(str(folder))


def test_importing_the_opener_loads_no_decoder():
    script = "import sys, headturn.sources.opening; print({'av', 'cv2', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_paced_frames_are_never_early(faces):
    start_s = time.perf_counter()
    frames = list(paced(Frame(n, 100 + n / 20, faces[n]) for n in range(4)))
    assert [frame.arrived_s - start_s > frame.number / 20 - 0.001 for frame in frames] == [True] * 4


def test_pacing_stops_in_the_middle_of_a_wait(faces):
    stop = threading.Event()
    timer = threading.Timer(0.1, stop.set)
    frames = paced([Frame(0, 0, faces[0]), Frame(1, 60, faces[1])], stop)
    next(frames)
    timer.start()
    assert list(frames) == []
    timer.join()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("rtsp://ada:secret@cam.test:554/live", "rtsp://cam.test:554/live"),
        ("RTSP://ada:s@e/c?r#et@cam.test/live", "RTSP://cam.test/live"),
        ("https://secret@cam.test/", "https://cam.test/"),
        ("http://cam.test/v?user=ada&pwd=secret&channel=2", "http://cam.test/v?channel=2"),
        ("http://cam.test/v?pwd=sec@ret", "http://***"),
        ("rtsp://cam.test/user=ada_password=secret_channel=1.sdp", "rtsp://cam.test/user=ada_***"),
        ("rtsps://cam.test:7441/k3JH2sd9Qw8eRt5y?enableSrtp", "rtsps://cam.test:7441/***"),
        ("http://[::1]:8080/?action=stream", "http://[::1]:8080/?action=stream"),
        ("rtsp://cam.test/h264Preview_01_main", "rtsp://cam.test/h264Preview_01_main"),
        ("rtsp://cam.test/3f2b8c1e-9d4a-4b7e-8c21-0a5d6e7f8a9b", "rtsp://cam.test/***"),
        ("http://cam.test/v?id=2&p=1234", "http://cam.test/v?id=2"),
        ("me@home/a?.mp4", "me@home/a?.mp4"),
    ],
)
def test_secrets_are_taken_out_of_addresses(text, shown):
    assert without_password(text) == shown


@pytest.mark.parametrize(
    "text", ["rtsp:/ada:secret@cam.test", "rtsp//ada:s@/secret@cam.test", "ada:secret@cam.test"]
)
def test_a_mistyped_address_is_refused_without_its_password(text):
    with pytest.raises(HeadturnError, match=r":\*\*\*@cam.test") as refusal:
        open_source(text)
    assert "secret" not in str(refusal.value)


def test_labels_tell_addresses_apart_and_give_no_secret_away(monkeypatch, tmp_path):
    endings = [
        "",
        "?door=secret1",
        "?door=secret2",
        "?token=secret1",
        "/secret1234567890Ab",
        "/secret1234567890Ac",
    ]
    addresses = [
        f"http://ada:secret@cam.test/v{ending}" for ending in [*endings, "?p=secret@1", "?p=secret@2"]
    ]
    labels = [open_source(address).label for address in addresses]
    assert len(set(labels)) == len(addresses)
    assert "secret" not in str(labels)
    assert labels[0] == label_of("http://cam.test/v?user=ada&pwd=secret") == "http://cam.test/v"
    assert labels[1] == label_of("http://ben:other@cam.test/v?door=secret1")
    monkeypatch.setenv("HEADTURN_CERTIFICATES", str(tmp_path))  # someone else cannot test a guess
    assert label_of(addresses[1]) != labels[1]


@pytest.mark.parametrize("text", ["rtsp://", "rtsp://ada:secret@/a", "http://cam:port/a", "http://cam:99999"])
def test_an_address_without_a_host_or_with_a_bad_port_is_refused_at_once(text):
    with pytest.raises(HeadturnError, match="no host, or a bad port"):
        open_source(text)


def test_a_folder_of_videos_stands_for_each_in_turn(faces, folder):
    videos = [str(write_video(folder / name, faces[:2])) for name in ("2.mp4", "10.mkv")]
    assert expand_source(str(folder)) == videos
    with pytest.raises(HeadturnError, match="holds videos; choose one"):
        open_source(str(folder))
