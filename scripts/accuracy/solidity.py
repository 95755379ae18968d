"""Heads and pictures of heads, told apart by their turn, on people whom the limits were not chosen on."""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np

from headturn.core.parallax import turn_between
from headturn.core.rotation import Pose
from headturn.pipeline.recogniser import Recogniser
from headturn.sources.frame import Frame
from headturn.sources.photo import load_photo
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table
from tests.prints import held_up, through_a_webcam

WEBCAM_TUNED_ON, POINTING_PEOPLE = ("0001", "0005", "0011"), range(7, 11)
TURN_DEG, LARGE_PX, SOON_S = 20, 80, 2.0
FPS, TILTING_S = 15, 1.0
CLIPS = {
    "Biwi 19": "biwi/19",
    "David": "clips/david.mp4",
    "The doorway": "doorway/doorway.mp4",
    "Television": "clips/sitcom.mp4",
}
# The paper's pose and bend, by the share of the movement that is done.
TILTS = {
    "Photos tilted by 30°": [
        lambda done: (Pose(30 * done, 0), 0),
        lambda done: (Pose(0, -30 * done), 0),
        lambda done: (Pose(-21 * done, 21 * done), 0),
    ],
    "Photos bent, and tilted by 30°": [
        lambda done: (Pose(30 * done, 0), 1.5),
        lambda done: (Pose(-30 * done, 0), -2 * done),
    ],
    "Photos tilted from -15° to 15°": [lambda done: (Pose(30 * done - 15, 0), 0)],
}
SWEEP_DEG = [0, 15, 30, 45, 60, 45, 30, 15, 0, -15, -30, -45, -60]
FRAMES_A_PHOTO = 3


class Sight(NamedTuple):
    time_s: float
    flat: bool | None
    pose: Pose
    size_px: float


def tracks_in(results):
    tracks = defaultdict(list)
    for result in results:
        for seen in result.faces:
            tracks[seen.track].append(
                Sight(result.frame.time_s, seen.flat, seen.face.pose, seen.face.size_px)
            )
    return list(tracks.values())


def turned_at(track):
    """When a large face has first turned far enough from where it began."""
    large = [sight for sight in track if sight.size_px >= LARGE_PX]
    return next((s.time_s for s in large if turn_between(large[0].pose, s.pose) >= TURN_DEG), None)


def reads(track, flat, by_s=np.inf):
    return any(sight.flat is flat and sight.time_s <= by_s for sight in track)


def head_row(title, runs):
    tracks = [track for run in runs for track in run]
    turns = [(track, at_s) for track in tracks if (at_s := turned_at(track)) is not None]
    soon = sum(reads(track, False, at_s + SOON_S) for track, at_s in turns)
    return [
        title,
        len(tracks),
        *(sum(reads(t, flat) for t in tracks) for flat in (True, False)),
        f"{soon} of {len(turns)}",
    ]


def picture_row(title, runs, by_s=np.inf):
    whole = [[sight for track in run for sight in track] for run in runs]
    return [
        title,
        len(whole),
        sum(reads(run, False) for run in whole),
        sum(reads(r, True, by_s) for r in whole),
    ]


def pointing_photo(data, person, series, pan):
    return load_photo(next((data / "pointing04").rglob(f"person{person:02}{series}??+0{pan:+d}.jpg")))


def tilted(photo, tilt):
    random = np.random.default_rng(0)
    for number in range(round(SOON_S * FPS)):
        yield through_a_webcam(held_up(photo, *tilt(min(number / FPS / TILTING_S, 1))), random)


def rewrite(lab):
    with Recogniser(lab.scratch / "nobody") as recogniser:

        def played(path):
            return tracks_in(recogniser.replay(path))

        def shown(pictures):
            frames = (Frame(number, number / FPS, rgb) for number, rgb in enumerate(pictures))
            return tracks_in(recogniser.watch(frames, live=False))

        def webcam(kind):
            clips = sorted((lab.data / "webcam" / kind).glob("*.mp4"))
            return [played(clip) for clip in clips if not clip.name.startswith(WEBCAM_TUNED_ON)]

        sittings = list(product(POINTING_PEOPLE, (1, 2)))
        photos = [pointing_photo(lab.data, *sitting, 0) for sitting in sittings]
        pictures = [picture_row("Real prints, moved and bent (NUAA)", webcam("print"))] + [
            picture_row(title, [shown(tilted(*each)) for each in product(photos, tilts)], SOON_S)
            for title, tilts in TILTS.items()
        ]
        _rewrite("pictures", ["Pictures", "Runs", "Ever solid", "Flat within 2 s"], pictures)
        sweeps = [
            shown(pointing_photo(lab.data, *sitting, pan) for pan in np.repeat(SWEEP_DEG, FRAMES_A_PHOTO))
            for sitting in sittings
        ]
        heads = [head_row("At a webcam (NUAA)", webcam("live")), head_row("Pointing'04's sweeps", sweeps)]
        heads += [head_row(title, [played(lab.data / clip)]) for title, clip in CLIPS.items()]
        _rewrite(
            "heads", ["Heads", "Tracks", "Ever flat", "Ever solid", "Solid within 2 s of turning 20°"], heads
        )


def _rewrite(name, header, rows):
    rewrite_table(ACCURACY_PAGE, name, markdown_table(header, [list(map(str, row)) for row in rows]))
