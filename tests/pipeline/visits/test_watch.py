from pathlib import Path

import pytest

from headturn import Watch
from tests.recordings import swaying, write_video


@pytest.mark.parametrize("form", [str, Path])
def test_one_source_needs_no_list(recogniser, orl, tmp_path, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "door.mkv", swaying(orl[10][0]))
    events = [(event.kind, event.visit.source) for event in Watch(recogniser, form("door.mkv"))]
    assert events == [("arrived", "door.mkv"), ("left", "door.mkv")]
