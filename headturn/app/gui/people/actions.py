"""What can be done to a person, from the list and from their own page."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtWidgets import QWidget

from headturn.app.gui.dialogs import Question
from headturn.app.gui.people.questions import ask_to_merge
from headturn.app.gui.state.draft import Step
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import action

ERASED = "Their name, photos and visits are erased. This cannot be undone."


class PersonActions:
    """whom: the name that they apply to just now."""

    def __init__(self, page: QWidget, session: Session, whom: Callable[[], str | None]) -> None:
        self._page, self._session, self._whom = page, session, whom
        self.add_photo = action(page, "Add a photo", self._on(self._add_photo), "photo")
        self.rename = action(page, "Rename", self._on(self._rename), "rename", "F2")
        self.merge = action(page, "Merge", self._on(partial(ask_to_merge, page, session)), "merge")
        self.remove = action(page, "Remove", self._on(self._remove), "remove")
        self.all = [self.add_photo, self.rename, self.merge, self.remove]

    def refresh(self) -> None:
        is_chosen = self._whom() is not None
        for each in self.all:
            each.setEnabled(is_chosen and (each is not self.merge or len(self._session.directory) > 1))

    def _on(self, run: Callable[[str], object]) -> Callable[[], object]:
        return lambda: (name := self._whom()) and run(name)

    def _add_photo(self, name: str) -> None:
        self._session.draft.begin(Step.CHOOSE, name)

    def _rename(self, name: str) -> None:
        rename = partial(self._session.editor.rename, name)
        Question(self._page, f"Rename {name}", "Their photos stay as they are.", "Rename", rename, entry=name)

    def _remove(self, name: str) -> None:
        Question(self._page, f"Remove {name}?", ERASED, "Remove", lambda _: self._session.editor.remove(name))
