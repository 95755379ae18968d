"""From what the user typed to a source. Each reader is imported on demand, since FFmpeg loads slowly."""

from pathlib import Path

from headturn.errors import HeadturnError
from headturn.sources.addresses import is_url
from headturn.sources.source import Source


def open_source(
    text: str, *, resolution_wh: tuple[int, int] | None = None, keep_trying: bool = False
) -> Source:
    """Open a camera index, `kinect`, a stream URL, a video file, a Biwi sequence or a folder of images.

    A live source connects when its `frames` are first asked for. If that fails, `frames` raises the reason,
    or with `keep_trying` shows it in `status` and waits. `resolution_wh` is what a webcam is asked for.
    """
    if _is_camera_index(text):
        from headturn.sources.webcam import Webcam

        return Webcam(int(text), resolution_wh, keep_trying)
    if text.casefold() == "kinect":
        from headturn.sources.kinect import Kinect

        return Kinect(keep_trying)
    if is_url(text):
        from headturn.sources.stream import Stream

        return Stream(text.strip(), keep_trying)
    path = Path(text)
    try:
        if text and path.is_dir():
            return _open_folder(path)
        if not path.is_file():
            raise HeadturnError(
                f"There is no file or folder '{text}'; "
                "give a camera's number, 'kinect', a video, a folder of images or a stream's URL."
            )
    except OSError as error:
        raise HeadturnError(f"{text} cannot be read ({error.strerror}); check the path.") from None
    from headturn.sources.video import VideoFile

    return VideoFile(path)


def expand_source(text: str) -> list[str]:
    """The sequences in Biwi's root; for anything else, itself."""
    if not text or _is_camera_index(text) or is_url(text):
        return [text]
    from headturn.sources.biwi import sequence_folders

    return [str(folder) for folder in sequence_folders(Path(text))] or [text]


def _is_camera_index(text: str) -> bool:
    # Biwi's sequences are named 01 to 24, and a folder that exists is what the user meant.
    return text.isdecimal() and len(text) <= 4 and not Path(text).is_dir()


def _open_folder(folder: Path) -> Source:
    from headturn.sources.biwi import BiwiSequence, colour_files, sequence_folders
    from headturn.sources.images import ImageFolder

    if colour_files(folder):
        return BiwiSequence(folder)
    if sequences := sequence_folders(folder):
        raise HeadturnError(f"{folder} holds Biwi sequences; choose one, such as {sequences[0]}.")
    return ImageFolder(folder)
