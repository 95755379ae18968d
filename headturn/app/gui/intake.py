"""What is dropped on the window, or pasted into it."""

import io
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QBuffer, QMimeData
from PyQt6.QtGui import QGuiApplication, QImage

from headturn.app.gui.state.files import Purpose, take_dropped
from headturn.app.gui.state.session import Session
from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.sources.photo import load_photo


def can_take(data: QMimeData | None) -> bool:
    return data is not None and (data.hasImage() or bool(_paths(data)))


def take(session: Session, data: QMimeData | None, purpose: Purpose) -> None:
    if data and (paths := _paths(data)):
        take_dropped(session, paths, purpose)
    elif data and isinstance(image := data.imageData(), QImage):
        session.draft.open(partial(_as_photo, image))
    else:
        session.notices.report(HeadturnError("There is no photo to paste; copy a picture or its file first."))


def paste(session: Session) -> None:
    clipboard = QGuiApplication.clipboard()
    take(session, clipboard.mimeData() if clipboard else None, "enrol")


def _paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _as_photo(image: QImage) -> Image:
    """Through the photo loader, so that transparency and the limits are as they are for a file."""
    png = QBuffer()
    image.save(png, "PNG", quality=100)
    return load_photo(io.BytesIO(png.data().data()))
