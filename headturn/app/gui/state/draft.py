"""Enrolling one face: from a photo or a frame, through choosing the face, to naming it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import cv2
import numpy as np
from psygnal import Signal

from headturn.app.gui.state.background import Latest, Worker
from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.notices import Notice, Notices
from headturn.core.arrays import Image
from headturn.core.face import Face
from headturn.core.head import Head
from headturn.core.renderer import BACKGROUND, portrait
from headturn.core.rotation import Pose
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.enrolment.portraits import Portrait, SeveralFaces, advice
from headturn.pipeline.recogniser import Recogniser

PREVIEW_PX = 1800


class Step(Enum):
    CHOOSE = auto()
    CAMERA = auto()
    PICK = auto()
    NAME = auto()
    BATCH = auto()


@dataclass(frozen=True, eq=False)
class Group:
    rgb: Image
    preview: Image  # small enough to draw without a stall
    faces: list[Face]


@dataclass(frozen=True, eq=False)
class EnrolmentPreview:
    portrait: Portrait
    head: Head  # its texture has an alpha channel, which tells the head from its background
    advice: str | None


class Draft:
    changed = Signal()
    begun = Signal()
    turned = Signal()
    saved = Signal()

    def __init__(self, engine: Engine, worker: Worker, notices: Notices) -> None:
        self.step = self._then = Step.CHOOSE
        self.name = ""  # whom the photo is for, if that is known beforehand
        self.is_busy = False
        self.group: Group | None = None
        self.preview: EnrolmentPreview | None = None
        self.view_rgba: Image | None = None
        self._engine, self._worker, self._notices = engine, worker, notices
        self._reading, self._turning = Latest(worker, self._fail), Latest(worker)

    def go_to(self, step: Step, name: str | None = None) -> None:
        """Let go of the photo, and show a step that needs none."""
        self._reading.discard()
        self._turning.discard()
        self.group = self.preview = self.view_rgba = None
        self.step, self.is_busy, self.name = step, False, self.name if name is None else name
        self._then = Step.CHOOSE
        self.changed.emit()

    def begin(self, step: Step, name: str | None = None) -> None:
        self.go_to(step, name)
        self.begun.emit()

    def look_away(self) -> None:
        """A photo that is half done waits for the user; a name alone must not catch the next photo."""
        if self.step in (Step.CHOOSE, Step.CAMERA):
            self.go_to(Step.CHOOSE, "")

    def open(
        self,
        load: Callable[[], Image],
        face: Face | None = None,
        name: str | None = None,
        then: Step = Step.CHOOSE,
    ) -> None:
        """`then` is the step that follows saving, or going back."""
        self.begin(Step.CHOOSE, name)
        self._then = then
        self._read(load, face)

    def pick(self, index: int) -> None:
        if group := self.group:
            self._read(lambda: group.rgb, group.faces[index])

    def back(self) -> None:
        if self.step == Step.NAME and self.group:
            self._show(self.group)
        else:
            self.go_to(self._then, "")

    def turn(self, pose: Pose, size_px: int) -> None:
        if self.preview:
            self._turning.submit(partial(_cut_out, self.preview.head, pose, size_px), self._show_view)

    def save(self, name: str) -> None:
        preview = self.preview
        if preview and not self.is_busy:
            self._set_busy(True)
            self._engine.when_ready(
                lambda ready: self._worker.submit(
                    partial(ready.enrol, name, preview.portrait), partial(self._finish, preview), self._fail
                )
            )

    def _read(self, load: Callable[[], Image], face: Face | None) -> None:
        self._notices.dismiss("error")
        self._set_busy(True)

        def study(recogniser: Recogniser) -> None:
            if self.is_busy:  # or else the user gave up while the recogniser was loading
                self._reading.submit(partial(_study, recogniser, load, face), self._show)

        self._engine.when_ready(study)

    def _show(self, found: Group | EnrolmentPreview) -> None:
        if isinstance(found, Group):
            self.step, self.group, self.preview = Step.PICK, found, None
        else:
            self.step, self.preview = Step.NAME, found
        self.view_rgba = None
        self._set_busy(False)

    def _show_view(self, view_rgba: Image) -> None:
        self.view_rgba = view_rgba
        self.turned.emit()

    def _finish(self, preview: EnrolmentPreview, enrolled: Enrolled) -> None:
        self._notices.confirm(enrolled.message)
        if enrolled.warning:
            self._notices.show("warning", Notice(enrolled.warning, "warning"))
        if preview is self.preview:  # or else the user has moved on to another photo
            self.go_to(self._then, "")
            if self.step == Step.CHOOSE:
                self.saved.emit()

    def _fail(self, error: Exception) -> None:
        self._notices.report(error)
        self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self.is_busy = busy
        self.changed.emit()


def _study(recogniser: Recogniser, load: Callable[[], Image], face: Face | None) -> Group | EnrolmentPreview:
    rgb = load()
    try:
        found = recogniser.portrait(rgb, face)
    except SeveralFaces as several:
        scale = min(PREVIEW_PX / max(rgb.shape[:2]), 1)
        preview = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return Group(rgb, np.asarray(preview, np.uint8), several.faces)
    head = found.head()
    opaque = np.pad(head.texture, ((0, 0), (0, 0), (0, 1)), constant_values=255)
    return EnrolmentPreview(found, replace(head, texture=opaque), advice(found.rgb, [found.face]))


def _cut_out(head: Head, pose: Pose, size_px: int) -> Image:
    view = portrait(head, pose, size_px)
    covered = np.where(view[:, :, 3] == BACKGROUND, np.uint8(0), np.uint8(255))
    # Shrunk before it is blurred, so that the soft edge shows none of the background.
    view[:, :, 3] = cv2.blur(cv2.erode(covered, np.ones((3, 3), np.uint8)), (3, 3))
    return view
