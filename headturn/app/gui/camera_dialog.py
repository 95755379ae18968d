"""Adding a camera, or changing one: its address is tried, and its picture shown, before it is saved."""

import threading
from contextlib import closing
from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QPixmap
from PyQt6.QtWidgets import QWidget

from headturn.app.gui.address_dialog import WIDTH_PX, Address, AddressDialog, captioned, field
from headturn.app.gui.images import to_qimage
from headturn.app.gui.state.work import Background
from headturn.app.gui.widgets import label
from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.pipeline.cameras.saved import Camera, Cameras
from headturn.sources.opening import open_source
from headturn.sources.source import Source

PATIENCE_S = 20.0  # a camera may take this long over its first key frame
PICTURE_WH = WIDTH_PX - 40, 216
EXAMPLE = "rtsp://192.168.1.20:554/stream"
ADVICE = (
    "Give its RTSP, MJPEG or snapshot address, which its manual has, or a webcam's number, such as 0. "
    "The password is kept on this computer, and never shown."
)


class CameraDialog(AddressDialog):
    """camera: the one to change, if any. address: what to start with for a new one."""

    saved = pyqtSignal(object)  # the Camera

    def __init__(
        self,
        parent: QWidget,
        cameras: Cameras,
        background: Background,
        camera: Camera | None = None,
        address: str = "",
    ) -> None:
        known = camera or Camera(address)
        super().__init__(parent, background, EXAMPLE, known.address, known.source)
        self._cameras, self._camera = cameras, camera
        self._source: Source | None = None
        self._tried: str | None = None  # the address whose outcome is showing
        self.name = field("Name", known.name or "", "Such as Front door")
        self.picture = label(centred=True)
        self.picture.setAccessibleName("The camera's picture")
        self.picture.hide()
        self._lay_out(
            "Change the camera" if camera else "Add a camera", ADVICE, captioned(self.name), self.picture
        )
        self._forget_outcome()
        self.name.setFocus()

    def done(self, result: int) -> None:
        self._interrupt()
        super().done(result)

    def _try(self) -> None:
        self._interrupt()
        self.picture.hide()
        address = self.typed
        try:
            if not address:
                raise HeadturnError("Give the camera's address.")
            source = self._source = open_source(address)
        except HeadturnError as error:
            return self._fail(error)
        self.confirm.setEnabled(False)
        return self._run(
            f"Trying {source.label}…", partial(_first_picture, source), partial(self._show, address)
        )

    def _show(self, address: str, outcome: Image | HeadturnError) -> None:
        self._tried = address
        self.confirm.setEnabled(True)
        if isinstance(outcome, HeadturnError):
            self.confirm.setText("Save anyway")  # it may only be switched off
            self.address.setFocus()
            self.attempt.setDefault(True)
            return self._fail(outcome)
        keep, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        self.picture.setPixmap(QPixmap.fromImage(to_qimage(outcome).scaled(*PICTURE_WH, keep, smooth)))
        self.picture.show()
        self.confirm.setText("Save")
        self.confirm.setFocus()
        self.confirm.setDefault(True)
        height, width = outcome.shape[:2]
        return self._tell(f"It works, at {width} \N{MULTIPLICATION SIGN} {height} pixels.")

    def _save(self) -> None:
        name, address = self.name.text(), self.typed
        if address != self._tried:
            self._try()
        elif self._camera:
            is_same = address == Address.of(self._camera.address).joined()  # then it need not reconnect
            change = partial(self._cameras.change, self._camera.title, name=name)
            self._run("Saving…", partial(change, address=None if is_same else address), self._finish)
        else:
            self._run("Saving…", partial(self._cameras.add, name, address), self._finish)

    def _finish(self, camera: Camera) -> None:
        self.saved.emit(camera)
        self.accept()

    def _forget_outcome(self) -> None:
        self._interrupt()
        self.picture.hide()
        is_unchanged = self._camera is not None and self.typed == Address.of(self._camera.address).joined()
        self._tried = self.typed if is_unchanged else None
        self.confirm.setText("Save" if is_unchanged else "Connect")
        self.confirm.setEnabled(True)
        self.confirm.setDefault(True)
        super()._forget_outcome()

    def _interrupt(self) -> None:
        if self._source:
            self._source.interrupt()


def _first_picture(source: Source) -> Image | HeadturnError:
    limit = threading.Timer(PATIENCE_S, source.interrupt)
    limit.start()
    try:
        with source, closing(source.frames()) as frames:
            frame = next(frames, None)
    except HeadturnError as error:
        return error
    finally:
        limit.cancel()
    return frame.rgb if frame else HeadturnError(f"{source.label} sent no picture; check the address.")
