"""One sequence of the Biwi Kinect Head Pose Database."""

import logging
from collections.abc import Callable
from pathlib import Path

from headturn.core.depth import Depth
from headturn.errors import HeadturnError
from headturn.sources.biwi_depth import read_depth
from headturn.sources.biwi_files import colour_files, read_calibration, read_pose
from headturn.sources.frame import Frame, TruePose
from headturn.sources.images import ImageSequence, load_frame
from headturn.sources.kinect_geometry import COLOUR_CAMERA, DEPTH_CAMERA, DEPTH_TO_COLOUR_MM
from headturn.sources.source import NOMINAL_FPS

logger = logging.getLogger(__name__)


class BiwiSequence(ImageSequence):
    """Colour, with whichever of depth, true pose and calibration the folder has."""

    def __init__(self, folder: Path) -> None:
        files = colour_files(folder)
        super().__init__(str(folder), list(files.values()))
        self.numbers = list(files)  # Biwi's frame number at each position
        self._colour = read_calibration(folder / "rgb.cal")
        depth = read_calibration(folder / "depth.cal")
        self._depth_camera = depth.camera if depth else DEPTH_CAMERA

    def frame_at(self, position: int) -> Frame:
        number = self.numbers[position]
        return Frame(
            number,
            time_s=self.time_at(position),
            rgb=load_frame(self._files[position]),
            depth=self._read_beside(position, "depth.bin", self._read_depth),
            intrinsics=self._colour.camera if self._colour else None,
            truth=self.truth_at(position),
            file=self._files[position],
        )

    def time_at(self, position: int) -> float:
        known = min(position, len(self.numbers) - 1)
        return (self.numbers[known] + position - known - self.numbers[0]) / NOMINAL_FPS

    def truth_at(self, position: int) -> TruePose | None:
        """A frame's true pose, without decoding its images."""
        return self._read_beside(position, "pose.txt", lambda path: read_pose(path, self._colour))

    def _read_depth(self, path: Path) -> Depth | None:
        image_mm = read_depth(path)
        if image_mm is None:
            return None
        if self._colour:
            return Depth(image_mm, self._depth_camera, *self._colour)
        return Depth(image_mm, self._depth_camera, COLOUR_CAMERA, translation_mm=DEPTH_TO_COLOUR_MM)

    def _read_beside[Extra](
        self, position: int, ending: str, read: Callable[[Path], Extra | None]
    ) -> Extra | None:
        colour_file = self._files[position]
        try:
            return read(colour_file.with_name(colour_file.stem[: -len("rgb")] + ending))
        except HeadturnError as error:
            logger.warning("Kept only the rest of a frame: %s", error)  # colour is all that recognition needs
            return None
