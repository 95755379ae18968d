"""All that one evaluation found."""

import platform
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

from headturn.evaluation.outcomes import Outcome, Rates, by_angle
from headturn.pipeline.recogniser import Recogniser

_PACKAGES = ("headturn", "numpy", "numba", "opencv-python-headless", "openvino", "scikit-learn")

Figures = dict[str, Any]


@dataclass(frozen=True)
class Findings:
    figures: Figures  # ready for JSON
    ranking: list[Outcome] = field(default_factory=list)  # with everyone enrolled
    naming: list[Outcome] = field(default_factory=list)  # with strangers about, if the set allows it
    crops: dict[str, bytes] = field(default_factory=dict)  # a JPEG of each enrolled person
    recordings: dict[str, list[Outcome]] = field(default_factory=dict)  # each sequence's frames, in order


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{package: version(package) for package in _PACKAGES}}


def provenance(recogniser: Recogniser, train: int) -> Figures:
    settings = asdict(recogniser.settings) | {"descriptor": recogniser.descriptor.name, "train": train}
    settings["network"] = (
        recogniser.settings.network and recogniser.settings.network.name
    )  # no path in a report
    return {"settings": settings, "versions": versions()}


def rates_by_angle(outcomes: list[Outcome]) -> Figures:
    def row(angle: int, group: list[Outcome]) -> Figures:
        rates = Rates.of(group)
        return {"degrees": angle, "probes": len(group), "rank1": rates.rank1, "named": rates.named}

    return {
        key: [row(*item) for item in by_angle(outcomes, axis).items()]
        for axis, key in enumerate(("by_yaw", "by_pitch"))
    }
