"""The questions that put visits right: naming a stranger, and adding, reassigning or deleting a visit."""

from collections.abc import Callable
from datetime import date, datetime
from itertools import pairwise

from PyQt6.QtCore import QDate
from PyQt6.QtWidgets import QBoxLayout, QDateEdit, QLabel, QLineEdit, QWidget

from headturn.app.gui.dialogs import Question
from headturn.app.gui.name_field import suggest_names
from headturn.app.gui.people.questions import FacesQuestion
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.thumbnails import thumbnail_in
from headturn.app.gui.widgets import column, label, row
from headturn.gallery.history.records import Visit
from headturn.outputs.visit_tables import end_text, parse_clock, span_text
from headturn.pipeline.enrolment.outcomes import Enrolled, SomeoneElse
from headturn.pipeline.recogniser import Recogniser


def ask_for_name(
    parent: QWidget,
    session: Session,
    who: str,
    crop: bytes | None,
    enrol: Callable[[Recogniser, str, bool], Enrolled],
) -> None:
    """Show a stranger's face, and ask whose it is. enrol: takes the name, and whether to force it."""

    def save(name: str, *, force: bool = False) -> None:
        session.visits.name(lambda recogniser: enrol(recogniser, name, force), insist)

    def insist(doubt: SomeoneElse) -> None:
        text = f"If it is someone else, they would be called {doubt.name} from now on."
        question = FacesQuestion(
            parent, f"{doubt.doubt}.", text, "Add it anyway", lambda _: save(doubt.name, force=True)
        )
        _show_faces(question, session, who, crop, lambda: doubt.name)

    text = "With their consent: this face is enrolled, and their visits take the name."
    question = FacesQuestion(parent, f"Name {who}", text, "Enrol", save, entry="")
    _offer_names(question, session, lambda name: bool(name))
    _show_faces(question, session, who, crop, question.entry.text)


def ask_to_reassign(parent: QWidget, session: Session, visit: Visit) -> None:
    def is_someone_else(name: str) -> bool:
        return (person := session.directory.find(name)) is not None and person.id != visit.visitor

    text = f"{_in_words(visit)} Type an enrolled name. Only this visit changes, and no face is enrolled."
    question = Question(
        parent, "Whose visit was it?", text, "Reassign", lambda name: session.visits.reassign(visit, name), ""
    )
    _offer_names(question, session, is_someone_else)


def ask_to_delete(parent: QWidget, session: Session, visit: Visit) -> None:
    text = f"{_in_words(visit)} This cannot be undone."
    Question(parent, "Delete this visit?", text, "Delete", lambda _: session.visits.delete(visit))


class AddVisit(Question):
    def __init__(self, parent: QWidget, session: Session, name: str, day: date) -> None:
        text = "For someone enrolled whom no camera saw. It is marked as entered by hand."
        super().__init__(parent, "Add a visit", text, "Add", self._add, name)
        self._session = session
        self.day, self.start, self.end = date_edit("Day"), QLineEdit(), QLineEdit()
        self.day.setDate(day)
        self.day.setMaximumDate(QDate.currentDate())
        self.start.setText(f"{datetime.now():%H:%M}")
        self.start.setPlaceholderText("09:30")
        self.end.setPlaceholderText("Optional")
        fields = row()
        for caption, field in ("Day", self.day), ("From", self.start), ("To", self.end):
            field.setAccessibleName(caption)
            field.setFixedHeight(self.entry.sizeHint().height())
            fields.addLayout(column(label(caption, "muted"), field, spacing=4), 3 if field is self.day else 2)
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.insertLayout(layout.indexOf(self.entry) + 1, fields)
        for part in self.findChildren((QLabel, QLineEdit, QDateEdit)):
            part.show()  # the dialog is open already, and a hidden part would get no room
        self.setFixedHeight(layout.totalHeightForWidth(self.width()))
        for before, after in pairwise((self.entry, self.day, self.start, self.end)):
            self.setTabOrder(before, after)
        check = _offer_names(self, session, lambda name: bool(session.directory.find(name) and self._times()))
        for changed in (self.day.dateChanged, self.start.textChanged, self.end.textChanged):
            changed.connect(check)

    def _times(self) -> tuple[datetime, datetime] | None:
        """None unless they can be read, and are in order."""
        start, end = parse_clock(self.start.text()), parse_clock(self.end.text().strip() or self.start.text())
        if start is None or end is None or end < start:
            return None
        day = self.day.date().toPyDate()
        return datetime.combine(day, start), datetime.combine(day, end)

    def _add(self, name: str) -> None:
        if times := self._times():
            self._session.visits.add(name, *times)


def date_edit(name: str) -> QDateEdit:
    made = QDateEdit(QDate.currentDate())
    made.setAccessibleName(name)
    made.setCalendarPopup(True)
    made.setDisplayFormat("yyyy-MM-dd")
    made.setDateRange(QDate(2000, 1, 1), QDate(2999, 1, 1))
    return made


def _offer_names(question: Question, session: Session, will_do: Callable[[str], bool]) -> Callable[[], None]:
    """Only a name that will do can be confirmed. Gives the check, for other fields that bear on it."""

    def check() -> None:
        question.confirm.setEnabled(will_do(question.entry.text().strip()))

    suggest_names(question.entry, session.directory)
    question.entry.setPlaceholderText("Name")
    question.entry.textChanged.connect(check)
    check()
    return check


def _show_faces(
    question: FacesQuestion, session: Session, who: str, crop: bytes | None, name: Callable[[], str]
) -> None:
    """The stranger's face, beside that of whoever has the name."""

    def refresh() -> None:
        person = session.directory.find(name())
        caption = person.name if person else "Someone new" if name().strip() else "Who?"
        question.show_face(1, session.thumbnails.of(person) if person else None, caption)

    question.show_face(0, thumbnail_in(crop) if crop else None, who)
    question.entry.textChanged.connect(refresh)
    session.thumbnails.changed.connect(refresh)
    question.finished.connect(lambda: session.thumbnails.changed.disconnect(refresh))
    refresh()


def _in_words(visit: Visit) -> str:
    return f"{visit.who}, {span_text(visit)[0]} to {end_text(visit)}."
