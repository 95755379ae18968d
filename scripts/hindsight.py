"""Measure `scan` and `hide` on real footage, and rewrite the tables of docs/recordings.md.

python -m scripts.hindsight DATA [scan] [doorway] [peer] [--sheets FOLDER]

With --sheets it also saves pages of hidden frames, to be looked at.
"""

import argparse
import csv
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from headturn.core.face import Box
from headturn.evaluation.wording import percent
from headturn.parallel import ordered_map
from headturn.pipeline.hindsight.covers import COVER_RGB
from headturn.pipeline.hindsight.hiding import hide
from headturn.pipeline.hindsight.scanning import scan
from headturn.pipeline.recogniser import Recogniser
from headturn.sources.opening import open_source
from headturn.sources.photo_folders import photo_files
from headturn.sources.video_writer import VideoWriter
from scripts.doc_tables import markdown_table, rewrite_table
from scripts.peer import COSINE_THRESHOLD, Peer

PAGE = Path(__file__).parents[1] / "docs/recordings.md"
CUT_AT = 163
HIDDEN_FROM, SHOWN_UP_TO = 0.8, 0.25  # the share of a labelled box that is covered
SURE = 0.7  # below this, most of the peer's boxes on television are on things, which match themselves
NEAR_S = 1.0  # a name is wrong where its owner has no label this near, since the labels miss some faces
# Each changes the pictures, and keeps one in so many frames. The labels follow.
VARIANTS = {
    "As it is": (lambda rgb: rgb, 1),
    "Mirrored": (lambda rgb: rgb[:, ::-1], 1),
    "Two thirds of the size": (lambda rgb: cv2.resize(rgb, None, None, 2 / 3, 2 / 3, cv2.INTER_AREA), 1),
    "A third of the light": (lambda rgb: rgb // 3, 1),
    "Every third frame": (lambda rgb: rgb, 3),
}


def frames_of(path):
    with open_source(str(path)) as source:
        yield from source.frames()


def labels_of(data):
    with (data / "doorway/faces.csv").open() as file:
        return [(int(row[0]), row[1], Box(*map(float, row[2:]))) for row in list(csv.reader(file))[1:]]


def write(path, frames, change=lambda rgb: rgb):
    with VideoWriter(path, is_copy=True) as writer:
        writer.cut()
        for frame in frames:
            writer.write(np.ascontiguousarray(change(frame.rgb)), frame.time_s)
    return path


@contextmanager
def knowing(photos):
    with tempfile.TemporaryDirectory() as folder, Recogniser(folder) as recogniser:
        for photo in photos:
            recogniser.enrol(photo.stem, photo, "centre")
        yield recogniser


def scan_rows(data, scratch, _sheets):
    frames, labels = list(frames_of(data / "doorway/doorway.mp4")), labels_of(data)
    files = [write(scratch / "a.mp4", frames[:CUT_AT]), write(scratch / "b.mp4", frames[CUT_AT:])]
    offsets_s = {str(files[0]): 0, str(files[1]): frames[CUT_AT].time_s}
    photos = photo_files(data / "doorway/people")
    yield [
        "Enrolled",
        "Their labelled frames covered",
        "Wrong names",
        "Strangers at the cut who keep a number",
    ]
    for title, some in (("All eight", photos), ("Four", photos[:4]), ("The other four", photos[4:])):
        with knowing(some) as recogniser:
            found = scan(recogniser, *files).stretches()
        spans = [(s, s.start + offsets_s[s.file] - 1e-3, s.end + offsets_s[s.file]) for s in found]
        theirs = [(name, frames[n].time_s) for n, name, _ in labels if name in {photo.stem for photo in some}]
        covered = sum(any(s.name == name and a <= t < b for s, a, b in spans) for name, t in theirs)
        wrong = sum(
            not all(any(name == s.name and abs(t - end) <= NEAR_S for name, t in theirs) for end in (a, b))
            for s, a, b in spans
            if s.name
        )
        cut_s = frames[CUT_AT].time_s
        before, after = (
            {s.stranger for s, a, b in spans if s.stranger and a <= time_s < b}
            for time_s in (cut_s - 0.01, cut_s + 0.01)
        )
        yield [title, percent(covered / len(theirs)), str(wrong), f"{len(before & after)} of {len(before)}"]


def cover_share(before, after, box):
    """Pixels that had the cover's colour already say nothing."""
    x, y, width, height = (max(round(value), 0) for value in box)
    was, now = (rgb[y : y + height, x : x + width].astype(int) for rgb in (before, after))
    telling, is_now, moved = (
        np.abs(a - b).max(axis=2) for a, b in ((was, COVER_RGB), (now, COVER_RGB), (now, was))
    )
    return (is_now < moved)[telling > 8].mean()


def doorway_rows(data, scratch, sheets):
    frames, labels = list(frames_of(data / "doorway/doorway.mp4")), labels_of(data)
    photos, width = photo_files(data / "doorway/people"), frames[0].rgb.shape[1]
    yield ["The doorway", "Kept", "Others' labelled faces that show", "The kept one's that show"]
    with knowing(photos) as recogniser:
        for (title, (change, step)), photo in zip(VARIANTS.items(), photos, strict=False):
            hide(
                recogniser, write(scratch / "in.mp4", frames[::step], change), scratch / "out.mp4", photo.stem
            )
            hidden, counts = [frame.rgb for frame in frames_of(scratch / "out.mp4")], Counter()
            for number, name, box in (label for label in labels if label[0] % step == 0):
                box = box._replace(x=width - box.x - box.width) if title == "Mirrored" else box
                scaled = np.multiply(box, hidden[0].shape[1] / width)
                share = cover_share(change(frames[number].rgb), hidden[number // step], scaled)
                is_kept = name == photo.stem
                counts[is_kept] += 1
                counts[is_kept, "shows"] += share <= SHOWN_UP_TO if is_kept else share < HIDDEN_FROM
            save_sheet(sheets, title, hidden)
            shown = percent(counts[True, "shows"] / counts[True])
            yield [title, photo.stem, f"{counts[False, 'shows']} of {counts[False]:,}", shown]


def peer_rows(data, scratch, sheets):
    """The peer is given every advantage: each face is enrolled from the very frame in which it is hidden."""
    peer = Peer()

    def count(pair):
        before, after = (peer.faces(frame.rgb, embedded=True) for frame in pair)
        named = [
            box
            for box, vector in before
            if any(box.overlap(other) > 0.5 and vector @ seen >= COSINE_THRESHOLD for other, seen in after)
        ]
        sure = [box for box, score in peer.detections(pair[0].rgb) if score >= SURE] if named else []
        return Counter(faces=len(before), named=len(named), sure=len({*named} & {*sure}))

    yield ["Everyone hidden", "The peer's boxes before", "Matched after", f"Of those, rated {SURE} or more"]
    sets = {
        "Television": [data / "clips/sitcom.mp4"],
        "A street": [data / "clips/street.mp4"],
        "Group photos": photo_files(data / "groups"),
    }
    with knowing([]) as recogniser:
        for title, files in sets.items():
            counts, pictures = Counter(), []
            for file in files:
                output = scratch / f"hidden{file.suffix}"
                hide(recogniser, file, output)
                step = 5 if len(files) == 1 else 1
                pairs = zip(frames_of(file), frames_of(output), strict=True)
                counts += sum(ordered_map(count, (p for p in pairs if p[0].number % step == 0)), Counter())
                pictures += [cv2.resize(frame.rgb, (480, 300)) for frame in frames_of(output)]
            save_sheet(sheets, title, pictures)
            yield [title, f"{counts['faces']:,}", str(counts["named"]), str(counts["sure"])]


def save_sheet(folder, title, pictures):
    """The first frame, those on both sides of the largest changes, and others at even steps."""
    if folder:
        small = np.array([cv2.resize(rgb, (32, 24), interpolation=cv2.INTER_AREA) for rgb in pictures], int)
        cuts = np.abs(np.diff(small, axis=0)).mean(axis=(1, 2, 3)).argsort()[-6:]
        chosen = sorted([*cuts, *cuts + 1, *np.linspace(0, len(pictures) - 1, 12).astype(int)])
        chosen = range(24) if len(pictures) == 24 else chosen
        tiles = np.array([cv2.resize(pictures[number], (480, 300)) for number in chosen])
        page = np.vstack([np.hstack(row) for row in tiles.reshape(6, 4, 300, 480, 3)])
        folder.mkdir(exist_ok=True)
        cv2.imwrite(str(folder / f"{title}.jpg"), page[..., ::-1])


def main():
    tables = {"scan": scan_rows, "doorway": doorway_rows, "peer": peer_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", choices=tables)
    parser.add_argument("--sheets", type=Path)
    arguments = parser.parse_args()
    for name in arguments.tables or tables:
        with tempfile.TemporaryDirectory() as scratch:
            headings, *rows = tables[name](arguments.data, Path(scratch), arguments.sheets)
        rewrite_table(PAGE, name, markdown_table(headings, rows))


if __name__ == "__main__":
    main()
