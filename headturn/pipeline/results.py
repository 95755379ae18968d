"""What the pipeline reports."""

from dataclasses import dataclass, field, replace
from typing import Any

from headturn.core.decision import Decision
from headturn.core.depth import FLATNESS_RANGE_MM, DepthReading, measure_depth
from headturn.core.dictionary import Match
from headturn.core.evidence import Probe
from headturn.core.face import Box, Face
from headturn.core.lattice import Cell
from headturn.core.rotation import Pose
from headturn.sources.frame import Frame


@dataclass(frozen=True, eq=False)
class FaceResult:
    decision: Decision
    pose: Pose  # in the camera's axes
    face: Face = field(repr=False)
    match: Match = field(repr=False)
    probe: Probe = field(repr=False)  # in a video, pooled over the track
    track: int | None = None
    depth: DepthReading | None = None
    moved_flat: bool | None = None  # what its track's parallax says

    @property
    def flat(self) -> bool | None:
        """True for a picture, False for a head, None without evidence. Depth decides, within its range."""
        if self.depth and self.depth.distance_mm <= FLATNESS_RANGE_MM:
            return self.depth.flat
        return self.moved_flat

    @property
    def name(self) -> str | None:
        """None is unknown."""
        return self.decision.named.name if self.decision.named else None

    @property
    def person_id(self) -> int | None:
        """The named person's id in the gallery. Unlike the name, it never changes or passes on."""
        return self.decision.named.person_id if self.decision.named else None

    @property
    def box(self) -> Box:
        return self.face.box

    @property
    def cell(self) -> Cell:
        """Whose block was matched. It follows how the face looks, which off the centre is not `pose`."""
        return self.match.cell or Cell.nearest(self.face.pose)

    @property
    def best(self) -> str | None:
        """The nearest enrolled person, whatever the decision."""
        return self.match.candidates[0].name if self.match.candidates else None

    @property
    def score(self) -> float:
        """The similarity to `best`, from -1 to 1. It is not a probability."""
        return self.match.candidates[0].similarity if self.match.candidates else 0.0

    def with_depth_of(self, frame: Frame) -> FaceResult:
        """The same, with what the frame's depth image says of it, if it has one."""
        return (
            replace(self, depth=measure_depth(frame.depth, self.face.landmarks[:, :2]))
            if frame.depth
            else self
        )

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "box": [round(value) for value in self.box],
            **{axis: round(angle, 2) for axis, angle in self.pose._asdict().items()},
            "cell": list(self.cell),
            "name": self.name,
            "best": self.best,
            "score": round(self.score, 4),
            "representation_error": round(self.match.error, 4),
        }
        if self.track is not None:
            fields["track"] = self.track
        if self.depth:
            fields["distance_mm"] = round(self.depth.distance_mm)
        if self.depth or self.flat is not None:
            fields["flat"] = self.flat
        return fields


@dataclass(frozen=True, eq=False)
class FrameResult:
    frame: Frame = field(repr=False)
    faces: list[FaceResult]
    latency_s: float  # from the frame's arrival to this result
    stage_seconds: dict[str, float] = field(repr=False)
    live_tracks: frozenset[int] = frozenset()  # in view or hidden; a track that is absent has ended
    doubtful: list[Face] = field(default_factory=list, repr=False)  # whatever else may be a face
    is_cut: bool = False  # it begins another shot

    def as_json(self) -> dict[str, Any]:
        faces = [face.as_json() for face in self.faces]
        return {"frame": self.frame.number, "time": round(self.frame.time_s, 4), "faces": faces}
