"""The user's choices. The command line imports this before it knows what to run, so it stays light."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from headturn.errors import HeadturnError

DescriptorName = Literal["learned", "texture", "pixels"]
Strictness = Literal["strict", "balanced", "lenient"]
ClassifierName = Literal[
    "cdm", "crc", "src", "src-dalm", "src-fista", "src-homotopy", "src-palm",
    "esrc", "lrc", "urc", "wsrc-dalm", "set-hull",
]  # fmt: skip

# The share of strangers' photos that each preset is calibrated to name, whatever the gallery's size.
FALSE_NAME_RATES: dict[Strictness, float] = {"strict": 0.0005, "balanced": 0.005, "lenient": 0.03}
FOV_RANGE_DEG = 5, 170  # from a long zoom to the widest lens that a pinhole can stand for


@dataclass(frozen=True)
class Settings:
    descriptor: DescriptorName | None = None  # None: `learned`, or `texture` if its model cannot be had
    strictness: Strictness = "balanced"
    classifier: ClassifierName = "cdm"
    paper: bool = False  # as published: `pixels`, a solve over everyone, and each frame on its own
    fov_deg: float | None = None  # across the picture's longer side; a source's calibration comes first
    network: Path | None = None  # an ArcFace-style ONNX file, in place of the built-in networks

    def __post_init__(self) -> None:
        for kind, value, choices in (
            ("descriptor", self.descriptor or "learned", DescriptorName),
            ("strictness", self.strictness, Strictness),
            ("classifier", self.classifier, ClassifierName),
        ):
            if value not in get_args(choices):
                raise HeadturnError(
                    f"There is no {kind} '{value}'; use one of {', '.join(get_args(choices))}."
                )
        if self.paper and self.descriptor not in (None, "pixels"):
            raise HeadturnError("The paper's method uses the pixels descriptor; choose no other with it.")
        if self.network is not None:
            object.__setattr__(self, "network", Path(self.network))
            if self.paper or self.descriptor not in (None, "learned"):
                raise HeadturnError(
                    "A network of your own goes with the learned descriptor; choose no other."
                )
        narrowest, widest = FOV_RANGE_DEG
        if self.fov_deg is not None and not narrowest <= self.fov_deg <= widest:
            raise HeadturnError(f"Give the field of view in degrees, from {narrowest} to {widest}.")
