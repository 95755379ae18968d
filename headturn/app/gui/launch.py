"""Opening the window, and ending the process when it closes."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtWidgets import QApplication

from headturn.app.gui.icons import application_icon
from headturn.app.gui.main_window import MainWindow
from headturn.app.gui.remembered import load_choices, save_choices
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.work import Job
from headturn.app.signals import ending_on_signals
from headturn.folders import gallery_folder
from headturn.outputs.csv_files import FaceTable
from headturn.outputs.sink import Sink
from headturn.pipeline.settings import Settings

THREADS_GRACE_S = 1.0
# The GUI thread takes the GIL many times for each paint, and by default may wait 5 ms for it each time.
SWITCH_INTERVAL_S = 0.0005


def run_window(
    settings: Settings,
    *,
    gallery: Path | None = None,
    source: str | None = None,
    csv: Path | None = None,
    force: bool = False,
    demo: bool = False,
) -> int:
    """Show the window until it is closed, and return the exit code."""
    table = FaceTable(csv, force=force, sources=[source or ""]) if csv else Sink()
    application = QApplication.instance() or QApplication(["headturn"])
    with table:
        window = build_window(settings, gallery, [table])
        with _serving(window):
            window.show()
            window.session.start(source, demo=demo)
            application.exec()
            window.close()
            all_ended = window.session.finish(THREADS_GRACE_S)
    if not all_ended:
        # A silent stream or a download sits in a library that cannot be interrupted. Every file is closed,
        # or is written so that stopping is safe, and Python's own shutdown would wait or crash.
        sys.stderr.flush()
        os._exit(0)
    return 0


def build_window(settings: Settings, gallery: Path | None = None, sinks: Sequence[Sink] = ()) -> MainWindow:
    """A window that shows nothing until its session is started."""
    QApplication.setOrganizationName("headturn")
    QApplication.setApplicationName("headturn")
    QApplication.setWindowIcon(application_icon())
    QApplication.setStyle("Fusion")  # the same under the style sheet on every system
    courier = _Courier()
    session = Session(
        courier.posted.emit, gallery or gallery_folder(), settings, load_choices(), save_choices, sinks
    )
    window = MainWindow(session)
    courier.setParent(window)
    return window


class _Courier(QObject):
    """Runs jobs from any thread on the GUI thread."""

    posted = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def _run(self, job: Job) -> None:
        job()


@contextmanager
def _serving(window: MainWindow) -> Iterator[None]:
    """Set the process up for the window's sake, and put it back afterwards."""
    session = window.session
    with ExitStack() as undo:
        # Posted, because an `exit` before the event loop has started would be lost.
        undo.enter_context(ending_on_signals(lambda _: session.background.post(QApplication.exit)))
        # Without a hook of its own, PyQt aborts at any exception in a slot.
        undo.callback(setattr, sys, "excepthook", sys.excepthook)
        sys.excepthook = lambda _kind, error, _trace: session.notices.report(error)
        undo.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        # A full collection stops every thread, and walking the libraries' objects would take several frames.
        gc.freeze()
        yield
