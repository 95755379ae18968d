"""The two videos, played through the product. The peer keeps no tracks, so it sees their frames as photos."""

import hashlib
from contextlib import contextmanager

from headturn.evaluation.biwi import replay
from headturn.evaluation.outcomes import Shot
from headturn.evaluation.photo_sets import examine
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.settings import Settings
from headturn.sources.biwi_files import colour_files
from scripts.accuracy.lab import PEER
from scripts.accuracy.sweep import build_sweep

BIWI_SEQUENCE = "19"
BIWI_GALLERY_SIZE = 30


def biwi_outcomes(lab, name, *, tracking=True):
    if name != PEER:
        return biwi_run(lab, name, tracking=tracking).outcomes
    return examine(lab.contestant(PEER), *_biwi_shots(lab))


def biwi_run(lab, name, *, tracking=True):
    key = BIWI_SEQUENCE, name, tracking
    if key not in lab.replays:
        enrolled, _ = _biwi_shots(lab)
        first_frame = enrolled[0].path
        with _recogniser_of(lab, enrolled, Settings(name)) as recogniser:
            lab.replays[key] = replay(recogniser, first_frame.parent, [first_frame], tracking=tracking)
    return lab.replays[key]


def sweep_outcomes(lab, name, frames_a_photo, *, held_out=False, fast=False, tracking=True):
    sweep = build_sweep(lab.split("pointing04", held_out), frames_a_photo)
    key = "sweep", name, frames_a_photo, held_out, fast, tracking
    if key not in lab.replays:
        with _recogniser_of(lab, sweep.enrolled, Settings(name)) as recogniser:
            results = recogniser.watch(sweep.frames(), live=False, fast=fast, tracking=tracking)
            lab.replays[key] = sweep.outcomes(results)
    return lab.replays[key]


def _biwi_shots(lab):
    """Those to enrol, and those to play."""
    files = colour_files(lab.data / "biwi" / BIWI_SEQUENCE).values()
    first, *rest = (Shot(BIWI_SEQUENCE, path) for path in files)
    return [first, *lab.split("lfw", True).enrolled[: BIWI_GALLERY_SIZE - 1]], rest


@contextmanager
def _recogniser_of(lab, enrolled, settings):
    gallery = lab.scratch / hashlib.sha256(repr(enrolled).encode()).hexdigest()
    with Recogniser(gallery, settings) as recogniser:
        if not recogniser.people():
            for shot in enrolled:
                recogniser.enrol(shot.person, shot.path, "centre")
        yield recogniser
