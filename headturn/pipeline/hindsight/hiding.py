"""A copy of a video or a photo in which everyone is hidden but the people who are kept."""

from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from headturn.core.arrays import Image
from headturn.core.face import Box
from headturn.errors import HeadturnError
from headturn.models.store import Progress
from headturn.parallel import ordered_map
from headturn.pipeline.faces.finder import LEAST_DETECTION, FaceFinder
from headturn.pipeline.faces.quality import LIKELY_FACE
from headturn.pipeline.hindsight.covers import Covers, VideoFaces, apart_from, covers_of
from headturn.pipeline.hindsight.tracks import Hindsight
from headturn.pipeline.recogniser import Recogniser
from headturn.sources.frame import Frame
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import is_video
from headturn.sources.photo_writer import PhotoWriter
from headturn.sources.video import VideoFile
from headturn.sources.video_writer import VideoWriter

MARK = "Faces hidden by Headturn"
_FAINT_BELOW = 0.8  # the doorway's weaker detections are mostly pieces of faces that are known


class Hidden(NamedTuple):
    frames: int  # 1 for a photo
    frames_covered: int  # those in which anything was hidden
    kept: list[str]  # those of the people to keep who were found
    skipped: int = 0  # damaged frames, which the copy lacks

    def in_words(self) -> str:
        where = f" in {self.frames_covered} of {self.frames} frames" if self.frames > 1 else ""
        hidden = f"Faces are hidden{where}" if self.frames_covered else "No face was found to hide"
        kept = f"; {', '.join(self.kept)} can be seen" if self.kept else ""
        return f"{hidden}{kept}. Look it over before you share it."


def hide(
    recogniser: Recogniser,
    source: str | Path,
    output: str | Path,
    keep: str | Iterable[str] = (),
    *,
    force: bool = False,
    progress: Progress | None = None,
) -> Hidden:
    """Write the copy whole or not at all. force: replace a file that Headturn did not write."""
    people = [recogniser.gallery.enrolled(name) for name in ([keep] if isinstance(keep, str) else keep)]
    kept, source, output = {person.id: person.name for person in people}, Path(source), Path(output)
    if not source.is_file():
        raise HeadturnError(f"{source} is not a file; give one video or one photo.")
    if is_video(source):
        return _hide_in_video(recogniser, source, output, kept, force, progress or (lambda *_: None))
    writer, rgb = PhotoWriter(output, MARK, force=force, source=source), load_photo(source)
    covers, found = _covers_in_photo(recogniser, rgb, kept)
    writer.write(covers.over(rgb))
    return Hidden(1, int(bool(covers)), [name for person_id, name in kept.items() if person_id in found])


def _hide_in_video(
    recogniser: Recogniser, source: Path, output: Path, kept: dict[int, str], force: bool, progress: Progress
) -> Hidden:
    """Read twice, since a face is covered before it is found, and spared before it is named."""
    with (
        VideoWriter(output, force=force, sources=[source], mark=MARK, is_copy=True) as writer,
        VideoFile(source) as video,
    ):
        faces = faces_in_video(recogniser, video, progress)
        if not faces.sightings:
            raise HeadturnError(f"{source} has no frame that can be read; export it again as MP4.")
        covers, skipped = covers_of(faces, kept), video.skipped
        for frame in video.frames():
            progress("Hiding faces", frame.number, video.frame_count)
            if frame.number in covers:  # a damaged frame might decode only now, and was never searched
                rgb = covers[frame.number].over(frame.rgb)
                writer.write(rgb, frame.time_s, source, video.time_at(frame.number + 1))
        writer.play_out()
    found = {sighting.track.person_id for seen in faces.sightings.values() for sighting in seen}
    names = [name for person_id, name in kept.items() if person_id in found]
    return Hidden(len(covers), sum(map(bool, covers.values())), names, skipped)


def faces_in_video(recogniser: Recogniser, video: VideoFile, progress: Progress) -> VideoFaces:
    """Tracks say who is who. The detector alone searches every frame in full, for whatever they lack."""
    hindsight, faces = Hindsight(boxes=True), VideoFaces(video.times_s)

    def searched(frame: Frame) -> Frame:
        faces.doubtful[frame.number], faces.faint[frame.number] = _detected(recogniser.finder, frame.rgb)
        return frame

    with (
        closing(ordered_map(searched, video.frames())) as frames,
        closing(recogniser.watch(frames, live=False, fast=True)) as results,
    ):
        for result in results:
            number = result.frame.number
            progress("Finding faces", number, video.frame_count)
            hindsight.add(result, video.label, video.time_at(number + 1))
            faces.doubtful[number] += [face.box for face in result.doubtful]
            if result.is_cut:
                faces.cuts.add(number)
    faces.sightings = {number: seen for (_, number), seen in hindsight.sightings.items()}
    return faces


def _covers_in_photo(
    recogniser: Recogniser, rgb: Image, kept: Collection[int]
) -> tuple[Covers, set[int | None]]:
    """A photo has no second frame, so it is searched every way up."""
    faces, finder = recogniser.identify(rgb), recogniser.finder
    turned = [tile.turned(quarter_turns) for quarter_turns in (1, 2, 3) for tile in finder.tiles(rgb)]
    others = [face.box for face in finder.search(rgb, turned) if face.confidence >= LIKELY_FACE]
    (doubtful, faint), known = _detected(finder, rgb), [face.box for face in faces]
    doubtful = apart_from(doubtful + others, known)
    hidden = [face.box for face in faces if face.person_id not in kept]
    spared = [face.box for face in faces if face.person_id in kept]
    covers = Covers(hidden + doubtful, apart_from(faint, spared), spared)
    return covers, {face.person_id for face in faces}


def _detected(finder: FaceFinder, rgb: Image) -> tuple[list[Box], list[Box]]:
    """Clear and faint boxes, with no second opinion: it would refuse the smallest and most hidden faces."""
    found = sorted(finder.detect(rgb, finder.tiles(rgb)), key=lambda detection: -detection.confidence)
    faint = [each.box for each in found if LEAST_DETECTION <= each.confidence < _FAINT_BELOW]
    return [each.box for each in found if each.confidence >= _FAINT_BELOW], faint
