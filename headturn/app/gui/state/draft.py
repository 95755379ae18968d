"""Enrolling one face: from a photo or a frame, through choosing the face, to naming it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial

import cv2
import numpy as np
from psygnal import Signal

from headturn.app.gui.state.editor import Editor
from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.notices import Notice, Notices
from headturn.app.gui.state.thumbnails import close_up, thumbnail_of
from headturn.app.gui.state.turntable import Turntable
from headturn.app.gui.state.work import Latest, Worker
from headturn.core.arrays import Image
from headturn.core.face import Face
from headturn.core.head import Head
from headturn.gallery.records import Change
from headturn.pipeline.enrolment.outcomes import Enrolled, SomeoneElse
from headturn.pipeline.enrolment.portraits import Portrait, SeveralFaces, advice
from headturn.pipeline.recogniser import Recogniser

PREVIEW_PX = 1800


@dataclass(frozen=True, eq=False)
class Group:
    rgb: Image
    preview: Image  # small enough to draw without a stall
    faces: list[Face]
    named: dict[Face, Change] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class EnrolmentPreview:
    portrait: Portrait
    face: Face | None  # in the photo, if it was picked
    thumbnail: Image
    head: Head
    advice: str | None


@dataclass(frozen=True, eq=False)
class Doubt:
    """A photo that does not look like the person whom it was offered to."""

    name: str
    text: str
    offered: Image
    theirs: Image | None


def study(recogniser: Recogniser, load: Callable[[], Image], face: Face | None) -> Group | EnrolmentPreview:
    """Off the GUI thread, like `enrol_or_doubt`."""
    rgb = load()
    try:
        found = recogniser.portrait(rgb, face)
    except SeveralFaces as several:
        scale = min(PREVIEW_PX / max(rgb.shape[:2]), 1)
        preview = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return Group(rgb, np.asarray(preview, np.uint8), several.faces)
    return EnrolmentPreview(found, face, close_up(found.rgb), found.head(), advice(found.rgb, [found.face]))


def enrol_or_doubt(
    recogniser: Recogniser, name: str, preview: EnrolmentPreview, force: bool
) -> Enrolled | Doubt:
    try:
        return recogniser.enrol(name, preview.portrait, force=force)
    except SomeoneElse as refusal:
        theirs = thumbnail_of(recogniser.gallery, refusal.photo_id)
        return Doubt(refusal.name, refusal.doubt, preview.thumbnail, theirs)


class Step(Enum):
    CHOOSE = auto()
    CAMERA = auto()
    PICK = auto()
    NAME = auto()
    BATCH = auto()


class Draft:
    changed = Signal()
    begun = Signal()
    saved = Signal()  # and there is nothing left to do here
    doubted = Signal(Doubt)

    def __init__(self, engine: Engine, editor: Editor, worker: Worker, notices: Notices) -> None:
        self.step = Step.CHOOSE
        self.name = ""  # whom the photo is for, if that is known beforehand
        self.is_busy = False
        self.group: Group | None = None
        self.preview: EnrolmentPreview | None = None
        self.turntable = Turntable(worker)
        self._for_batch: Callable[[Enrolled], object] | None = None
        self._engine, self._editor, self._worker, self._notices = engine, editor, worker, notices
        self._reading = Latest(worker, self._fail)
        editor.undone.connect(self._unname)

    def go_to(self, step: Step, name: str | None = None) -> None:
        """Let go of the photo, and show a step that needs none."""
        self._reading.discard()
        self.group = self.preview = self._for_batch = None
        self.turntable.mount(None)
        self.step, self.is_busy, self.name = step, False, self.name if name is None else name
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
        for_batch: Callable[[Enrolled], object] | None = None,
    ) -> None:
        """for_batch: hears the result. The folder's list then follows saving, or going back."""
        self.begin(Step.CHOOSE, name)
        self._for_batch = for_batch
        self._read(load, face)

    def pick(self, index: int) -> None:
        if group := self.group:
            self._read(lambda: group.rgb, group.faces[index])

    def back(self) -> None:
        if self.step == Step.NAME and self.group:
            self._show(self.group)
        else:
            self._leave(has_saved=bool(self.group and self.group.named))

    def save(self, name: str, *, force: bool = False) -> None:
        """A photo that is plainly not the person of that name is `doubted` instead, unless forced."""
        preview = self.preview
        if preview and not self.is_busy:
            self._set_busy(True)
            self._engine.when_ready(
                lambda ready: self._worker.submit(
                    partial(enrol_or_doubt, ready, name, preview, force),
                    partial(self._finish, ready, preview),
                    self._fail,
                )
            )

    def _read(self, load: Callable[[], Image], face: Face | None) -> None:
        self._notices.dismiss("error")
        self._set_busy(True)

        def read(recogniser: Recogniser) -> None:
            if self.is_busy:  # or else the user gave up while the recogniser was loading
                self._reading.submit(partial(study, recogniser, load, face), self._show)

        self._engine.when_ready(read)

    def _show(self, found: Group | EnrolmentPreview) -> None:
        if isinstance(found, Group):
            self.step, self.group, self.preview = Step.PICK, found, None
        else:
            self.step, self.preview = Step.NAME, found
        self.turntable.mount(self.preview.head if self.preview else None)
        self._set_busy(False)

    def _finish(self, used: Recogniser, preview: EnrolmentPreview, outcome: Enrolled | Doubt) -> None:
        is_current = preview is self.preview  # or else the user has moved on to another photo
        if isinstance(outcome, Doubt):
            if is_current:
                self._set_busy(False)
                self.doubted.emit(outcome)
            else:
                self._notices.show("warning", Notice(f"{outcome.text}, so it was not added.", "warning"))
            return
        self._notices.confirm(outcome.message)
        if used is self._engine.recogniser:
            self._editor.record(outcome.change)
        if outcome.warning:
            merge = partial(self._editor.merge_offered.emit, outcome.person.name, outcome.lookalike)
            self._notices.show("warning", Notice(outcome.warning, "warning", {"Merge…": merge}))
        if is_current:
            self._go_on(preview, outcome)

    def _go_on(self, preview: EnrolmentPreview, enrolled: Enrolled) -> None:
        """A group stays open for its other faces, unless it was opened for one person."""
        if self._for_batch:
            self._for_batch(enrolled)
        elif (group := self.group) and preview.face and not self.name:
            group.named[preview.face] = enrolled.change
            if len(group.named) < len(group.faces):
                self._show(group)
                return
        self._leave(has_saved=True)

    def _leave(self, *, has_saved: bool) -> None:
        self.go_to(Step.BATCH if self._for_batch else Step.CHOOSE, "")
        if has_saved and self.step == Step.CHOOSE:
            self.saved.emit()

    def _unname(self, undone: list[Change]) -> None:
        if group := self.group:
            for face in [face for face, change in group.named.items() if change in undone]:
                del group.named[face]
            self.changed.emit()

    def _fail(self, error: Exception) -> None:
        self._notices.report(error)
        if self._for_batch and self.step == Step.CHOOSE:
            self._leave(has_saved=False)
        self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self.is_busy = busy
        self.changed.emit()
