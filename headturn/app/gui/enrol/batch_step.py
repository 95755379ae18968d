"""Many photos: what is about to be enrolled, and then each file's result."""

from functools import partial

from PyQt6.QtCore import QModelIndex, Qt
from PyQt6.QtWidgets import QCheckBox, QWidget

from headturn.app.gui.enrol.batch_table import NAME, BatchTable
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, button, column, frame, label, row
from headturn.gallery.names import name_key
from headturn.plurals import count_of
from headturn.sources.photo import load_photo

BEFOREHAND = "Click a name to change it, or untick a photo. Nothing is saved until you start."


class BatchStep(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._batch = session, session.batch
        self.heading, self.note = label(role="heading"), label(role="muted")
        self.start = button("Start", session.start_batch, role="primary")
        self.stop = button("Stop", session.batch.stop)
        self.table = BatchTable(session.batch)
        self.table.activated.connect(self._look_at)
        self.largest = QCheckBox("Use the largest face of a photo that shows several")
        self.largest.setAccessibleName(self.largest.text())
        self.largest.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.largest.clicked.connect(session.batch.use_largest)
        top = row(6, column(self.heading, self.note, spacing=3), STRETCH, self.stop, self.start, margin=4)
        self.setLayout(column(frame(column(top, self.table, row(self.largest, margin=6), margin=10), "card")))
        session.batch.changed.connect(self._summarise)

    def _summarise(self) -> None:
        batch, tally = self._batch, self._batch.tally
        photos = count_of(len(batch.rows) - tally["left out"], "photo")
        has_results = tally["enrolled"] + tally["failed"] > 0
        troubles = [
            f"{count_of(tally[state], 'photo')} {words}."
            for state, words in (("failed", "could not be used"), ("nameless", "without a name"))
            if tally[state]
        ]
        if batch.task and not has_results:
            self.heading.setText(f"Enrolling {photos}…")
            self.note.setText("You can go on using the window meanwhile.")
        elif has_results:
            stopped = "Stopped. " if batch.was_stopped and not batch.task else ""
            self.heading.setText(f"{stopped}Enrolled {tally['enrolled']:,} of {photos}")
            self.note.setText(" ".join(troubles) or "No problems.")
        else:
            people = {name_key(each.name) for each in batch.rows if each.state == "waiting"}
            self.heading.setText(f"Found {photos} of {count_of(len(people), 'person', 'people')}")
            self.note.setText(BEFOREHAND)
        self.start.setText("Go on" if has_results else "Start")
        self.start.setVisible(tally["waiting"] > 0 and not batch.task)
        self.largest.setChecked(batch.pick is not None)
        self.largest.setEnabled(batch.task is None)
        self.stop.setVisible(batch.task is not None)

    def _look_at(self, index: QModelIndex) -> None:
        photo = self._batch.rows[index.row()]
        if not self._batch.can_edit(photo):
            return
        if index.column() == NAME:
            self.table.edit(index)
        else:
            settle = partial(self._batch.settle, photo)
            self._session.draft.open(partial(load_photo, photo.path), name=photo.name, for_batch=settle)
