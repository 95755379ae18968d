"""Why a face got its name, in pictures."""

from dataclasses import dataclass

from headturn.core.arrays import Image
from headturn.core.descriptors.base import Descriptor
from headturn.core.face import Face
from headturn.core.lattice import Turn
from headturn.core.warp import warp
from headturn.pipeline.enrolment.portraits import Portrait


@dataclass(frozen=True, eq=False)
class Explanation:
    probe_rgb: Image  # the face as the descriptor saw it
    photo_rgb: Image | None  # the best match's enrolled photo
    views: dict[Turn, Image]  # the views of their head that the block's atoms were made from
    threshold: float  # the similarity that a photo of this face would need for a name


def explain(
    descriptor: Descriptor, rgb: Image, face: Face, best: Portrait | None, threshold: float
) -> Explanation:
    cell = descriptor.cell_of(face)
    probe_rgb = warp(rgb, descriptor.alignment(face.landmarks, cell[:2]), descriptor.size)
    if best is None:
        return Explanation(probe_rgb, None, {}, threshold)
    turns = descriptor.turns_behind(cell)
    views = dict(zip(turns, descriptor.views(best.head(), turns), strict=True))
    return Explanation(probe_rgb, best.rgb, views, threshold)
