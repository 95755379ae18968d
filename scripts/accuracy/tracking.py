"""From frames in to visits out: IDF1, identity switches, wrong names and wrong seconds."""

from collections import Counter, defaultdict
from itertools import pairwise
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from scipy.optimize import linear_sum_assignment

from headturn.evaluation.wording import percent
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.visits.log import VisitLog
from headturn.pipeline.visits.strangers import Strangers
from headturn.sources.opening import open_source
from headturn.sources.source import Source
from scripts.accuracy import scenes
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table

SAME_FACE_IOU = 0.3
DOORWAY_VARIANTS = {
    "mirrored": {"mirrored": True},
    "dark": {"gain": 0.4},
    "at 0.7 of its size": {"scale": 0.7},
    "at a third of its rate": {"every": 3},
}


class Played(Source):
    def __init__(self):
        super().__init__("scene")

    def frames(self, start=0):
        yield from ()


def face_at(faces, box):
    """A composed scene's label is the photo's whole area, and not the face's."""
    inside = [
        f for f in faces if f.box.iou(box) >= SAME_FACE_IOU or (box == scenes.WHOLE and f.box.overlap(box))
    ]
    return max(inside, key=lambda face: face.box.iou(box), default=None)


def play(scene, *, fast=False):
    """Counts of what went right and wrong."""
    counts, events, truths, source = Counter(), [], {}, Played()
    tracks_of, present = defaultdict(list), defaultdict(list)
    in_view, groups = defaultdict(set), defaultdict(set)  # each track's people, and each stranger's tracks

    def frames():
        for frame, truth in scene.frames():
            truths[frame.number] = truth
            yield frame

    def noting_groups(strangers, seen, elsewhere, recognise=Strangers.recognise):
        groups[stranger := recognise(strangers, seen, elsewhere)].add(seen.track)
        return stranger

    with (
        TemporaryDirectory() as folder,
        Recogniser(folder) as recogniser,
        patch.object(Strangers, "recognise", noting_groups),
    ):
        for name, photo in scene.enrolled.items():
            recogniser.enrol(name, photo, "centre")
        log = VisitLog(recogniser.gallery, keep=False)
        log.begin(source, announce=events.append)
        for result in recogniser.watch(frames(), live=False, fast=fast):
            log.add(result, source)
            for person, box in truths.pop(result.frame.number).items():
                present[person].append(result.frame.time_s)
                if box:
                    face = face_at(result.faces, box)
                    counts.update(labelled=1, found=bool(face), enrolled=person in scene.enrolled)
                    if face:
                        counts.update(named=face.name == person, wrong=face.name not in (None, person))
                        tracks_of[person].append(face.track)
                        in_view[face.track].add(person)
        log.close()
    visits = [event.visit for event in events if event.kind == "left" and not event.became]
    for visit in (visit for visit in visits if visit.name):
        times = present[visit.name] or [np.inf]
        counts["wrong_s"] += min(
            max(times[0] - visit.start, 0) + max(visit.end - times[-1], 0), visit.seconds
        )
    counts.update(
        switches=sum(a != b for tracks in tracks_of.values() for a, b in pairwise(tracks)),
        mixed=sum(len(people) > 1 for people in in_view.values()),
        identified=_identified(tracks_of),
        strangers=len(present.keys() - scene.enrolled.keys()),
        groups=len({visit.visitor for visit in visits if not visit.name}),
    )
    counts["mixed_groups"] = sum(
        len(set().union(*map(in_view.__getitem__, each))) > 1 for each in groups.values()
    )
    return counts


def _identified(tracks_of):
    """IDTP: the labelled faces that lie in their person's one track, under the best pairing."""
    tracks = sorted({track for each in tracks_of.values() for track in each})
    shared = np.array([[each.count(track) for track in tracks] for each in tracks_of.values()], int, ndmin=2)
    return int(shared[linear_sum_assignment(shared, maximize=True)].sum())


def experiments(data, *, held_out=True):
    pairs = scenes.pairs(data, held_out=held_out)
    lengths = np.linspace(1, 5, len(pairs))
    yield "The doorway", scenes.doorway(data)
    for title, variant in DOORWAY_VARIANTS.items():
        yield f"The doorway, {title}", scenes.doorway(data, **variant)
    yield "Dissolves to a stranger, 1 to 5 s", list(map(scenes.dissolve, pairs, lengths, strict=True))
    yield (
        "Dissolves from a stranger",
        [scenes.dissolve(*each, backwards=True) for each in zip(pairs, lengths, strict=True)],
    )
    yield "Cuts to a stranger", [scenes.dissolve(pair, 0) for pair in pairs]
    yield "A swap behind a board", list(map(scenes.hiding, pairs))
    yield "A stranger crosses in front", list(map(scenes.crossing, pairs[12:]))
    yield "A queue of 50 strangers, twice", [scenes.queue(data, rounds=2)]


def row(title, counts):
    return [
        title,
        percent(2 * counts["identified"] / (counts["labelled"] + counts["found"])),
        f"{counts['switches']}; {counts['mixed']}",
        percent(counts["named"] / counts["enrolled"]) if counts["enrolled"] else "-",
        f"{counts['wrong']} of {counts['labelled']:,}",
        f"{counts['wrong_s']:.1f}",
        f"{counts['groups']} for {counts['strangers']}; {counts['mixed_groups']}",
    ]


def webcam_row(data, *, fast):
    """Every other person is enrolled from their first clip's first frame; then the others are.

    Only the largest face is labelled. Colleagues behind it may be among the eight, and are counted apart.
    """
    clips, counts = sorted((data / "webcam/live").glob("*.mp4")), Counter()
    firsts = {clip.name[:4]: clip for clip in reversed(clips)}
    for half in sorted(firsts)[::2], sorted(firsts)[1::2]:
        with TemporaryDirectory() as folder, Recogniser(folder) as recogniser:
            for person in half:
                with open_source(str(firsts[person])) as source:
                    recogniser.enrol(person, next(source.frames()).rgb, "largest")
            for clip in clips:
                for result in recogniser.replay(clip, fast=fast):
                    *behind, name = [None, *(f.name for f in sorted(result.faces, key=lambda f: f.box.area))]
                    counts.update(frames=1, enrolled=clip.name[:4] in half, named=name == clip.name[:4])
                    counts.update(wrong=name not in (None, clip.name[:4]), behind=any(behind))
    wrong = (
        f"{counts['wrong']} of {counts['frames']:,}; {counts['behind']} unlabelled bystanders' faces named"
    )
    named = percent(counts["named"] / counts["enrolled"])
    return ["Webcam runs (NUAA)", "-", "-", named, wrong, "-", "-"]


def rewrite(lab):
    header = [
        "",
        "IDF1",
        "Switches; tracks that change person",
        "Named",
        "Wrong names",
        "Wrong seconds",
        "Groups for strangers; mixed",
    ]
    for mark, fast in ("tracks", False), ("tracks-fast", True):
        rows = [
            row(title, sum((play(scene, fast=fast) for scene in some), Counter()))
            for title, some in experiments(lab.data)
        ]
        rewrite_table(ACCURACY_PAGE, mark, markdown_table(header, [*rows, webcam_row(lab.data, fast=fast)]))
