"""A dialog that takes an address with its login, tries it, and never shows its password."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from PyQt6.QtCore import QRect, Qt
from PyQt6.QtWidgets import QDialog, QLayout, QLineEdit, QWidget

from headturn.app.gui.state.work import Background, Latest, Worker
from headturn.app.gui.widgets import STRETCH, Part, button, column, label, quoted, row, with_role
from headturn.app.sentences import in_words
from headturn.sources.addresses import escaped, has_host

WIDTH_PX = 520


class Address(NamedTuple):
    place: str  # all but the login
    user: str = ""
    password: str = ""
    host: str = ""

    @classmethod
    def of(cls, text: str) -> Address:
        if not has_host(text):
            return cls(text.strip())
        try:
            url = urlsplit(escaped(text))
        except ValueError:
            return cls(text.strip())
        place = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
        return cls(place, unquote(url.username or ""), unquote(url.password or ""), url.hostname or "")

    def joined(self) -> str:
        if not (self.host and (self.user or self.password)):
            return self.place
        return self.place.replace(
            "://", f"://{quote(self.user, safe='')}:{quote(self.password, safe='')}@", 1
        )


class AddressDialog(QDialog):
    """saved: the address so far, which holds for whatever is left blank. shown: what may be seen of it."""

    def __init__(self, parent: QWidget, background: Background, example: str, saved: str, shown: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Headturn")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._saved = Address.of(saved)
        self._background = background
        self._latest: Latest | None = None
        self.address = field("Address", placeholder=shown or example)
        self.user = field("User name", self._saved.user)
        self.password = field("Password", placeholder="Unchanged" if self._saved.password else "")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.outcome = label(role="ready", wrap=True)
        self.outcome.hide()
        self.attempt, self.confirm = button("Test", self._try), button("Save", self._save, role="primary")
        self.address.editingFinished.connect(self._hide_login)
        for each in (self.address, self.user, self.password):
            each.textEdited.connect(self._forget_outcome)

    @property
    def typed(self) -> str:
        """The whole address. A saved password goes to no other host than its own."""
        given = Address.of(self.address.text() or self._saved.place)
        keeps_password = self.user.text() and given.host == self._saved.host
        password = given.password or self.password.text() or (self._saved.password if keeps_password else "")
        return given._replace(user=given.user or self.user.text().strip(), password=password).joined()

    def done(self, result: int) -> None:
        self._discard()
        super().done(result)

    def _lay_out(self, title: str, advice: str, above: Part = 0, below: Part = 0) -> None:
        self.setLayout(
            column(
                label(title, "heading"),
                label(advice, "muted", wrap=True),
                above,
                captioned(self.address),
                row(captioned(self.user), captioned(self.password), spacing=12),
                below,
                self.outcome,
                6,
                row(self.attempt, STRETCH, button("Cancel", self.reject), self.confirm),
                spacing=10,
                margin=20,
            )
        )
        self.setFixedWidth(WIDTH_PX)
        self.confirm.setDefault(True)

    def _try(self) -> None:
        raise NotImplementedError

    def _save(self) -> None:
        raise NotImplementedError

    def _run[Result](self, doing: str, work: Callable[[], Result], done: Callable[[Result], object]) -> None:
        """On a thread of its own, since a silent address must not hold up the next."""
        self._discard()
        self._tell(doing)
        worker = Worker(self._background, "trial")
        self._latest = Latest(worker, self._fail)
        self._latest.submit(work, done)
        worker.close()

    def _discard(self) -> None:
        if self._latest:
            self._latest.discard()

    def _tell(self, text: str, role: str = "ready") -> None:
        with_role(self.outcome, role).setText(quoted(text))
        self.outcome.setVisible(bool(text))
        if self.isVisible() and (parent := self.parentWidget()) and (window := parent.window()):
            place = QRect(0, 0, WIDTH_PX, self.heightForWidth(WIDTH_PX))
            place.moveCenter(window.geometry().center())  # growing downward, it could leave the screen
            self.setGeometry(place)

    def _fail(self, error: Exception) -> None:
        self._tell(in_words(error), "guide")

    def _forget_outcome(self) -> None:
        self._discard()
        self._tell("")
        self.password.setPlaceholderText("Unchanged" if Address.of(self.typed).password else "")

    def _hide_login(self) -> None:
        """Addresses are often pasted with the password in them."""
        if (given := Address.of(self.address.text())).password:
            self.address.setText(given.place)
            self.user.setText(given.user)
            self.password.setText(given.password)


def field(name: str, text: str = "", placeholder: str = "") -> QLineEdit:
    made = QLineEdit(text)
    made.setAccessibleName(name)
    made.setPlaceholderText(placeholder)
    return made


def captioned(entry: QLineEdit) -> QLayout:
    return column(label(entry.accessibleName(), "section"), entry, spacing=4)
