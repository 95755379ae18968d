"""From a found face to a result: the steps that photos and video share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from headturn.core.arrays import Floats, Image
from headturn.core.camera import Intrinsics
from headturn.core.decision import Calibration, Decision, Reason
from headturn.core.descriptors.base import Descriptor
from headturn.core.dictionary import BlockClassifier, Dictionary, Match, rank_again
from headturn.core.face import Face
from headturn.core.pose import camera_pose, usual_camera
from headturn.core.rotation import Pose
from headturn.parallel import ordered_map
from headturn.pipeline.results import FaceResult
from headturn.pipeline.settings import FALSE_NAME_RATES, Settings
lazy from headturn.core.classifiers.on_block import BLOCK_CLASSIFIERS

SECOND_FACE_CAUTION = 200  # the person is known to be elsewhere in the picture, so a mirror has to be proved
# A careful look seldom lowers a similarity by more than the first, or raises it by more than the second...
DOUBT_ABOVE, DOUBT_BELOW = 0.05, 0.07
DOUBTFUL_TURN_DEG, DOUBTFUL_FROM_PX = 40, 40  # ...except on a turned face that is large enough to read


class Matcher:
    def __init__(self, descriptor: Descriptor, settings: Settings) -> None:
        self.descriptor = descriptor
        self.settings = settings
        self.calibration = Calibration.of(descriptor.name)
        self.false_name_rate = FALSE_NAME_RATES[settings.strictness]
        self._classifier: BlockClassifier | None = None
        if settings.classifier != "cdm":
            self._classifier = BLOCK_CLASSIFIERS[settings.classifier]

    def pose_of(self, face: Face, rgb: Image, calibration: Intrinsics | None) -> Pose:
        """In the camera's axes."""
        camera = calibration or usual_camera(rgb.shape[1], rgb.shape[0], self.settings.fov_deg)
        return camera_pose(face.pose, face.box.centre, camera)

    def match(self, dictionary: Dictionary, probe: Floats, face: Face) -> Match:
        cell, is_ranked_again = self.descriptor.cell_of(face), self._classifier is not None
        return dictionary.match(probe, cell, exact=self.settings.paper, keep_block=is_ranked_again)

    def ranked(self, match: Match, recent_probes: Floats) -> Match:
        """The match in the order of the chosen classifier."""
        return rank_again(match, self._classifier, recent_probes) if self._classifier else match

    def decide(self, match: Match, face: Face, caution: float = 1) -> Decision:
        """caution: how many times rarer a stranger's doing as well must be than the settings ask."""
        return self.calibration.decide(match, face, self.false_name_rate / caution)

    def verdict(self, dictionary: Dictionary, probe: Floats, face: Face) -> tuple[Decision, Match]:
        """The decision on one probe."""
        match = self.ranked(self.match(dictionary, probe, face), probe[None])
        return self.decide(match, face), match

    def recognise(
        self, dictionary: Dictionary, rgb: Image, faces: list[Face], camera: Intrinsics | None = None
    ) -> list[FaceResult]:
        """The faces of a photo."""

        def recognise_one(face: Face) -> FaceResult:
            probe = self.descriptor.probe(rgb, face)
            careful_probe = partial(self.descriptor.probe, rgb, face, careful=True)
            return self.result(dictionary, face, self.pose_of(face, rgb, camera), probe, careful_probe)

        return self.one_face_a_name(list(ordered_map(recognise_one, faces)))

    def result(
        self,
        dictionary: Dictionary,
        face: Face,
        pose: Pose,
        probe: Floats,
        careful_probe: Callable[[], Floats],
    ) -> FaceResult:
        """One quick look, and a careful one only if that leaves the answer in doubt."""
        decision, match = self.verdict(dictionary, probe, face)
        if self.descriptor.has_careful_look and _is_in_doubt(decision, face):
            probe = careful_probe()
            decision, match = self.verdict(dictionary, probe, face)
        return FaceResult(decision, pose, face, match, probe)

    def one_face_a_name(self, results: list[FaceResult]) -> list[FaceResult]:
        """Of faces with one name, the most alike keeps it, and so does any other that is plainly them."""

        def strength(result: FaceResult) -> tuple[bool, float]:
            named = result.decision.named
            return result.decision.reason is Reason.CLEAR, named.similarity if named else -1

        taken: set[int] = set()
        kept = {}
        for result in sorted(results, key=strength, reverse=True):
            if (named := result.decision.named) is None:
                continue
            if named.person_id in taken:
                plain = self.decide(result.match, result.face, SECOND_FACE_CAUTION).named
                if plain is None or plain.person_id != named.person_id:
                    kept[result] = replace(result, decision=replace(result.decision, reason=Reason.TAKEN))
            taken.add(named.person_id)
        return [kept.get(result, result) for result in results]


def _is_in_doubt(decision: Decision, face: Face) -> bool:
    if decision.candidate is None:
        return False
    lead = decision.candidate.similarity - decision.threshold
    if decision.named:
        return lead < DOUBT_ABOVE
    return lead > -DOUBT_BELOW or (
        face.pose.turn_deg > DOUBTFUL_TURN_DEG and face.size_px >= DOUBTFUL_FROM_PX
    )
