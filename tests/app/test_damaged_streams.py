import _thread
import threading

import pytest

from headturn.sources import stream
from tests.recordings import MjpegCamera, jpeg, scene
from tests.sources.checks import eventually

GARBAGE = [bytes(500)] * 2000


def test_a_stream_of_nothing_but_garbage_is_counted_and_fails(headturn, monkeypatch):
    monkeypatch.setattr(stream, "PICTURE_TIMEOUT_S", 0.5)
    with MjpegCamera(GARBAGE) as camera:
        code, (last,), messages = headturn("replay", camera.url, "--json")
    assert (code, last["summary"]["frames"], messages.count("damaged data")) == (1, 0, 1)
    assert last["summary"]["skipped"] > 1


@pytest.mark.parametrize("command", ["replay", "watch"])
def test_a_stream_that_turns_to_garbage_fails_even_when_it_is_stopped_by_hand(
    headturn, orl, monkeypatch, caplog, command
):
    monkeypatch.setattr(stream, "PICTURE_TIMEOUT_S", 0.5)
    ended = threading.Event()

    def press_ctrl_c():
        eventually(lambda: ended.is_set() or "no picture" in caplog.text, 60)
        if not ended.is_set():
            _thread.interrupt_main()

    threading.Thread(target=press_ctrl_c).start()
    with MjpegCamera([jpeg(scene(orl[5][0], (240, 240)))] * 10 + GARBAGE) as camera:
        code, lines, messages = headturn(command, camera.url, "--json")
        ended.set()
    assert (code, messages.count("damaged data")) == (1, 1)
    assert command == "watch" or lines[-1]["summary"]["skipped"] > 1
