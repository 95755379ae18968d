"""A 3D head, drawn at whatever pose is asked for."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from psygnal import Signal

from headturn.app.gui.state.work import Latest, Worker
from headturn.core.arrays import Image
from headturn.core.head import Head
from headturn.core.renderer import BACKGROUND, portrait
from headturn.core.rotation import Pose


class Turntable:
    mounted = Signal()  # another head, or none
    turned = Signal()

    def __init__(self, worker: Worker) -> None:
        self.head: Head | None = None
        self.view_rgba: Image | None = None
        self._turning = Latest(worker)

    def mount(self, head: Head | None) -> None:
        self._turning.discard()
        self.head, self.view_rgba = head, None
        self.mounted.emit()

    def turn(self, pose: Pose, size_px: int) -> None:
        if self.head:
            self._turning.submit(partial(_cut_out, self.head, pose, size_px), self._show)

    def _show(self, view_rgba: Image) -> None:
        self.view_rgba = view_rgba
        self.turned.emit()


def _cut_out(head: Head, pose: Pose, size_px: int) -> Image:
    # An alpha channel in the texture tells the head from its background.
    opaque = np.pad(head.texture, ((0, 0), (0, 0), (0, 1)), constant_values=255)
    view = portrait(replace(head, texture=opaque), pose, size_px)
    covered = np.where(view[:, :, 3] == BACKGROUND, np.uint8(0), np.uint8(255))
    # Shrunk before it is blurred, so that the soft edge shows none of the background.
    view[:, :, 3] = cv2.blur(cv2.erode(covered, np.ones((3, 3), np.uint8)), (3, 3))
    return view
