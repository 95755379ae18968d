"""Using the window as a person would."""

import re

from PyQt6 import sip
from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QFileDialog, QToolButton

from headturn.app.gui.dialogs import Question
from headturn.app.gui.state.draft import Step

PATIENCE_MS = 60_000
LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session
        self.viewer = window.session.viewer

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def click(self, button):
        self.wait(lambda: button.isVisible() and button.isEnabled())
        self.qtbot.mouseClick(button, LEFT)

    def click_face(self, view, index):
        self.qtbot.mouseClick(view, LEFT, pos=view.centre_of(index))

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        self.window.dropEvent(QDropEvent(QPointF(300, 300), Qt.DropAction.CopyAction, data, LEFT, NO_KEY))

    def name_the_face(self, name):
        self.wait(lambda: self.session.draft.step == Step.NAME)
        self.window.enrol.naming.name.setText(name)
        self.click(self.window.enrol.naming.save)
        self.wait(lambda: self.session.draft.step != Step.NAME and self.session.directory.has(name))

    def select_person(self, name):
        people = self.window.people
        self.window.show_page(people)
        self.wait(lambda: name in people.names.stringList())
        people.tiles.setCurrentIndex(people.names.index(people.names.stringList().index(name)))

    def open_person(self, name):
        self.select_person(name)
        self.window.people.open.trigger()
        self.wait(lambda: self.session.album.is_reviewed)
        return self.window.people.person

    def undo(self):
        self.wait(self.window.commands.undo.isEnabled)
        asks = self.session.editor.loss_by_undoing
        self.window.commands.undo.trigger()
        if asks:
            self.answer()

    def take_the_keyboard(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def go_to(self, title):
        """Click a page's button on the rail."""
        self.click(next(b for b in self.window.findChildren(QToolButton) if b.accessibleName() == title))

    def press(self, *keys, held=NO_KEY):
        """Keys, or texts to type. Each goes to whichever window and widget has the focus by then."""
        for key in [*(each if isinstance(each, str) else [each]) for each in keys]:
            top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
            QTest.keyClick(top.focusWidget() or top, key, held)
            QApplication.processEvents()

    def dialog(self, kind=Question):
        self.wait(lambda: any(dialog.isVisible() for dialog in self.window.findChildren(kind)))
        return next(dialog for dialog in self.window.findChildren(kind) if dialog.isVisible())

    def answer(self, text=None):
        question = self.dialog()
        if text is not None:
            question.entry.setText(text)
        self.click(question.confirm)

    def choose_file(self, command, path):
        """Run a command that asks for a file."""
        command.trigger()
        dialog = self.dialog(QFileDialog)
        dialog.filesSelected.emit([str(path)])
        dialog.close()

    def names_on_screen(self):
        """A stranger's number comes a moment after their face, and is left out."""
        marks = self.window.live.stage.view.marks if self.viewer.result else []
        return [re.sub(r"Stranger \d+", "Unknown", mark.text) for mark in marks]

    def wait_for_names(self, *names):
        self.wait(lambda: sorted(self.names_on_screen()) == sorted(names))

    def banner(self, topic):
        """Its text, once it shows."""
        self.wait(self.window.banners[topic].isVisible)
        return self.window.banners[topic].text.text()

    def wait_for_toast(self, start):
        self.wait(lambda: self.window.toast.text().startswith(start))

    def close(self):
        """Whether all the window's threads ended."""
        if not sip.isdeleted(self.window):
            self.window.close()
        return self.session.finish(PATIENCE_MS / 1000)
