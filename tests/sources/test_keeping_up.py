"""Live sources that freeze, or that come faster than they can be decoded."""

import threading
import time
from fractions import Fraction

import av
import numpy as np
import pytest

from headturn.sources import live
from headturn.sources.backlog import Arrival, kept_up
from headturn.sources.frame import Frame
from headturn.sources.freezing import FreezeDetector

FPS = 10


def through_an_encoder(frames, key_every):
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.height, encoder.width, encoder.pix_fmt = *frames[0].shape[:2], "yuv420p"
    encoder.time_base = Fraction(1, FPS)
    encoder.options = {"g": str(key_every), "preset": "ultrafast", "tune": "zerolatency"}
    for number, rgb in enumerate(frames):
        picture = av.VideoFrame.from_ndarray(rgb, format="rgb24")
        picture.pts = number
        for packet in encoder.encode(picture):
            yield from decoder.decode(packet)


def frozen_times_s(frames, key_every):
    detector = FreezeDetector()
    return [
        number / FPS
        for number, picture in enumerate(through_an_encoder(frames, key_every))
        if detector.is_frozen(picture.to_ndarray(format="rgb24"), number / FPS, is_key=picture.key_frame)
    ]


def test_a_sensor_that_freezes_behind_its_encoder_is_noticed_within_15_s(faces):
    assert 2 < frozen_times_s(faces + [faces[-1]] * 150, key_every=10)[0] < 17


def test_a_still_scene_a_dark_room_and_a_loop_are_not_frozen(faces):
    noise = np.random.default_rng(0).integers(0, 2, (2, *faces[0].shape), np.uint8)
    still = [faces[0] + noise[number // 100] for number in range(200)]  # the noise shows only in key frames
    assert frozen_times_s(still, key_every=100) == []
    assert frozen_times_s([faces[0] * 0] * 100, key_every=10) == []
    assert frozen_times_s(faces * 8, key_every=len(faces)) == []


def test_a_picture_that_is_renewed_twice_a_minute_is_not_frozen_once_that_is_known(faces):
    detector = FreezeDetector()
    frozen = [detector.is_frozen(faces[min(second // 30, 3)], second, is_key=True) for second in range(160)]
    assert (any(frozen[30:150]), frozen[-1]) == (False, True)


@pytest.mark.parametrize(("waited_s", "taken"), [(-60, [0, 1, 2, 3, 4, 5, 6, 7]), (60, [0, 6, 7])])
def test_a_decoder_that_is_behind_goes_on_from_the_newest_key_frame(waited_s, taken):
    first_taken, all_read, dropped = threading.Event(), threading.Event(), []

    def arrivals():
        for number in range(8):
            packet = av.Packet(b"x")
            packet.pts, packet.is_keyframe = number, number % 3 == 0
            yield Arrival(packet, time.perf_counter() - waited_s)
            first_taken.wait()
        all_read.set()

    backlog = kept_up(arrivals(), dropped.append)
    first = next(backlog)
    first_taken.set()
    all_read.wait()
    assert [arrival.packet.pts for arrival in (first, *backlog)] == taken
    assert sum(dropped) == 8 - len(taken)


def test_late_pictures_are_never_converted_and_the_user_is_told_once(faces, monkeypatch, caplog):
    monkeypatch.setattr(live, "LATE_FOR_S", 0.01)

    class Overloaded(live.LiveSource):
        def _capture(self):
            yield Frame(0, 0, faces[0])
            for rgb in faces[1:5]:
                time.sleep(0.01)
                yield live.Shot(pytest.fail, rgb, time.perf_counter() - 2, is_key=False)

    with Overloaded("Door", keep_trying=False) as source:
        assert (len(list(source.frames())), source.dropped) == (1, 4)
    assert [record.message for record in caplog.records] == [source.warning]
    assert "cannot keep up with Door" in source.warning
