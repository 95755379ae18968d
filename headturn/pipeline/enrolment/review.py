"""Looking over a person's stored photos."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from headturn.core.rotation import Pose
from headturn.errors import HeadturnError
from headturn.gallery.store import Gallery
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.likeness import may_agree
from headturn.pipeline.matching import Look


@dataclass(frozen=True)
class ReviewedPhoto:
    id: int
    crop: bytes | None = field(repr=False)  # a JPEG; None if it is damaged
    pose: Pose | None = None  # by where the face points; None if it cannot be read
    problem: str | None = None

    def as_json(self) -> dict[str, Any]:
        yaw, pitch = (round(angle, 2) for angle in self.pose[:2]) if self.pose else (None, None)
        return {"id": self.id, "yaw": yaw, "pitch": pitch, "problem": self.problem}


def review(gallery: Gallery, name: str, look_at: Callable[[bytes], Look]) -> list[ReviewedPhoto]:
    """Their photos, oldest first. look_at: raises HeadturnError for a crop that is unfit."""

    def read(photo_id: int) -> tuple[ReviewedPhoto, Look | None]:
        crop = None
        try:
            stored = gallery.photo(photo_id)
            if stored is None:
                raise HeadturnError("It has just been removed.")
            look = look_at(crop := stored.crop)
        except HeadturnError as error:
            return ReviewedPhoto(photo_id, crop, problem=str(error)), None
        return ReviewedPhoto(photo_id, crop, look[0].pose.facing()), look

    photos = list(ordered_map(read, gallery.photo_ids(name)))
    looks = [look for _, look in photos if look]

    def stands_out(look: Look) -> bool:
        others = [other[1] for other in looks if other is not look]
        # Of two that disagree, the first is the one that the name was given to.
        is_founder = look is looks[0] and len(others) < 2
        return not is_founder and not may_agree(look[1], others)

    odd = "It does not look like their other photos; remove it, or move it to the right person."
    return [replace(photo, problem=odd) if look and stands_out(look) else photo for photo, look in photos]
