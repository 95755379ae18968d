"""The window: a rail of pages, with banners above them and progress below."""

from functools import partial

from PyQt6.QtCore import QByteArray, QEvent, Qt, QTimer
from PyQt6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PyQt6.QtWidgets import QFrame, QMainWindow, QStackedWidget, QWidget

from headturn.app.gui import intake
from headturn.app.gui.commands import Commands
from headturn.app.gui.enrol.page import EnrolPage
from headturn.app.gui.files_page import FilesPage
from headturn.app.gui.icons import application_icon
from headturn.app.gui.live.page import LivePage
from headturn.app.gui.menus import SEPARATOR, SourceMenu, fill_menu_bar
from headturn.app.gui.messages import TaskBar, banners, toast
from headturn.app.gui.people.page import PeoplePage
from headturn.app.gui.people.questions import ask_to_merge
from headturn.app.gui.settings_page import SettingsPage
from headturn.app.gui.state.files import Purpose
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import apply_theme
from headturn.app.gui.visits_page import VisitsPage
from headturn.app.gui.widgets import STRETCH, action, column, frame, label, row, tool_button, with_role

TICK_MS = 250
MARGIN_PX = 14


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._theme = session.preferences.choices.theme
        apply_theme(self._theme)
        self.files = FilesPage(session)
        self.commands = Commands(self, session, self.files)
        self.full_screen = action(self, "&Full screen", self._toggle_full_screen, "full", "F11")
        self._leave_full_screen = action(self, "Leave full screen", self._toggle_full_screen, shortcut="Esc")
        self._leave_full_screen.setEnabled(False)
        sources = SourceMenu(self, session, self.commands)
        self.live = LivePage(session, self.commands, sources, self.full_screen)
        self.enrol = EnrolPage(session, self.commands)
        self.people = PeoplePage(session, self.commands)
        self.visits = VisitsPage(session, self.commands)
        self.settings = SettingsPage(session)
        self.pages, self._page_actions = QStackedWidget(), QActionGroup(self)
        self._rail = self._build_rail()
        self.banners, self.task_bar = banners(session.notices), TaskBar(session)
        self._content = column(
            *self.banners.values(), self.pages, self.task_bar, spacing=10, margin=MARGIN_PX
        )
        self._content.setStretchFactor(self.pages, 1)
        self.setCentralWidget(frame(row(self._rail, self._content, spacing=0)))
        self.toast = toast(session.notices, self)
        fill_menu_bar(
            self, self.commands, sources, [*self._page_actions.actions(), SEPARATOR, self.full_screen]
        )

        self.setWindowTitle("Headturn")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(QByteArray.fromHex(session.preferences.choices.geometry.encode())):
            self._take_usual_size()
        self.show_page(self.live)
        session.source_chosen.connect(partial(self.show_page, self.live))
        session.files_chosen.connect(self.files.open)
        self.files.findings.opened.connect(partial(self.show_page, self.files))
        session.editor.merge_offered.connect(lambda name, into: ask_to_merge(self, session, name, into))
        session.draft.begun.connect(partial(self.show_page, self.enrol))
        session.draft.saved.connect(
            lambda: self.show_page(self.live if session.sources.is_active else self.people)
        )
        session.preferences.changed.connect(self._follow_theme)
        if hints := QGuiApplication.styleHints():
            hints.colorSchemeChanged.connect(self._apply_theme)
        self._ticker = QTimer(self)
        self._ticker.timeout.connect(session.tick)
        self._ticker.start(TICK_MS)

    def show_page(self, page: QWidget) -> None:
        if self.pages.currentWidget() is self.enrol and page is not self.enrol:
            self.session.draft.look_away()
        if page is not self.live and self.isFullScreen():
            self._toggle_full_screen()
        if page is not self.pages.currentWidget() or not self.isVisible():
            self.pages.setFocus()  # or else Qt hands the focus to the page's first button, for Space to press
            self.pages.setCurrentWidget(page)
        self.commands.replay.setEnabled(page is self.live)
        self._page_actions.actions()[self.pages.currentIndex()].setChecked(True)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and intake.can_take(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager deletes its file
            event.accept()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            purposes: dict[QWidget | None, Purpose] = {
                self.enrol: "enrol",
                self.people: "enrol",
                self.files: "find",
            }
            intake.take(self.session, event.mimeData(), purposes.get(self.pages.currentWidget()))

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.WindowStateChange:
            self._show_only_the_picture(self.isFullScreen() and self.pages.currentWidget() is self.live)
        super().changeEvent(event)

    def closeEvent(self, _: QCloseEvent | None) -> None:
        if self._ticker.isActive():
            self._ticker.stop()
            if not self.isFullScreen():
                self.session.preferences.choose(geometry=self.saveGeometry().data().hex())
            self.session.close()

    def _build_rail(self) -> QFrame:
        buttons = []
        for page, title, icon_name, number in (
            (self.live, "&Live", "face", 1),
            (self.enrol, "&Enrol", "enrol", 2),
            (self.people, "Pe&ople", "people", 3),
            (self.visits, "V&isits", "clock", 4),
            (self.files, "File&s", "folder", 6),
            (self.settings, "Se&ttings", "settings", 5),
        ):
            self.pages.addWidget(page)
            show = action(self, title, partial(self.show_page, page), icon_name, f"Ctrl+{number}")
            show.setCheckable(True)
            self._page_actions.addAction(show)
            buttons.append(with_role(tool_button(show), "page"))
            buttons[-1].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            buttons[-1].setFixedWidth(70)
        logo = label(centred=True)
        logo.setPixmap(application_icon().pixmap(36))
        return frame(column(6, logo, 12, *buttons[:-1], STRETCH, buttons[-1], spacing=4, margin=7), "rail")

    def _take_usual_size(self) -> None:
        screen = self.screen()
        self.resize(1280, 760)
        if screen:
            self.resize(self.size().boundedTo(screen.availableSize()))

    def _toggle_full_screen(self) -> None:
        if not self.isFullScreen():
            self.show_page(self.live)
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _show_only_the_picture(self, only: bool) -> None:
        for part in filter(None, (self.menuBar(), self._rail)):
            part.setVisible(not only)
        self._content.setContentsMargins(*[0 if only else MARGIN_PX] * 4)
        self._leave_full_screen.setEnabled(only)
        self.live.set_bare(only)

    def _follow_theme(self) -> None:
        if self._theme != self.session.preferences.choices.theme:
            self._theme = self.session.preferences.choices.theme
            self._apply_theme()

    def _apply_theme(self) -> None:
        apply_theme(self._theme)
