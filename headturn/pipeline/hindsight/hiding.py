"""A copy of a video or a photo in which everyone is hidden but the people who are kept."""

from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.models.store import Progress
from headturn.pipeline.faces.quality import LIKELY_FACE
from headturn.pipeline.hindsight.covers import SAME_PLACE_IOU, Covers, covers_of, iou
from headturn.pipeline.hindsight.scanning import enrolled
from headturn.pipeline.hindsight.tracks import Hindsight
from headturn.pipeline.recogniser import Recogniser
from headturn.sources.frame import Frame
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import is_video
from headturn.sources.photo_writer import PhotoWriter
from headturn.sources.video import VideoFile
from headturn.sources.video_writer import VideoWriter

MARK = "Faces hidden by Headturn"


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
    people = [enrolled(recogniser, name) for name in ([keep] if isinstance(keep, str) else keep)]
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
        hindsight, doubtful = Hindsight(recogniser.descriptor.name, boxes=True), {}
        with closing(recogniser.watch(video.frames(), live=False, fast=True, thorough=True)) as results:
            for result in results:
                number = result.frame.number
                progress("Finding faces", number, video.frame_count)
                hindsight.add(result, video.label, video.time_at(number + 1))
                doubtful[number] = [face.box for face in result.doubtful]
        if not doubtful:
            raise HeadturnError(f"{source} has no frame that can be read; export it again as MP4.")
        sightings = {number: seen for (_, number), seen in hindsight.sightings.items()}
        covers, skipped = covers_of(sightings, doubtful, kept, video.times_s), video.skipped
        for frame in video.frames():
            progress("Hiding faces", frame.number, video.frame_count)
            if frame.number in covers:  # a damaged frame might decode only now, and was never searched
                rgb = covers[frame.number].over(frame.rgb)
                writer.write(rgb, frame.time_s, source, video.time_at(frame.number + 1))
        writer.play_out()
    found = {sighting.track.person_id for seen in sightings.values() for sighting in seen}
    names = [name for person_id, name in kept.items() if person_id in found]
    return Hidden(len(covers), sum(map(bool, covers.values())), names, skipped)


def _covers_in_photo(
    recogniser: Recogniser, rgb: Image, kept: Collection[int]
) -> tuple[Covers, set[int | None]]:
    """A photo has no second frame, so it is searched in every way that there is, and every way up."""
    faces, finder = recogniser.identify(rgb), recogniser.finder
    (as_frame,) = recogniser.watch([Frame(0, 0, rgb)], live=True, thorough=True)
    turned = [tile.turned(quarter_turns) for quarter_turns in (1, 2, 3) for tile in finder.tiles(rgb)]
    others = [
        *(face.box for face in as_frame.faces),
        *(face.box for face in as_frame.doubtful),
        *(face.box for face in finder.search(rgb, turned) if face.confidence >= LIKELY_FACE),
    ]
    unexplained = [box for box in others if all(iou(box, face.box) <= SAME_PLACE_IOU for face in faces)]
    hidden = [face.box for face in faces if face.person_id not in kept]
    spared = [face.box for face in faces if face.person_id in kept]
    return Covers(hidden + unexplained, [], spared), {face.person_id for face in faces}
