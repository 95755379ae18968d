"""Who was seen, from when to when."""

from itertools import islice

from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QStackedWidget, QTreeWidgetItem, QWidget

from headturn.app.gui.commands import Commands, action_button
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, button, column, frame, label, row, table

MOST_LISTED = 200
KEPT = "Kept in memory only, until you close the window."


class SightingsPage(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._sightings = session.viewer.sightings
        self._listed: list[list[str]] = []
        self.table = table("Sightings", {"Who": 240, "From": 180, "To": 180, "Seconds": 100, "Source": 100})
        self._note = label(role="muted")
        self._clear = button("Clear", self._forget, "remove")
        placeholder = Placeholder()
        placeholder.say(
            "clock", "Nobody has been seen yet", "Whoever is named in the live view is listed here."
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(placeholder)
        self._stack.addWidget(frame(column(self.table, margin=8), "card"))
        export = action_button(commands.export_sightings, "Export CSV")
        top = row(label("Sightings", "title"), 4, self._note, STRETCH, self._clear, export)
        self.setLayout(column(top, self._stack, spacing=12))
        session.ticked.connect(lambda: self._refresh() if self.isVisible() else None)
        session.directory.changed.connect(self._refresh)

    def showEvent(self, _: QShowEvent | None) -> None:
        self._refresh()

    def _forget(self) -> None:
        self._sightings.keep([])
        self._refresh()

    def _refresh(self) -> None:
        everything = self._sightings.newest_first
        rows = [[str(cell) for cell in seen.row()] for seen in islice(everything, MOST_LISTED)]
        # Rows are rewritten in place, so that the user's scrolling is left alone.
        while self.table.topLevelItemCount() > len(rows):
            self.table.takeTopLevelItem(len(rows))
        for index, cells in enumerate(rows):
            if self._listed[index : index + 1] != [cells]:
                item = self.table.topLevelItem(index) or QTreeWidgetItem(self.table)
                for place, cell in enumerate(cells):
                    item.setText(place, cell)
        self._listed = rows
        more = f"The newest {MOST_LISTED} of {len(everything):,}; an export has them all. "
        self._note.setText(more * (len(everything) > MOST_LISTED) + KEPT)
        self._clear.setEnabled(bool(rows))
        self._stack.setCurrentIndex(bool(rows))
