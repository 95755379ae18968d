"""Real footage: the doorway's labelled crowd, and boxes on things in clips without labels."""

import csv
from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

from headturn.core.face import Box
from headturn.evaluation.wording import percent
from headturn.parallel import ordered_map
from headturn.pipeline.recogniser import Recogniser
from headturn.sources.opening import open_source
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table
from scripts.peer import Peer

SAME_FACE_IOU = 0.3
NEAR_FRAMES = 8
CLIPS = {
    "The doorway": "doorway/doorway.mp4",
    "Television": "clips/sitcom.mp4",
    "A street": "clips/street.mp4",
}


class Boxed(NamedTuple):
    box: Box
    name: str | None
    track: int | None = None


def iou(first, second):
    shared = first.overlap(second) * min(first.area, second.area)
    return shared / (first.area + second.area - shared)


def played(recogniser, source, **options):
    return [[Boxed(f.box, f.name, f.track) for f in r.faces] for r in recogniser.replay(source, **options)]


@cache
def peer_faces(video, *, embedded):
    """For each frame, the peer's (box, embedding) pairs."""
    peer = Peer()
    with open_source(str(video)) as source:
        return list(ordered_map(lambda frame: peer.faces(frame.rgb, embedded=embedded), source.frames()))


def doorway_halves(data):
    photos = photo_files(data / "doorway/people")
    return photos[: len(photos) // 2], photos[len(photos) // 2 :]


def doorway_runs(lab, **options):
    """(the enrolled names, each frame's faces) for each half of the people."""
    for number, half in enumerate(doorway_halves(lab.data)):
        with Recogniser(lab.scratch / f"doorway {number}") as recogniser:
            for photo in half:
                recogniser.enrol(photo.stem, photo, "centre")
            yield (
                {photo.stem for photo in half},
                played(recogniser, lab.data / CLIPS["The doorway"], **options),
            )


def peer_doorway_runs(lab):
    for half in doorway_halves(lab.data):
        peer = Peer()
        for photo in half:
            peer.enrol(photo.stem, load_photo(photo))
        frames = peer_faces(lab.data / CLIPS["The doorway"], embedded=True)
        yield (
            set(peer.names),
            [[Boxed(box, peer.name_of(vector)) for box, vector in faces] for faces in frames],
        )


def doorway_counts(data, runs):
    with (data / "doorway/faces.csv").open() as file:
        labels = [(int(row[0]), row[1], Box(*map(float, row[2:]))) for row in list(csv.reader(file))[1:]]
    counts = Counter()
    for enrolled, frames in runs:
        people_of = defaultdict(set)
        for number, person, box in labels:
            face = max(frames[number], key=lambda face: iou(face.box, box), default=None)
            face = face if face and iou(face.box, box) >= SAME_FACE_IOU else None
            counts.update(labelled=1, found=bool(face), enrolled=person in enrolled)
            if face:
                counts.update(named=face.name == person, wrong=face.name not in (None, person))
                people_of[face.track].add(person)
        counts.update(mixed=sum(len(people) > 1 for track, people in people_of.items() if track))
    return counts


def unsupported(video, frames):
    """(frame number, face) for each box with no face of YuNet's under it, in that frame or any near it."""
    seen = peer_faces(video, embedded=False)
    return [
        (number, face)
        for number, faces in enumerate(frames)
        for face in faces
        if not any(
            face.box.overlap(box) > SAME_FACE_IOU
            for near in seen[max(number - NEAR_FRAMES, 0) : number + NEAR_FRAMES + 1]
            for box, _ in near
        )
    ]


def doorway_table(lab):
    columns = {
        "Peer": peer_doorway_runs(lab),
        "Headturn": doorway_runs(lab),
        "`--fast`": doorway_runs(lab, fast=True),
    }
    counts = [doorway_counts(lab.data, runs) for runs in columns.values()]
    rows = [
        ["Labelled faces found", *(percent(c["found"] / c["labelled"]) for c in counts)],
        ["Enrolled people's faces named", *(percent(c["named"] / c["enrolled"]) for c in counts)],
        ["Faces with a wrong name", *(f"{c['wrong']} of {c['labelled']:,}" for c in counts)],
        ["Tracks that change person", "-", *(str(c["mixed"]) for c in counts[1:])],
    ]
    return markdown_table(["", *columns], rows)


def box_rows(lab):
    with Recogniser(lab.scratch / "nobody") as recogniser:
        for title, clip in CLIPS.items():
            frames = played(recogniser, lab.data / clip)
            boxes, on_nothing = sum(map(len, frames)), len(unsupported(lab.data / clip, frames))
            yield [title, f"{boxes:,}", percent(on_nothing / boxes)]


def rewrite(lab):
    rewrite_table(ACCURACY_PAGE, "doorway", doorway_table(lab))
    rewrite_table(
        ACCURACY_PAGE, "boxes", markdown_table(["", "Boxes", "With no face under them"], box_rows(lab))
    )
