"""From a found face to a result: the steps that photos and video share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from headturn.core.arrays import Image
from headturn.core.camera import Intrinsics
from headturn.core.decision import Decision, Reason, decide
from headturn.core.descriptors.base import Descriptor
from headturn.core.dictionary import BlockClassifier, Dictionary, Match, rank_again
from headturn.core.evidence import Probe
from headturn.core.face import Face
from headturn.core.face_network import FaceNetwork
from headturn.core.pose import camera_pose, usual_camera
from headturn.core.rotation import Pose
from headturn.parallel import ordered_map
from headturn.pipeline.faces.quality import described
from headturn.pipeline.results import FaceResult
from headturn.pipeline.settings import FALSE_NAME_RATES, Settings
lazy from headturn.core.classifiers.on_block import BLOCK_CLASSIFIERS

MIRROR_ODDS = 200  # against someone's showing twice in one picture
# How far from the threshold, in the strangers' deviations, the next step still changes answers of the tuning
# people: a second network, and then more looks. A turned face that is large enough to read gains from both.
DOUBTS = 1.1, 0.5
DOUBTFUL_TURN_DEG, DOUBTFUL_FROM_PX = 40, 80

type Look = tuple[Face, Probe]


class Matcher:
    def __init__(self, descriptor: Descriptor, settings: Settings) -> None:
        self.descriptor = descriptor
        self.settings = settings
        self.false_name_rate = FALSE_NAME_RATES[settings.strictness]
        self._photo_tries = len(DOUBTS) + 1 if descriptor.networks else 1  # each look is a chance to err
        self._classifier: BlockClassifier | None = None
        if settings.classifier != "cdm":
            self._classifier = BLOCK_CLASSIFIERS[settings.classifier]

    def pose_of(self, face: Face, rgb: Image, calibration: Intrinsics | None) -> Pose:
        """In the camera's axes."""
        camera = calibration or usual_camera(rgb.shape[1], rgb.shape[0], self.settings.fov_deg)
        return camera_pose(face.pose, face.box.centre, camera)

    def look(
        self, rgb: Image, face: Face, networks: Iterable[FaceNetwork], *, mirrored: bool = False
    ) -> Look:
        """One pass of each of these networks that has not looked yet."""
        face = described(rgb, face, networks, mirrored=mirrored)
        return face, self.descriptor.probe(rgb, face)

    def looks(self, rgb: Image, face: Face) -> Iterator[Look]:
        """Ever more costly ones, for a photo: its first network, all of them, and test-time augmentation."""
        descriptor = self.descriptor
        has_looked = any(network.name in face.embeddings for network in descriptor.strong)
        face, probe = self.look(rgb, face, () if has_looked else descriptor.first)
        yield face, probe
        if descriptor.networks:
            yield (look := self.look(rgb, face, descriptor.strong))
            yield look[0], descriptor.probe(rgb, look[0], augmented=True)

    def match(self, dictionary: Dictionary, probe: Probe, face: Face) -> Match:
        cell, is_ranked_again = self.descriptor.cell_of(face), self._classifier is not None
        return dictionary.match(probe, cell, exact=self.settings.paper, keep_block=is_ranked_again)

    def ranked(self, match: Match, earlier: Sequence[Probe] = ()) -> Match:
        """The match in the order of the chosen classifier. earlier: its track's last few probes."""
        if self._classifier is None:
            return match
        probes = [probe.fused() for probe in (*earlier, match.probe) if probe.shares == match.probe.shares]
        return rank_again(match, self._classifier, np.array(probes))

    def decide(self, match: Match, tries: float = 1) -> Decision:
        """tries: how many times rarer a stranger's doing as well must be than the settings ask."""
        return decide(match, self.false_name_rate / tries)

    def recognise(
        self, dictionary: Dictionary, rgb: Image, faces: list[Face], camera: Intrinsics | None = None
    ) -> list[FaceResult]:
        """The faces of a photo."""

        def recognise_one(face: Face) -> FaceResult:
            return self.result(dictionary, self.pose_of(face, rgb, camera), self.looks(rgb, face))

        return self.one_face_a_name(list(ordered_map(recognise_one, faces)))

    def result(self, dictionary: Dictionary, pose: Pose, looks: Iterable[Look]) -> FaceResult:
        """Takes `looks` only for as long as the answer is in doubt."""
        for (face, probe), doubt in zip(looks, (*DOUBTS, 0), strict=False):
            match = self.ranked(self.match(dictionary, probe, face))
            decision = self.decide(match, self._photo_tries)
            if not _is_in_doubt(decision, face, doubt * probe.calibration.deviation):
                break
        return FaceResult(decision, pose, face, match, probe)

    def one_face_a_name(self, results: list[FaceResult]) -> list[FaceResult]:
        """Of faces with one name, the most alike keeps it, and so does any other that is plainly them."""
        named = [(result, person) for result in results if (person := result.decision.named)]
        if len({person.person_id for _, person in named}) == len(named):
            return results
        taken: set[int] = set()
        kept = {}
        for result, person in sorted(named, key=lambda each: -each[0].match.evidence(each[1])):
            if person.person_id in taken:
                plain = self.decide(result.match, MIRROR_ODDS).named
                if plain is None or plain.person_id != person.person_id:
                    kept[result] = replace(result, decision=replace(result.decision, reason=Reason.TAKEN))
            taken.add(person.person_id)
        return [kept.get(result, result) for result in results]


def _is_in_doubt(decision: Decision, face: Face, margin: float) -> bool:
    if decision.candidate is None:
        return False
    lead = decision.candidate.similarity - decision.threshold
    if decision.named:
        return lead < margin
    return lead > -margin or (face.pose.turn_deg > DOUBTFUL_TURN_DEG and face.size_px >= DOUBTFUL_FROM_PX)
