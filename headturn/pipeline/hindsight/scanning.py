"""Who is in which of many videos and photos, and when."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2

from headturn.core.arrays import Image
from headturn.errors import HeadturnError, error_as_result
from headturn.gallery.records import Person
from headturn.models.store import Progress
from headturn.parallel import ordered_map
from headturn.pipeline.hindsight.tracks import Hindsight, Stretch
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FrameResult
from headturn.plurals import count_of
from headturn.sources.frame import Frame
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import is_video, media_files
lazy from headturn.sources.video import VideoFile

# Of a thumbnail's mean, from one file's last frame to the next one's first. A crowd's movement stays below.
_SAME_SHOT_LEVELS, _THUMBNAIL_WH = 4, (32, 24)
_STEPS = 1000


class _Place(NamedTuple):
    """Where a frame is in the files."""

    take: int  # the same for files that go on from one another
    file: Path
    number: int
    time_s: float
    until_s: float
    share: float  # of its file, up to here


class Scan:
    """The people in videos, photos and folders of both. It enrols nobody, and writes nothing.

    faces: keep everyone's best view in memory, so that `hindsight.name` can enrol a stranger.
    """

    def __init__(self, recogniser: Recogniser, paths: Iterable[str | Path], *, faces: bool = False) -> None:
        self.hindsight = Hindsight(faces=faces)
        self.problems: list[HeadturnError] = []  # files that could not be read, or only in part
        self.files = list(
            {file.resolve(): file for path in paths for file in self._files_in(Path(path))}.values()
        )
        self._recogniser = recogniser

    def run(self, progress: Progress | None = None) -> None:
        """Read the files. If this is stopped, what has been found so far can still be asked for."""
        videos = [file for file in self.files if is_video(file)]
        photos = [file for file in self.files if not is_video(file)]
        sizes = {file: file.stat().st_size + 1 for file in self.files}
        total, done, last = sum(sizes.values()), 0, None

        def advance(file: Path, share: float) -> None:
            nonlocal done, last
            if file != last:
                done, last = done + (sizes[last] if last else 0), file
            if progress:
                steps = int(_STEPS * (done + share * sizes[file]) / total)
                progress(f"Scanning {count_of(len(self.files), 'file')}", steps, _STEPS)

        try:
            for file, share in self._read_photos(photos):
                advance(file, share)
            for file, share in self._read_videos(videos):
                advance(file, share)
        finally:
            self.hindsight.break_off()

    def stretches(self, person: str | None = None) -> list[Stretch]:
        """Everyone's or one person's, under the names that they have now, in the order of the files."""
        wanted = None if person is None else self._recogniser.gallery.enrolled(person).id
        everyone = self.in_order(self._recogniser.gallery.roster().find)
        return [stretch for stretch in everyone if wanted in (None, stretch.visitor)]

    def in_order(self, find: Callable[[int], Person | None]) -> list[Stretch]:
        """`stretches`, for a caller who has the people at hand, and must not wait for the gallery."""
        order = {str(file): place for place, file in enumerate(self.files)}
        return sorted(self.hindsight.stretches(find), key=lambda stretch: order[stretch.file])

    def _files_in(self, path: Path) -> list[Path]:
        files = media_files(path) if path.is_dir() else [path] * path.is_file()
        if not files:
            problem = "holds no videos or photos" if path.is_dir() else "is no file or folder"
            self.problems.append(HeadturnError(f"{path} {problem}; check the path."))
        return files

    def _read_photos(self, files: list[Path]) -> Iterator[tuple[Path, float]]:
        def recognise(file: Path) -> FrameResult:
            rgb = load_photo(file)
            return FrameResult(Frame(0, 0, rgb), self._recogniser.identify(rgb), 0, {})

        self._recogniser.refresh()
        with closing(ordered_map(error_as_result(recognise), files)) as results:
            for file, result in zip(files, results, strict=True):
                if isinstance(result, HeadturnError):
                    self.problems.append(result)
                else:
                    self.hindsight.add(result, str(file))
                yield file, 1

    def _read_videos(self, files: list[Path]) -> Iterator[tuple[Path, float]]:
        """Cameras cut a long take into files, so tracks go on wherever the picture does."""
        places: deque[_Place] = deque()

        def noted(take: Iterable[tuple[_Place, Frame]]) -> Iterator[Frame]:
            for place, frame in take:
                places.append(place)
                yield frame

        for _, take in groupby(self._frames(files), lambda each: each[0].take):
            with closing(self._recogniser.watch(noted(take), live=False, fast=True)) as results:
                for result in results:
                    place = places.popleft()
                    frame = replace(result.frame, number=place.number, time_s=place.time_s)
                    self.hindsight.add(replace(result, frame=frame), str(place.file), place.until_s)
                    yield place.file, place.share
            self.hindsight.break_off()

    def _frames(self, files: list[Path]) -> Iterator[tuple[_Place, Frame]]:
        """Their times go on from file to file."""
        take, offset_s, last_rgb = 0, 0.0, None
        for file in files:
            try:
                with VideoFile(file) as video:
                    for count, frame in enumerate(video.frames()):
                        if not (count or _goes_on(last_rgb, frame.rgb)):
                            take, offset_s = take + 1, 0.0
                        last_rgb, until_s = frame.rgb, video.time_at(frame.number + 1)
                        share = (frame.number + 1) / len(video.times_s)
                        place = _Place(take, file, frame.number, frame.time_s, until_s, share)
                        yield place, replace(frame, time_s=offset_s + frame.time_s)
                    offset_s += video.time_at(len(video.times_s))
                    if video.skipped:
                        raise HeadturnError(f"{file} has {count_of(video.skipped, 'damaged frame')}.")
            except HeadturnError as error:
                self.problems.append(error)


def scan(recogniser: Recogniser, *paths: str | Path, progress: Progress | None = None) -> Scan:
    """Read videos, photos and folders of both. A damaged file goes into `problems`, and stops nothing."""
    found = Scan(recogniser, paths)
    found.run(progress)
    return found


def _thumbnail(rgb: Image) -> cv2.typing.MatLike:
    """Enough of a frame to tell one shot from another."""
    step = max(len(rgb) // (4 * _THUMBNAIL_WH[1]), 1)
    return cv2.resize(rgb[::step, ::step], _THUMBNAIL_WH, interpolation=cv2.INTER_AREA)


def _goes_on(last: Image | None, first: Image) -> bool:
    if last is None or last.shape != first.shape:
        return False
    return bool(cv2.absdiff(_thumbnail(last), _thumbnail(first)).mean() < _SAME_SHOT_LEVELS)
