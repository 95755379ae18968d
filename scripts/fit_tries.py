"""How a track's frames add up: as how many photos a stranger's track counts, at finding a likeness.

Usage: python -m scripts.fit_tries DATA. It prints the figures behind the tries in tracks/track.py.
The tuning people of LFW are enrolled, and everyone in the footage is a stranger to them.
"""

import math
import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from headturn import Recogniser
from headturn.pipeline.tracks.track import Track
from scripts.tuning_set import tuning_people

PEOPLE, FRAMES, LEAST_LOOKS = 200, 700, 3
CLIPS = "doorway/doorway.mp4", "clips/sitcom.mp4", "clips/david.mp4", "clips/two-people.gif"
RANKS = 30, 10, 3  # the tail is read where this many pairs lie above


def main(data):
    most = {"one look": defaultdict(float), "the pool": defaultdict(float)}  # by track and person
    looks = defaultdict(int)

    def note(track, face, match, dictionary, **_):
        looks[track] += 1
        for kind, each in ("one look", match), ("the pool", track._match(dictionary, face, track.pooled)):
            for person in each.candidates:
                rarity = each.evidence(person) + each.probe.calibration.slack
                most[kind][track, person.person_id] = max(most[kind][track, person.person_id], rarity)
        return True

    with TemporaryDirectory() as folder, Recogniser(folder) as recogniser, patch.object(Track, "_name", note):
        photos = [(name, paths[0]) for name, paths in islice(tuning_people(data)["lfw"].items(), PEOPLE)]
        list(recogniser.enrol_many(photos, "centre"))
        for clip in CLIPS:
            for _ in islice(recogniser.replay(data / clip), FRAMES):
                pass
        tracks = {track for track, count in looks.items() if count >= LEAST_LOOKS}
        pairs = len(tracks) * len(recogniser.people())
    for kind, rarities in most.items():
        ranked = np.sort([rarity for (track, _), rarity in rarities.items() if track in tracks])[::-1]
        tries = (rank / pairs * math.exp(ranked[rank - 1]) for rank in RANKS)
        print(
            f"By {kind}, {len(tracks)} tracks count as",
            ", ".join(f"{each:.1f}" for each in tries),
            "photos each.",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
