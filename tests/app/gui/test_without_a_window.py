"""The check for a display, and videos drawn without one."""

import ctypes
import sys
from dataclasses import replace

import numpy as np
import pytest

from headturn import Frame, Recogniser
from headturn.app.annotated_video import AnnotatedVideo
from headturn.app.display import display_problem
from headturn.app.gui.overlay import annotated
from headturn.sources.opening import open_source

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display")


def test_the_offscreen_platform_needs_no_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert display_problem() is None


@on_linux
@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({}, "no display"),
        ({"DISPLAY": "not a display"}, "does not answer|apt install"),
        ({"WAYLAND_DISPLAY": "absent"}, "does not answer|apt install"),
        ({"QT_QPA_PLATFORM": "glass"}, "no platform called 'glass'"),
    ],
)
def test_a_missing_display_is_explained(monkeypatch, tmp_path, variables, words):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    for name, value in (variables | {"XDG_RUNTIME_DIR": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    assert any(part in display_problem() for part in words.split("|"))


@on_linux
def test_a_missing_library_is_named_with_its_install_command(monkeypatch):
    def load(path):
        raise OSError("libxcb-icccm.so.4: cannot open shared object file: No such file or directory")

    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setenv("DISPLAY", "not a display")
    problem = display_problem("xcb")
    assert "libxcb-icccm.so.4" in problem
    assert "sudo apt install" in problem


@pytest.fixture
def result(enrolled, pair):
    with Recogniser() as recogniser:
        return list(recogniser.watch([Frame(n, n / 30, pair) for n in range(4)], live=True))[-1]


def test_a_video_has_the_names_drawn_in_and_goes_on_through_a_new_source(qapp, result, tmp_path):
    smaller = replace(result, frame=Frame(0, 0.0, result.frame.rgb[:201, :301].copy()), faces=[])
    with AnnotatedVideo(tmp_path / "named.mp4") as film:
        for each in (result, smaller, result):
            film.write(each)
    with open_source(str(tmp_path / "named.mp4")) as source:
        frames = [frame.rgb.astype(int) for frame in source.frames()]
    teal_pixels = [np.sum(rgb[:, :, 1] - rgb[:, :, 0] > 100) for rgb in frames]
    assert [count > 1000 for count in teal_pixels] == [True, False, True]


def test_drawing_shows_the_name_and_leaves_the_frame_alone(qapp, result):
    before, face = result.frame.rgb.copy(), result.faces[0]
    one, other = (
        annotated(replace(result, faces=[replace(face, decision=replace(face.decision, candidate=named))]))
        for named in (face.decision.named._replace(name=name) for name in ("Zoë", "Zoe"))
    )
    assert not np.array_equal(one, other)
    assert np.array_equal(result.frame.rgb, before)
