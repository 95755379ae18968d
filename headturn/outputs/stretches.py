"""What a scan found, as a table, as subtitles and as a clip."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import groupby, pairwise, takewhile
from pathlib import Path

from headturn.atomic import replacing
from headturn.destinations import Kind, check_destination, explaining_failure
from headturn.errors import HeadturnError
from headturn.models.store import Progress
from headturn.outputs.csv_files import Row
from headturn.pipeline.hindsight.tracks import Stretch
lazy from headturn.sources.video import VideoFile
lazy from headturn.sources.video_writer import VideoWriter

STRETCH_COLUMNS = ("file", "name", "stranger", "start", "end")
# The format has no room for a mark, and a film's own subtitles must not pass for ours.
SUBTITLES = Kind("known to be Headturn's own", re.compile(b"(?!)"))
CLIP_MARK = "Clip cut by Headturn"
_MARKUP = re.compile(r"(?<=[<{\\&])")  # a joiner after it keeps a player from obeying it


def stretch_rows(stretches: Iterable[Stretch]) -> list[Row]:
    return [list(stretch.as_json().values()) for stretch in stretches]


def write_subtitles(stretches: Sequence[Stretch], path: str | Path, *, force: bool = False) -> int:
    """An SRT file with the names of whoever is in view in one video. Gives the number of cues."""
    files, path = {stretch.file for stretch in stretches}, Path(path)
    if len(files) > 1:
        raise HeadturnError("Subtitles are for one video; scan that one alone.")
    check_destination(path, SUBTITLES, force=force, inputs=files)
    named = [(s.start, s.end, s.name) for s in stretches if s.name and s.start is not None and s.end]
    cues: list[str] = []
    for start_s, end_s in pairwise(sorted({time_s for start, end, _ in named for time_s in (start, end)})):
        if names := ", ".join(name for start, end, name in named if start <= start_s < end):
            text = _MARKUP.sub("\N{WORD JOINER}", names)
            cues.append(f"{len(cues) + 1}\n{_srt_time(start_s)} --> {_srt_time(end_s)}\n{text}\n\n")
    with explaining_failure(path), replacing(path) as file:
        file.write("".join(cues).encode())
    return len(cues)


def write_clip(
    stretches: Sequence[Stretch], path: str | Path, *, force: bool = False, progress: Progress | None = None
) -> float:
    """One video of these stretches in turn, with their sound, whole or not at all. Gives its seconds."""
    timed = [stretch for stretch in stretches if stretch.start is not None]
    if not timed:
        raise HeadturnError("There is no clip to cut, since they are in none of these videos.")
    files = sorted({stretch.file for stretch in timed})
    total_s, done_s = sum(stretch.seconds for stretch in timed), 0.0
    with VideoWriter(path, force=force, sources=files, mark=CLIP_MARK, is_copy=True) as writer:
        for file, in_file in groupby(timed, lambda stretch: stretch.file):
            with VideoFile(Path(file)) as video:
                for stretch in in_file:
                    writer.cut()
                    start, end_s = video.position_at(stretch.start or 0), stretch.end or 0
                    with closing(video.frames(start)) as frames:
                        for frame in takewhile(lambda frame: frame.time_s < end_s, frames):  # noqa: B023
                            until_s = video.time_at(frame.number + 1)
                            writer.write(frame.rgb, frame.time_s, Path(file), until_s)
                            done_s += until_s - frame.time_s
                            if progress:
                                progress("Cutting the clip", int(done_s * 10), math.ceil(total_s * 10))
    return done_s


def _srt_time(time_s: float) -> str:
    """Rounded down, so that a cue is on for its first frame and off for the one after its last."""
    seconds, milliseconds = divmod(math.floor(round(time_s * 1000, 2)), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"
