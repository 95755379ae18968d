"""From what the user typed to a source. Each reader is imported on demand, since FFmpeg loads slowly."""

import re
from contextlib import suppress
from pathlib import Path

from headturn.errors import HeadturnError
from headturn.sources.addresses import is_url
from headturn.sources.biwi_files import colour_files, sequence_folders
from headturn.sources.source import Source
lazy from headturn.sources.biwi import BiwiSequence
lazy from headturn.sources.images import ImageSequence
lazy from headturn.sources.kinect import Kinect
lazy from headturn.sources.photo_folders import has_photo_suffix, is_video, media_files, photo_files
lazy from headturn.sources.stream import Stream
lazy from headturn.sources.video import VideoFile
lazy from headturn.sources.webcam import Webcam


def open_source(
    text: str, *, resolution_wh: tuple[int, int] | None = None, keep_trying: bool = False
) -> Source:
    """Open a camera index, `kinect`, a stream URL, a video file, a Biwi sequence or a folder of images.

    A live source connects when its `frames` are first asked for. If that fails, `frames` raises the reason,
    or with `keep_trying` shows it in `status` and waits. `resolution_wh` is what a webcam is asked for.
    """
    if _is_camera_index(text):
        return Webcam(int(text), resolution_wh, keep_trying)
    if text.casefold() == "kinect":
        return Kinect(keep_trying)
    if is_url(text):
        return Stream(text.strip(), keep_trying)
    path = Path(text)
    with suppress(OSError):  # a name too long, or a folder that may not be entered
        if text and path.is_dir():
            return _open_folder(path)
        if path.is_file():
            return _open_file(path)
    shown = re.sub(r":[^\\]*@", ":***@", text)  # it may be a mistyped address, with its password
    raise HeadturnError(
        f"No file or folder '{shown}' can be read; "
        "give a camera's number, 'kinect', a video, a folder of images or a stream's URL."
    )


def is_live(text: str) -> bool:
    """Whether it names a camera or a stream, which has no end of its own."""
    return _is_camera_index(text) or text.casefold() == "kinect" or is_url(text)


def expand_source(text: str) -> list[str]:
    """The sequences in Biwi's root, or the videos in a folder that has no photos; or else itself."""
    if not text or colour_files(Path(text)):
        return [text]
    return [str(path) for path in sequence_folders(Path(text)) or _only_videos(Path(text))] or [text]


def _only_videos(folder: Path) -> list[Path]:
    files = media_files(folder) if folder.is_dir() else []
    return files if all(map(is_video, files)) else []


def _is_camera_index(text: str) -> bool:
    # Biwi's sequences are named 01 to 24, so only a sequence of that name comes before a camera.
    return text.isdecimal() and len(text) <= 4 and not colour_files(Path(text))


def _open_file(path: Path) -> Source:
    if has_photo_suffix(path) and path.suffix.lower() != ".gif":
        return ImageSequence(str(path), [path])
    return VideoFile(path)


def _open_folder(folder: Path) -> Source:
    if colour_files(folder):
        return BiwiSequence(folder)
    if sequences := sequence_folders(folder):
        raise HeadturnError(f"{folder} holds Biwi sequences; choose one, such as {sequences[0]}.")
    if not (photos := photo_files(folder)) and (videos := _only_videos(folder)):
        raise HeadturnError(f"{folder} holds videos; choose one, such as {videos[0]}.")
    return ImageSequence(str(folder), photos)
