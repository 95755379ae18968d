"""Banners, passing confirmations, and the progress of long work."""

from functools import partial
from itertools import zip_longest
from typing import get_args

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QFrame, QLabel, QProgressBar, QWidget

from headturn.app.gui.icons import icon
from headturn.app.gui.state.notices import Notices, Topic
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.work import Task
from headturn.app.gui.widgets import button, elided, label, quoted, row, tool_button, with_role

MOST_LINKS = 3
TOAST_MS = 3500
PROGRESS_STEPS = 1000  # a download's bytes may not fit in a progress bar's int


class Banner(QFrame):
    """Shows the standing notice on one topic, and is hidden while there is none."""

    def __init__(self, notices: Notices, topic: Topic) -> None:
        super().__init__()
        self._notices, self._topic = notices, topic
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.links = [button("", partial(self._act, place), role="link") for place in range(MOST_LINKS)]
        dismiss = QAction(icon("close"), "Dismiss", self)
        dismiss.triggered.connect(lambda: notices.dismiss(topic))
        layout = row(8, self.text, *self.links, tool_button(dismiss, 18), margin=4)
        layout.setStretchFactor(self.text, 1)
        with_role(self, "info").setLayout(layout)
        self.hide()
        notices.changed.connect(self._refresh)

    def _refresh(self) -> None:
        notice = self._notices.shown(self._topic)
        if notice:
            with_role(self, notice.tone)
            self.text.setText(quoted(notice.text))
            for link, text in zip_longest(self.links, notice.actions):
                link.setVisible(text is not None)
                link.setText(text)
                link.setAccessibleName(text)
        self.setVisible(notice is not None)

    def _act(self, place: int) -> None:
        if notice := self._notices.shown(self._topic):
            list(notice.actions.values())[place]()


def banners(notices: Notices) -> dict[Topic, Banner]:
    return {topic: Banner(notices, topic) for topic in get_args(Topic)}


def toast(notices: Notices, over: QWidget) -> QLabel:
    """A label that floats near the bottom for a moment, whenever something has worked."""
    shown = label(role="toast")
    shown.setParent(over)
    shown.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    shown.hide()
    timer = QTimer(shown)
    timer.setSingleShot(True)
    timer.timeout.connect(shown.hide)

    def show() -> None:
        shown.setText(elided(shown, notices.confirmation, over.width() - 120, middle=True))
        shown.adjustSize()
        shown.move((over.width() - shown.width()) // 2, over.height() - shown.height() - 76)
        shown.show()
        shown.raise_()
        timer.start(TOAST_MS)

    notices.confirmed.connect(show)
    return shown


class TaskBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._tasks = session.tasks
        self._last_seen: Task | None = None
        self.text, self._bar = label(), QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setAccessibleName("Progress")
        self.stop = button("Stop", session.tasks.cancel_all, role="link")
        with_role(self, "card").setLayout(row(10, self.text, self._bar, self.stop, spacing=14, margin=5))
        self.hide()
        session.ticked.connect(self._refresh)

    def _refresh(self) -> None:
        task = next(iter(self._tasks.unfinished), None)
        # Only at its second tick, so that quick work does not make the window jump.
        self.setVisible(task is not None and (task is self._last_seen or self.isVisible()))
        self._last_seen = task
        if task:
            text, done, total = task.stage
            self.text.setText("Stopping…" if task.cancelled.is_set() else f"{text}…")
            self._bar.setMaximum(PROGRESS_STEPS if total else 0)
            self._bar.setValue(PROGRESS_STEPS * done // total if total else 0)
