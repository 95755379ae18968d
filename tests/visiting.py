"""A camera with a clock of its own, whose frames go through the real pipeline; and stored visits."""

import time
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from headturn import Frame
from headturn.gallery import NewPhoto
from headturn.gallery.history import ledger
from headturn.gallery.history.records import Visit
from headturn.pipeline.visits import log
from headturn.sources.source import Source
from tests.recordings import scene

PLACE_WH = 240, 240  # of each face in a frame


def enrol(gallery, *names, at=None):
    """People with no real photo. at: when, as a Unix time; by default now."""
    with patch("time.time", return_value=at or time.time()):
        return [gallery.add(name, [NewPhoto(f"a photo of {name}".encode())]) for name in names]


def keep_visit(gallery, person, start, seconds=10.0, source="door", camera=None):
    gallery.history.save([Visit(source, True, start, start + seconds, person.id, person.name, camera=camera)])


class Door(Source):
    """Time passes for its log only as frames are shown. Tests end it with `departures` or `close`."""

    def __init__(self, recogniser, monkeypatch, *, live=True, fps=10, ask_turn=False, keep=True, **options):
        super().__init__("door")
        self.live, self.fps, self.events, self._ask_turn = live, fps, [], ask_turn
        self.number, self.steady_s, self.zero = 0, 0.0, time.time()
        clock = SimpleNamespace(
            time=lambda: self.zero + self.steady_s, perf_counter=self._steady, monotonic=self._steady
        )
        for module in (log, ledger):
            monkeypatch.setattr(module, "time", clock)
        self.log = log.VisitLog(recogniser.gallery, keep=keep)
        self.log.begin(self, announce=self.events.append, **options)
        self._results = recogniser.watch(self.frames(), live=True)

    def frames(self, start=0):
        while True:
            yield self._frame

    def show(self, seconds, *photos, **evidence):
        """These photos sway side by side, in one of two places each. None leaves a place empty."""
        for _ in range(round(seconds * self.fps)):
            centre = PLACE_WH[0] / 2 + 8 * (2 - abs(self.number % 4 - 2)) - 8, PLACE_WH[1] / 2
            wall = np.full((*PLACE_WH[::-1], 3), (70, 80, 90), np.uint8)
            places = [
                scene(each, PLACE_WH, centre, 1.5) if each else wall for each in (*photos, None, None)[:2]
            ]
            self.play([np.hstack(places)], **evidence)
        return self

    def play(self, pictures, **evidence):
        """evidence: fields for every face's result, such as what a depth camera would have added."""
        for rgb in pictures:
            self._frame = Frame(self.number, self.steady_s, rgb)
            result = next(self._results)
            faces = [replace(face, **evidence) for face in result.faces]
            frame = replace(result.frame, arrived_s=self.steady_s)
            self.log.add(replace(result, frame=frame, faces=faces), self, ask_turn=self._ask_turn)
            self.number, self.steady_s = self.number + 1, self.steady_s + 1 / self.fps
        return self

    def wait(self, seconds):
        """With nobody in view."""
        self.show(1 / self.fps)
        self.steady_s += seconds - 2 / self.fps
        return self.show(1 / self.fps)

    def story(self):
        return [f"{event.visit.who} {event.kind}" for event in self.events]

    def departures(self):
        """Ends the run."""
        with closing(self):
            self.log.close()
        return [event.visit for event in self.events if event.kind == "left" and not event.became]

    def close(self):
        self._results.close()

    def _steady(self):
        return self.steady_s
