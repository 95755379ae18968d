"""From a found face to a result: the steps that photos and video share."""

from headturn.core.arrays import Floats, Image
from headturn.core.camera import Intrinsics
from headturn.core.decision import Calibration, Decision
from headturn.core.descriptors.base import Descriptor
from headturn.core.dictionary import BlockClassifier, Dictionary, Match, rank_again
from headturn.core.face import Face
from headturn.core.lattice import Cell
from headturn.core.pose import camera_pose, usual_camera
from headturn.core.rotation import Pose
from headturn.pipeline.results import FaceResult
from headturn.pipeline.settings import FALSE_NAME_RATES, Settings


class Matcher:
    def __init__(self, descriptor: Descriptor, settings: Settings) -> None:
        self.descriptor = descriptor
        self.settings = settings
        self.calibration = Calibration.of(descriptor.name)
        self.false_name_rate = FALSE_NAME_RATES[settings.strictness]
        self._classifier: BlockClassifier | None = None
        if settings.classifier != "cdm":
            from headturn.core.classifiers.on_block import BLOCK_CLASSIFIERS

            self._classifier = BLOCK_CLASSIFIERS[settings.classifier]

    def match(self, dictionary: Dictionary, probe: Floats, face: Face) -> Match:
        # The block follows how the face looks, which off the image's centre is not its pose to the camera.
        cell = Cell.nearest(face.pose)
        return dictionary.match(
            probe, cell, exact=self.settings.paper, keep_block=self._classifier is not None
        )

    def ranked(self, match: Match, recent_probes: Floats) -> Match:
        """The match in the order of the chosen classifier."""
        return rank_again(match, self._classifier, recent_probes) if self._classifier else match

    def decide(self, match: Match, face: Face) -> Decision:
        return self.calibration.decide(match, face, self.false_name_rate)

    def recognise(
        self, dictionary: Dictionary, rgb: Image, face: Face, camera: Intrinsics | None = None
    ) -> FaceResult:
        """One face of a photo, on its own."""
        probe = self.descriptor.probe(rgb, face, video=False)
        decision, match = self.verdict(dictionary, probe, face)
        return FaceResult(decision, pose_of(face, rgb, camera), face, match)

    def verdict(self, dictionary: Dictionary, probe: Floats, face: Face) -> tuple[Decision, Match]:
        """The decision on a photo's probe."""
        match = self.ranked(self.match(dictionary, probe, face), probe[None])
        return self.decide(match, face), match


def pose_of(face: Face, rgb: Image, camera: Intrinsics | None) -> Pose:
    return camera_pose(face.pose, face.box.centre, camera or usual_camera(rgb.shape[1], rgb.shape[0]))
