"""The demo, which has a temporary gallery so that the user's own is left alone."""

from pathlib import Path
from tempfile import TemporaryDirectory

from psygnal import Signal

from headturn.app.gui.state.notices import Notice, Notices
from headturn.pipeline.demo import CREDIT


class Demo:
    switched = Signal()  # on or off
    dismissed = Signal()  # the user asked to leave it, and chose nothing in its place

    def __init__(self, notices: Notices) -> None:
        self.is_on = False
        self._notices = notices
        self._gallery: TemporaryDirectory[str] | None = None

    @property
    def folder(self) -> Path | None:
        """Its gallery, while it is on."""
        return Path(self._gallery.name) if self.is_on and self._gallery else None

    def enter(self) -> None:
        if not self.is_on:
            self._gallery = self._gallery or TemporaryDirectory(
                prefix="headturn-demo-", ignore_cleanup_errors=True
            )
            text = f"This is the demo; whoever you enrol in it is not kept. {CREDIT}"
            self._notices.show("demo", Notice(text, "info", {"Leave the demo": self.dismiss}))
            self.is_on = True
            self.switched.emit()

    def leave(self) -> None:
        if self.is_on:
            self._notices.dismiss("demo")
            self.is_on = False
            self.switched.emit()

    def erase(self) -> None:
        """For when no thread uses its gallery any more."""
        if self._gallery:
            self._gallery.cleanup()

    def dismiss(self) -> None:
        self.leave()
        self.dismissed.emit()
