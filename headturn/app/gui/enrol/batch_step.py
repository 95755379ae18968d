"""Many photos: what is about to be enrolled, and then each file's result."""

from functools import partial

from PyQt6.QtWidgets import QTreeWidgetItem, QWidget

from headturn.app.gui.icons import icon
from headturn.app.gui.state.batch import NamedPhoto
from headturn.app.gui.state.draft import Step
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import AMBER, RED, TEAL
from headturn.app.gui.widgets import STRETCH, button, column, frame, label, plain_tooltip, row, table
from headturn.plurals import count_of
from headturn.sources.photo import load_photo

LISTED_AHEAD = 100  # rows for ten thousand photos, made at once, would stall the window


class BatchStep(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._batch = session, session.batch
        self._photos: list[NamedPhoto] = []
        self._reported = self._failed = 0
        doubt = icon("alert", AMBER)
        self._icons = {
            "enrolled": icon("done", TEAL),
            "doubtful": doubt,
            "several": doubt,
            "failed": icon("alert", RED),
        }
        self.heading, self._note = label(role="heading"), label(role="muted")
        self.start = button("Start", session.start_batch, role="primary")
        self.stop = button("Stop", session.batch.stop)
        self.table = table("Each photo's result", {"Photo": 220, "Name": 200, "Result": 100})
        self.table.itemActivated.connect(self._look_at)
        top = row(6, column(self.heading, self._note, spacing=3), STRETCH, self.stop, self.start, margin=4)
        self.setLayout(column(frame(column(top, self.table, margin=10), "card")))
        session.batch.changed.connect(self._refresh)

    def _refresh(self) -> None:
        batch = self._batch
        if batch.photos is not self._photos:
            self._photos, self._reported, self._failed = batch.photos, 0, 0
            self.table.clear()
        for name, photo in batch.photos[self.table.topLevelItemCount() : len(batch.outcomes) + LISTED_AHEAD]:
            QTreeWidgetItem(self.table, [photo.name, name, "Waiting"]).setToolTip(
                0, plain_tooltip(str(photo))
            )
        for index, outcome in enumerate(batch.outcomes[self._reported :], self._reported):
            self._failed += outcome.verdict in ("several", "failed")
            if item := self.table.topLevelItem(index):
                item.setIcon(2, self._icons[outcome.verdict])
                item.setText(2, outcome.text)
                item.setToolTip(2, plain_tooltip(outcome.text))
        self._reported = len(batch.outcomes)
        self._summarise()

    def _summarise(self) -> None:
        batch, photos = self._batch, count_of(len(self._photos), "photo")
        if batch.task and not batch.outcomes:
            self.heading.setText(f"Enrolling {photos}…")
            self._note.setText("You can go on using the window meanwhile.")
        elif batch.outcomes:
            stopped = "Stopped. " if batch.remaining and not batch.task else ""
            self.heading.setText(f"{stopped}Enrolled {self._reported - self._failed:,} of {photos}")
            self._note.setText(
                f"{count_of(self._failed, 'photo')} could not be used." if self._failed else "No problems."
            )
        else:
            people = count_of(len({name for name, _ in self._photos}), "person", "people")
            self.heading.setText(f"Found {photos} of {people}")
            self._note.setText("Check the names. Nothing is saved until you start.")
        self.start.setText("Go on" if batch.outcomes else "Start")
        self.start.setVisible(batch.remaining > 0 and not batch.task)
        self.stop.setVisible(batch.task is not None)

    def _look_at(self, item: QTreeWidgetItem) -> None:
        name, photo = self._photos[self.table.indexOfTopLevelItem(item)]
        self._session.draft.open(partial(load_photo, photo), name=name, then=Step.BATCH)
