"""The controls for what the history keeps."""

from collections.abc import Callable
from dataclasses import replace

from PyQt6.QtWidgets import QWidget

from headturn.app.gui.dialogs import Question
from headturn.app.gui.state.visits import Visits
from headturn.app.gui.widgets import Segments, label
from headturn.gallery.history.records import Retention

DAYS = {"0": "Off", "7": "A week", "30": "30 days", "90": "90 days", "365": "A year"}


class HistorySettings:
    """They belong to the gallery's history, and not to the window, so commands follow them too."""

    def __init__(self, visits: Visits, parent: QWidget) -> None:
        self._visits, self._parent = visits, parent
        self.note = label(role="muted", wrap=True)
        self.days = Segments(
            "Keep visits", DAYS, lambda key: self._keep(replace(visits.retention, days=int(key)))
        )
        self.strangers = Segments(
            "Keep strangers",
            {"no": "Never", "yes": "Up to a week"},
            lambda key: self._keep(replace(visits.retention, strangers=key == "yes")),
        )
        visits.retention_changed.connect(self._refresh)
        self._refresh()

    def _keep(self, retention: Retention) -> None:
        self._refresh()  # a choice shows once it holds
        self._visits.keep(retention, self._confirm)

    def _confirm(self, apply: Callable[[], object]) -> None:
        text = "Visits that this choice does not keep are erased now. This cannot be undone."
        Question(self._parent, "Erase those visits?", text, "Erase", lambda _: apply())

    def _refresh(self) -> None:
        retention = self._visits.retention
        self.note.setText(retention.in_words())
        self.days.set_current(str(retention.days))
        self.strangers.set_current("yes" if retention.strangers else "no")
