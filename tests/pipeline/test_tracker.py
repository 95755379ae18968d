"""The tracker's rules, on made-up faces. Each frame of a story is a list of sightings."""

from typing import NamedTuple

import numpy as np
import pytest

from headturn.core.arrays import unit
from headturn.core.face import Face
from headturn.core.pose import generic_face
from headturn.pipeline.tracks.tracker import Observation, Tracker, TrackRules

LOOKS = dict(zip("AB?", np.eye(3), strict=True))
CUT = "cut"


class Seen(NamedTuple):
    who: str = "A"
    x: float = 0  # in face heights
    tracklet: int = 1
    confidence: float = 0.99
    quality: float = 0.9
    steady: bool = True

    def observation(self):
        face = Face((generic_face() + np.array([self.x, 0, 0])) * 100, self.quality, self.confidence)
        return Observation(face, unit(sum(LOOKS[who] for who in self.who)), self.tracklet, self.steady)


def play(story):
    """For each frame, the track numbers of its sightings; None where there is no box."""
    tracker, numbers = Tracker(TrackRules(same_look=0.55, pooled_spread_deg=60)), []
    for number, frame in enumerate(story):
        observations = [seen.observation() for seen in frame if seen != CUT]
        tracks = tracker.step(observations, number / 30, is_cut=CUT in frame)
        numbers.append([next((t.id for t in tracks if t.latest is seen), None) for seen in observations])
    return numbers, tracker


ADA, GONE = [Seen()], []
HAND = [Seen("A???", confidence=0.2, quality=0.05)]
FAINTLY_ADA = [Seen("A???", tracklet=2, quality=0.01, steady=False)]
STORIES = {
    "a sure face is shown at once": ([ADA], [1]),
    "a likely face waits": ([[Seen(confidence=0.6)]] * 2, [None]),
    "a likely face is confirmed": ([[Seen(confidence=0.6)]] * 3, [1]),
    "a flicker is never confirmed": ([[Seen(confidence=0.6)], GONE] * 5 + [[Seen(confidence=0.6)]], [None]),
    "a doubtful face starts nothing": ([HAND] * 20, [None]),
    "a doubtful face continues a track": ([ADA] * 5 + [HAND] * 20, [1]),
    "the wall behind it does not": ([ADA] * 5 + [[Seen("?", confidence=0.2, quality=0)]], [None]),
    "nor a doubtful face for long": ([ADA] * 5 + [HAND] * 60, [None]),
    "a hidden face comes back": ([ADA] * 5 + [GONE] * 20 + [[Seen(x=1, tracklet=2, steady=False)]], [1]),
    "an unreadable face may after a blink": ([ADA] * 5 + [GONE] * 2 + [FAINTLY_ADA], [1]),
    "but not after a second": ([ADA] * 5 + [GONE] * 30 + [FAINTLY_ADA], [2]),
    "a poor track is found again by a fair likeness": (
        [[Seen(quality=0.1)]] * 5 + [GONE] * 30 + [[Seen("A???", tracklet=2, steady=False)]],
        [1],
    ),
    "no face comes back after long": ([ADA] * 5 + [GONE] * 70 + [[Seen(tracklet=2, steady=False)]], [2]),
    "nor far away": ([ADA] * 5 + [GONE] + [[Seen(x=6, tracklet=2, steady=False)]], [2]),
    "someone else takes the place": ([ADA] * 5 + [GONE] + [[Seen("B", tracklet=2, steady=False)]], [2]),
    "the landmarks slip to someone else": ([ADA] * 5 + [[Seen("B")]], [2]),
    "they slide there slowly": ([ADA] * 20 + [[Seen("AAB")], [Seen("AB")], [Seen("ABB")], [Seen("B")]], [2]),
    "a cut ends a track": ([ADA] * 5 + [[CUT, Seen(tracklet=2, steady=False)]], [2]),
    "a light switched on does not": ([ADA] * 5 + [[CUT, Seen()]], [1]),
    "two who cross keep their numbers": (
        [[Seen("A", 0, 1), Seen("B", 1, 2)]] * 5
        + [[Seen("A", 0.6, 2, steady=False), Seen("B", 0.4, 1, steady=False)]],
        [1, 2],
    ),
    "twins keep theirs by position": (
        [[Seen("A", 0, 1), Seen("A", 1, 2)]] * 5 + [GONE] + [[Seen("A", 1, 3), Seen("A", 0, 4)]],
        [2, 1],
    ),
    "a walker is expected further on": (
        [[Seen(x=step / 5)] for step in range(15)]
        + [GONE] * 14
        + [[Seen(x=29 / 5, tracklet=2, steady=False)]],
        [1],
    ),
}


@pytest.mark.parametrize(("story", "last_numbers"), STORIES.values(), ids=STORIES)
def test_who_has_which_track_at_the_end(story, last_numbers):
    assert play(story)[0][-1] == last_numbers


@pytest.mark.parametrize(("frames_gone", "live"), [(10, {1}), (70, set())])
def test_a_hidden_track_lives_for_a_while(frames_gone, live):
    assert play([ADA] * 3 + [GONE] * frames_gone)[1].live() == live


@pytest.mark.parametrize(("who", "pooled"), [("A", 6), ("AAABBBBB", 1)])
def test_whoever_comes_back_gets_the_old_evidence_only_if_plainly_the_same(who, pooled):
    _, tracker = play([ADA] * 5 + [GONE] * 30)
    (track,) = tracker.step([Seen(who, tracklet=2, steady=False).observation()], 35 / 30)
    assert (track.id, len(track.pool)) == (1, pooled)


def test_good_views_count_for_more_in_the_pool():
    _, tracker = play([ADA] * 2)
    (track,) = tracker.step([Seen("A?", quality=0.1).observation()], 0.1)
    assert track.pool.probe @ LOOKS["A"] > 0.99
