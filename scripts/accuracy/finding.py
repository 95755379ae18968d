"""Which faces get a box, and what else does: things, crowds, heads on their side, and footage."""

from itertools import islice

import cv2
import numpy as np

from headturn.evaluation.aflw2000 import evaluate_aflw2000
from headturn.evaluation.aflw2000_files import read_aflw2000
from headturn.evaluation.outcomes import mean
from headturn.evaluation.wording import percent
from headturn.parallel import ordered_map
from headturn.pipeline.recogniser import Recogniser
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files
from scripts.accuracy.tracking import SAME_FACE_IOU
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table
from scripts.peer import Peer
from scripts.tuning_set import tuning_things

SMALLEST_COUNTED_PX = 20
TILTED_PHOTOS, TILTS_DEG = 60, (60, 90, 270)
NEAR_FRAMES, PEER_EVERY, MOST_FRAMES = 8, 3, 1400
CLIPS = {
    "the doorway": "doorway/doorway.mp4",
    "television": "clips/sitcom.mp4",
    "a street": "clips/street.mp4",
}


def photo_rows(lab):
    peer, finder = Peer(), lab.finder("learned")

    def both(path):
        rgb = load_photo(path)
        return [box for box, _ in peer.detections(rgb)], finder.find(rgb)

    things, tuned = photo_files(lab.data / "not_human"), tuning_things(lab.data)
    found = dict(zip(things, ordered_map(both, things), strict=True))
    for label, paths in ("all", things), ("held out", [path for path in things if path not in tuned]):
        shares = (mean(bool(found[path][side]) for path in paths) for side in (0, 1))
        yield [f"Animals and things that yield a face, {label} ({len(paths)})", *map(percent, shares)]
    shared = [
        any(box.overlap(face.box) > 0.5 for face in faces)
        for boxes, faces in ordered_map(both, photo_files(lab.data / "groups"))
        for box in boxes
        if box.height >= SMALLEST_COUNTED_PX
    ]
    yield [
        f"Group photos: the peer's boxes of {SMALLEST_COUNTED_PX} pixels or more",
        f"{len(shared)}",
        f"{sum(shared)}",
    ]
    figures = evaluate_aflw2000(finder, read_aflw2000(lab.data / "aflw2000")).figures
    yield ["AFLW2000: faces not found", "-", percent(figures["faces_not_found"])]
    yield ["AFLW2000: rotation error", "-", f"{figures['rotation_error']:.1f}°"]


def tilted_row(lab):
    examiner, split = lab.contestant("learned"), lab.split("lfw", True)
    dictionary, upright = examiner.dictionary(split.enrolled), load_photo(split.strangers[0].path)

    def is_named(shot, degrees):
        rgb = load_photo(shot.path)
        turn = cv2.getRotationMatrix2D((len(rgb) / 2,) * 2, degrees, 1)
        rgb = np.hstack([upright, cv2.warpAffine(rgb, turn, upright.shape[:2])])
        return any(
            r.name == shot.person
            for r in examiner.matcher.recognise(dictionary, rgb, examiner.finder.find(rgb))
        )

    shots = split.probes[:TILTED_PHOTOS]
    shares = [mean(ordered_map(lambda shot, d=degrees: is_named(shot, d), shots)) for degrees in TILTS_DEG]
    return ["A head at 60°, 90° and 270° beside an upright one: named", "-", ", ".join(map(percent, shares))]


def footage_rows(lab):
    peer = Peer()
    with Recogniser(lab.scratch / "nobody") as recogniser:
        for title, clip in CLIPS.items():

            def boxes_in(result):
                seen = [] if result.frame.number % PEER_EVERY else peer.detections(result.frame.rgb)
                return [face.box for face in result.faces], [box for box, _ in seen]

            frames = list(ordered_map(boxes_in, islice(recogniser.replay(lab.data / clip), MOST_FRAMES)))
            on_nothing = [
                not any(
                    box.overlap(other) > SAME_FACE_IOU
                    for _, seen in frames[max(number - NEAR_FRAMES, 0) : number + NEAR_FRAMES + 1]
                    for other in seen
                )
                for number, (ours, _) in enumerate(frames)
                for box in ours
            ]
            yield [f"Boxes on no face: {title} ({len(on_nothing):,} boxes)", "-", percent(mean(on_nothing))]


def rewrite(lab):
    rows = [*photo_rows(lab), tilted_row(lab), *footage_rows(lab)]
    rewrite_table(ACCURACY_PAGE, "finding", markdown_table(["", "Peer", "Headturn"], rows))
