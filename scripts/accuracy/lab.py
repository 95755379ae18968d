"""The data and the contestants that the sections share, each prepared once."""

from dataclasses import replace
from functools import cache
from itertools import batched

import numpy as np

from headturn.evaluation.examiner import Examiner
from headturn.evaluation.outcomes import NO_FACE, Answer
from headturn.evaluation.photo_sets import examine
from headturn.evaluation.splits import read_split
from headturn.parallel import ordered_map
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.pipeline.matching import Matcher
from headturn.pipeline.settings import Settings
from headturn.sources.photo import load_photo
from scripts.peer import Peer, nearest
from scripts.tuning_set import tuning_people

PEER = "peer"


class Lab:
    def __init__(self, data, scratch):
        self.data, self.scratch = data, scratch
        self.replays = {}
        self.split, self._examiner = cache(self._split), cache(self._new_examiner)
        self._peer = PeerExaminer(tightly_framed={data / "cfp", data / "pointing04"})
        sets = tuning_people(data).values()
        self._tuned_on = {path for people in sets for paths in people.values() for path in paths}

    def contestant(self, name, **settings):
        """The peer, or the product with the descriptor of that name."""
        if name == PEER:
            return self._peer
        examiner = self._examiner(name)
        return replace(examiner, matcher=Matcher(examiner.matcher.descriptor, Settings(name, **settings)))

    def finder(self, name):
        return self._examiner(name).finder

    def held_out(self, split):
        return split.only(lambda shot: shot.path not in self._tuned_on)

    def _split(self, dataset, held_out=False):
        split = read_split(dataset, self.data / dataset)
        return self.held_out(split) if held_out else split

    def _new_examiner(self, name):
        descriptor = load_descriptor(name)
        return Examiner(load_finder(descriptor=descriptor), Matcher(descriptor, Settings(name)))


class PeerExaminer:
    def __init__(self, tightly_framed):
        plain, padded = Peer(), Peer(padded=True)

        def embed(path):
            return (padded if tightly_framed & set(path.parents) else plain).centre_embedding(
                load_photo(path)
            )

        self._embed, self._embeddings = embed, {}

    def answers(self, enrolled, probes):
        known = self._embeddings
        new = list({shot.path for shot in [*enrolled, *probes] if shot.path not in known})
        known.update(zip(new, ordered_map(self._embed, new), strict=True))
        usable = [shot for shot in enrolled if known[shot.path] is not None]
        names, gallery = [shot.person for shot in usable], np.array([known[shot.path] for shot in usable])
        return [
            Answer(*nearest(names, gallery, known[shot.path]))
            if usable and known[shot.path] is not None
            else NO_FACE
            for shot in probes
        ]


def small_galleries(contestant, split, size, stranger_trials):
    """Deal the people into galleries of `size`. Each meets its own probes and its turn of the strangers."""
    contestant.answers(split.enrolled, split.probes + split.strangers)  # describes them on all cores
    galleries = [gallery for gallery in batched(split.enrolled, size, strict=False) if len(gallery) == size]
    each = min(stranger_trials // len(galleries), len(split.strangers))
    outcomes = []
    for number, gallery in enumerate(galleries):
        people = {shot.person for shot in gallery}
        strangers = [split.strangers[(number * each + i) % len(split.strangers)] for i in range(each)]
        outcomes += examine(contestant, gallery, [s for s in split.probes if s.person in people] + strangers)
    return outcomes
