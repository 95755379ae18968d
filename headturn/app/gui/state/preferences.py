"""The choices that are remembered from one run to the next."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from psygnal import Signal

from headturn.app.gui.state.work import Worker
from headturn.core.pose import USUAL_FIELD_OF_VIEW_DEG
from headturn.pipeline.settings import ClassifierName, DescriptorName, Settings, Strictness

Theme = Literal["system", "light", "dark"]
Absence = Literal["default", "3", "10", "30", "120", "600"]  # seconds
Resolution = Literal["default", "640x480", "1280x720", "1920x1080"]
ADVANCED_CHOICES = ("descriptor", "network", "classifier", "fov_deg")


@dataclass(frozen=True)
class Choices:
    source: str = ""
    descriptor: DescriptorName = "learned"
    network: str = ""  # the path of the user's own
    strictness: Strictness = "balanced"
    classifier: ClassifierName = "cdm"
    resolution: Resolution = "default"
    fov_deg: float = USUAL_FIELD_OF_VIEW_DEG
    absence: Absence = "default"
    ask_turn: bool = False
    theme: Theme = "system"
    mirror: bool = True
    mesh: bool = False
    axes: bool = False
    panel: bool = True
    advanced: bool = False
    geometry: str = ""  # the window's size and place, as Qt encodes them

    @property
    def absence_s(self) -> float | None:
        return None if self.absence == "default" else float(self.absence)

    @property
    def resolution_wh(self) -> tuple[int, int] | None:
        width, _, height = self.resolution.partition("x")
        return (int(width), int(height)) if height else None


class Preferences:
    """given: the command line's settings. Each holds for this run, until another is chosen."""

    changed = Signal()

    def __init__(
        self, choices: Choices, given: Settings, save: Callable[[Choices], object], worker: Worker
    ) -> None:
        self.choices = choices
        self._given, self._save, self._worker = given, save, worker
        self._is_paper = given.paper
        self._is_research_source = self._source_wants_advanced = False

    @property
    def settings(self) -> Settings:
        choices, given = self.choices, self._given
        # None is `learned` too, but falls back when its model cannot be had.
        remembered = None if choices.descriptor == "learned" else choices.descriptor
        fov_deg = given.fov_deg or (None if choices.fov_deg == USUAL_FIELD_OF_VIEW_DEG else choices.fov_deg)
        common = Settings(strictness=choices.strictness, classifier=choices.classifier, fov_deg=fov_deg)
        if self._is_paper:
            return replace(common, descriptor="pixels", paper=True)
        if given.network:
            return replace(common, network=given.network)
        descriptor = given.descriptor or remembered
        own = Path(choices.network) if choices.network and descriptor in (None, "learned") else None
        return replace(common, descriptor=descriptor, network=own)

    @property
    def is_advanced(self) -> bool:
        """Whether to show what only researchers need. A setting that is in force is never hidden."""
        is_in_force = self.settings != Settings(strictness=self.choices.strictness)
        return self.choices.advanced or self._source_wants_advanced or is_in_force

    def set_advanced(self, advanced: bool) -> None:
        """Turning it off puts the settings that it hides back to their defaults."""
        self._source_wants_advanced = False
        hidden = () if advanced else ADVANCED_CHOICES
        self.choose(advanced=advanced, **{name: getattr(Choices(), name) for name in hidden})

    def set_paper(self, paper: bool) -> None:
        """For this run only, since it is much the weaker."""
        self._is_paper = paper
        self._source_wants_advanced = True  # or else the switch would vanish under the pointer
        self.changed.emit()

    def set_network(self, file: Path | None) -> None:
        """None is the built-in networks."""
        self.choose(descriptor="learned", network=str(file.absolute()) if file else "")

    def follow_source(self, *, is_research: bool) -> None:
        if is_research != self._is_research_source:
            self._is_research_source = self._source_wants_advanced = is_research
            self.changed.emit()

    def choose(self, **changes: Any) -> None:
        if "descriptor" in changes:
            self._given, self._is_paper = Settings(fov_deg=self._given.fov_deg), False
        if "fov_deg" in changes:
            self._given = replace(self._given, fov_deg=None)
        chosen = replace(self.choices, **changes)
        if chosen != self.choices:
            self.choices = chosen
            self._worker.submit(lambda: self._save(chosen))
        self.changed.emit()
