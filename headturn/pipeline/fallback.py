"""What Headturn cannot do for lack of a model that it can run without."""

import logging
from typing import NamedTuple

from headturn.core.descriptors.base import Descriptor
from headturn.models.face_networks import BUILT_IN
from headturn.models.registry import MBF, MFN, SFACE, YUNET, Model
from headturn.models.store import find_model
from headturn.pipeline.settings import Settings

logger = logging.getLogger(__name__)

_LOSSES = {
    SFACE: ("SFace", "masked faces are named less often, and more things pass for faces"),
    MBF: ("MBF", "profiles are named less often, and look-alikes are harder to tell apart"),
    MFN: ("MFN", "video takes more of the processor"),
    YUNET: ("YuNet", "small faces and profiles are often missed"),
}
_NO_NETWORK = (
    "The SFace model is missing, so people will seldom be recognised on another day, "
    "or from a photo taken elsewhere."
)


class Fallback(NamedTuple):
    missing: tuple[Model, ...]

    @classmethod
    def announced(cls, settings: Settings, descriptor: Descriptor, detector: str) -> Fallback | None:
        """None if the networks that were just loaded are all that the settings ask for."""
        is_built_in = settings.descriptor in (None, "learned") and not (settings.paper or settings.network)
        absent = [
            each.model for each in BUILT_IN if is_built_in and each.name not in descriptor.measure.weights
        ]
        missing = tuple(m for m in _LOSSES if m in absent or (m is YUNET and detector != "yunet"))
        if not missing:
            return None
        logger.warning("%s Run `headturn models` when online, or with --from and the files.", cls(missing))
        return cls(missing)

    @property
    def needs_own_camera(self) -> bool:
        """Whether people had better be enrolled with the camera that will watch for them."""
        return all(each.model in self.missing for each in BUILT_IN)

    @property
    def can_end(self) -> bool:
        """Whether a missing model has been installed since."""
        return any(map(find_model, self.missing))

    def __str__(self) -> str:
        told = [m for m in self.missing if m is YUNET or not self.needs_own_camera]
        losses = ["The {} model is missing, so {}.".format(*_LOSSES[model]) for model in told]
        return " ".join([_NO_NETWORK] * self.needs_own_camera + losses)
