"""What Headturn cannot do for lack of a model that it can run without."""

import logging
from typing import NamedTuple

from headturn.core.descriptors.base import Descriptor
from headturn.models.store import SFACE, YUNET, Model, find_model
from headturn.pipeline.settings import Settings

logger = logging.getLogger(__name__)

_LOSSES = {
    SFACE: "people will seldom be recognised on another day, or from a photo taken elsewhere",
    YUNET: "small faces and profiles are often missed",
}
_NAMES = {SFACE: "SFace", YUNET: "YuNet"}


class Fallback(NamedTuple):
    missing: tuple[Model, ...]

    @classmethod
    def announced(cls, settings: Settings, descriptor: Descriptor) -> Fallback | None:
        """None if the networks that were just loaded are all that the settings ask for."""
        fell_back = settings.descriptor is None and not settings.paper and descriptor.name != "learned"
        missing = (SFACE,) * fell_back + (YUNET,) * (find_model(YUNET) is None)
        if not missing:
            return None
        logger.warning("%s Run `headturn models` when online, or with --from and the files.", cls(missing))
        return cls(missing)

    @property
    def needs_own_camera(self) -> bool:
        """Whether people had better be enrolled with the camera that will watch for them."""
        return SFACE in self.missing

    @property
    def can_end(self) -> bool:
        """Whether a missing model has been installed since."""
        return any(map(find_model, self.missing))

    def __str__(self) -> str:
        return " ".join(
            f"The {_NAMES[model]} model is missing, so {_LOSSES[model]}." for model in self.missing
        )
