"""Made-up results of recognition, for testing visits without a network."""

import time
from unittest.mock import patch

import numpy as np

from headturn import FaceResult, Frame, FrameResult
from headturn.core.decision import Decision, Reason
from headturn.core.dictionary import Candidate, Match
from headturn.core.face import Face
from headturn.core.pose import generic_face
from headturn.core.rotation import Pose
from headturn.gallery import NewPhoto
from headturn.gallery.history.records import Visit
from headturn.gallery.history.store import Saving
from headturn.pipeline.visits.log import VisitLog
from headturn.sources.source import Source

FPS = 20
_RGB = np.full((200, 320, 3), 90, np.uint8)


def enrol(gallery, *names, at=None):
    """at: when, as a Unix time; by default now."""
    with patch("time.time", return_value=at or time.time()):
        return [gallery.add(name, [NewPhoto(f"a photo of {name}".encode())]) for name in names]


def keep_visit(gallery, person, start, seconds=10.0, source="door"):
    visit = Visit(source, True, start, start + seconds, person.id, person.name)
    gallery.history.save([Saving(visit, gallery.identities().of(person))])


def probe_of(look):
    probe = np.random.default_rng(look).normal(size=128).astype(np.float32)
    return probe / np.linalg.norm(probe)


def seen(track, look=0, person=None, *, x=100.0, quality=1.0, depth=None, flat=None):
    """look: a number that stands for whose face it is."""
    named = person and Candidate(person.id, person.name, 1, 0.0, 0.9)
    return FaceResult(
        decision=Decision(Reason.CLEAR if named else Reason.NOT_ALIKE, named),
        pose=Pose(0, 0, 0),
        face=Face(generic_face() * 80 + (x, 100, 0), quality=quality),
        match=Match([], 0.0, 0),
        probe=probe_of(look),
        track=track,
        depth=depth,
        moved_flat=flat,
    )


class Scripted(Source):
    """A source whose results are dictated. If it is live, its first frame came `ago_s` seconds ago."""

    def __init__(self, gallery, *, live=False, ago_s=3600.0, log=None, absence_s=None, ask_turn=False):
        super().__init__("door")
        self.live, self.events, self.number, self._ask_turn = live, [], 0, ask_turn
        self.log = log or VisitLog(gallery, self.events.append)
        self.zero = time.time() - ago_s
        self._zero_s = time.perf_counter() - ago_s
        self.log.begin(self, "learned", absence_s)

    def frames(self, start=0):
        yield from ()

    def results(self, seconds, *faces, still=False):
        """faces: the arguments of `seen`, as dictionaries."""
        for _ in range(round(seconds * FPS)):
            time_s, sway = self.number / FPS, 0 if still else 2 * (self.number % 20)
            frame = Frame(self.number, time_s, _RGB, arrived_s=self._zero_s + time_s)
            found = [seen(x=60 + 90 * place + sway, **face) for place, face in enumerate(faces)]
            self.number += 1
            yield FrameResult(frame, found, 0.0, {}, frozenset(face.track for face in found))

    def show(self, seconds, *faces, still=False):
        for result in self.results(seconds, *faces, still=still):
            self.log.add(result, self, ask_turn=self._ask_turn)
        return self

    def story(self):
        return [f"{event.visit.who} {event.kind}" for event in self.events]

    def departures(self):
        """Ends the run."""
        self.log.close()
        return [event.visit for event in self.events if event.kind == "left" and not event.became]
