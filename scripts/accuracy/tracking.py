"""From frames in to visits out: IDF1, identity switches, wrong names and wrong seconds."""

from collections import Counter, defaultdict
from itertools import pairwise, product
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from scipy.optimize import linear_sum_assignment

from headturn.evaluation.wording import percent
from headturn.parallel import ordered_map
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.visits.log import VisitLog
from headturn.pipeline.visits.strangers import Strangers
from headturn.sources.opening import open_source
from headturn.sources.photo import load_photo
from headturn.sources.source import Source
from scripts.accuracy import scenes
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table
from scripts.peer import Peer

SAME_FACE_IOU = 0.3
ALSO_FAST = "The doorway", "Dissolves to a stranger, 1 to 5 s", "A queue of 50 strangers, twice"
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
        [scenes.dissolve(*each, backwards=True) for each in zip(pairs[::2], lengths[::2], strict=True)],
    )
    yield "Cuts to a stranger", [scenes.dissolve(pair, 0) for pair in pairs[::2]]
    yield "A swap behind a board", list(map(scenes.hiding, pairs[::2]))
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


def peer_row(data):
    halves, counts = scenes.doorway(data), Counter()
    peers = [Peer() for _ in halves]
    for peer, half in zip(peers, halves, strict=True):
        for name, photo in half.enrolled.items():
            peer.enrol(name, load_photo(photo))
    for faces, truth in ordered_map(
        lambda each: (peers[0].faces(each[0].rgb, embedded=True), each[1]), halves[0].frames()
    ):
        for peer, (person, label) in product(peers, truth.items()):
            name = next(
                (peer.name_of(vector) for box, vector in faces if box.iou(label) >= SAME_FACE_IOU), None
            )
            counts.update(
                labelled=1,
                enrolled=person in peer.names,
                named=name == person,
                wrong=name not in (None, person),
            )
    named, wrong = (
        percent(counts["named"] / counts["enrolled"]),
        f"{counts['wrong']} of {counts['labelled']:,}",
    )
    return ["The doorway, by the peer", "-", "-", named, wrong, "-", "-"]


def webcam_row(data):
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
                for result in recogniser.replay(clip):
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
    rows = [peer_row(lab.data)]
    for title, some in experiments(lab.data):
        for fast in (False, True) if title in ALSO_FAST else (False,):
            counts = sum((play(scene, fast=fast) for scene in some), Counter())
            rows.append(row(title + ", `--fast`" * fast, counts))
    rewrite_table(ACCURACY_PAGE, "tracks", markdown_table(header, [*rows, webcam_row(lab.data)]))
