"""Photos that studios do not take: things, crowds, masks, and faces that lie on their side."""

import csv
from dataclasses import replace
from functools import partial

import numpy as np

from headturn.evaluation.outcomes import Rates, Shot, mean
from headturn.evaluation.photo_sets import open_set
from headturn.evaluation.splits import Split
from headturn.evaluation.wording import percent
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.portraits import pick_face
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files
from scripts.accuracy.lab import PEER
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table
from scripts.peer import Peer
from scripts.tuning_set import tuning_things

SMALLEST_COUNTED_PX = 20
SURE_PEER_FACE = 0.8  # YuNet's confidence; what it finds below this is often no face
ONE_GENDER_GALLERY = 150
TURNED_PHOTOS = 200


def mask_split(data):
    shots = [Shot(path.parent.name, path) for path in photo_files(data / "masks")]
    return Split(*([shot for shot in shots if (shot.path.stem == "bare") == bare] for bare in (True, False)))


def gender_split(lab, gender):
    with (lab.data / "lfw_gender.csv").open() as file:
        names = {name for name, label in csv.reader(file) if label == gender}
    split = lab.split("lfw").only(lambda shot: shot.person in names)
    left_out = set(split.people[ONE_GENDER_GALLERY:])
    kept = split.only(lambda shot: shot.person not in left_out)
    return replace(kept, strangers=kept.strangers + [s for s in split.probes if s.person in left_out])


def naming_rows(lab):
    splits = {
        f"LFW, only {title}": gender_split(lab, g) for title, g in (("women", "female"), ("men", "male"))
    }
    for title, split in splits.items():
        rates = [Rates.of(open_set(lab.contestant(name), split)) for name in (PEER, "learned")]
        label = f"{title}, {len(split.people)} enrolled: named / {len(split.strangers)} strangers named"
        yield [label, *(f"{percent(r.named)} / {percent(r.strangers_named)}" for r in rates)]
    masks = mask_split(lab.data)
    answers = [lab.contestant(name).answers(masks.enrolled, masks.probes) for name in (PEER, "learned")]
    people = [shot.person for shot in masks.probes]
    for label, counts in (
        ("named", lambda name, person: name == person),
        ("wrong names", lambda name, person: name not in (None, person)),
    ):
        shares = (
            mean(map(counts, (answer.name for answer in some), people, strict=False)) for some in answers
        )
        yield [f"Real masks, {len(people)} photos: {label}", *map(percent, shares)]


def finding_rows(lab):
    peer, finder = Peer(), lab.finder("learned")

    def both(path):
        rgb = load_photo(path)
        return peer.detections(rgb), finder.find(rgb)

    things, tuned = photo_files(lab.data / "not_human"), tuning_things(lab.data)
    found = dict(zip(things, ordered_map(both, things), strict=True))
    for label, paths in ("all", things), ("held out", [path for path in things if path not in tuned]):
        shares = (mean(bool(found[path][side]) for path in paths) for side in (0, 1))
        yield [f"Animals and things that yield a face, {label} ({len(paths)})", *map(percent, shares)]
    sure = also_ours = theirs = ours = 0
    for detections, faces in ordered_map(both, photo_files(lab.data / "groups")):
        large = [(box, score) for box, score in detections if box.height >= SMALLEST_COUNTED_PX]
        boxes = [box for box, score in large if score >= SURE_PEER_FACE]
        theirs, sure = theirs + len(large), sure + len(boxes)
        ours += sum(face.size_px >= SMALLEST_COUNTED_PX for face in faces)
        also_ours += sum(any(box.overlap(face.box) > 0.5 for face in faces) for box in boxes)
    yield [f"Group photos: boxes of {SMALLEST_COUNTED_PX} pixels or more", f"{theirs:,}", f"{ours:,}"]
    yield [f"The same, of those that YuNet scores {SURE_PEER_FACE} or more", f"{sure:,}", f"{also_ours:,}"]


def turned_row(lab):
    examiner, split = lab.contestant("learned"), lab.split("lfw", True)
    dictionary = examiner.dictionary(split.enrolled)

    def is_named(shot, quarter_turns):
        rgb = np.ascontiguousarray(np.rot90(load_photo(shot.path), quarter_turns))
        faces = examiner.finder.find(rgb)
        results = examiner.matcher.recognise(dictionary, rgb, faces and [pick_face(faces, rgb, "centre")])
        return any(result.name == shot.person for result in results)

    shots = split.probes[:TURNED_PHOTOS]
    shares = (mean(ordered_map(partial(is_named, quarter_turns=turns), shots)) for turns in range(4))
    return ["LFW turned by 0°, 90°, 180° and 270°: named", "-", ", ".join(map(percent, shares))]


def rewrite(lab):
    rows = [*finding_rows(lab), *naming_rows(lab), turned_row(lab)]
    rewrite_table(ACCURACY_PAGE, "hard-photos", markdown_table(["", "Peer", "Headturn"], rows))
