"""Changing the gallery from the window, and taking the last change back."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from psygnal import Signal

from headturn.app.gui.state.directory import Directory
from headturn.app.gui.state.notices import Notices
from headturn.app.gui.state.work import Worker
from headturn.gallery.records import Change, PersonRow
from headturn.plurals import count_of


class Editor:
    changed = Signal()  # what can be undone
    undone = Signal(list)  # the changes
    merge_offered = Signal(str, str)  # two names that seem to be one person

    def __init__(self, directory: Directory, worker: Worker, notices: Notices) -> None:
        self.last: list[Change] = []  # one, or a folder's
        self._directory, self._worker, self._notices = directory, worker, notices
        directory.edited.connect(self._forget_the_removed)

    @property
    def last_in_words(self) -> str:
        return (
            self.last[0].message if len(self.last) == 1 else f"Enrolled {count_of(len(self.last), 'photo')}."
        )

    @property
    def loss_by_undoing(self) -> str | None:
        """What would be erased, in words."""
        people = sum(len({row.id for row in c.after} - {row.id for row in c.before}) for c in self.last)
        photos = sum(_count_photos(change.after) - _count_photos(change.before) for change in self.last)
        losses = [f"{count_of(people, 'person', 'people')} with all their visits"] * (people > 0)
        return ", and ".join(losses + [count_of(photos, "photo")] * (photos > 0)) or None

    def rename(self, old: str, new: str) -> None:
        self._edit(partial(self._directory.gallery.change_name, old, new))

    def remove_photo(self, name: str, photo_id: int) -> None:
        self._edit(partial(self._directory.gallery.remove_photo, name, photo_id))

    def move_photo(self, name: str, photo_id: int, to: str) -> None:
        self._edit(partial(self._directory.gallery.move_photo, name, photo_id, to))

    def merge(self, name: str, into: str) -> None:
        self._edit(partial(self._directory.gallery.merge, name, into))

    def remove(self, name: str) -> None:
        """For good."""
        work = partial(self._directory.gallery.remove, name)
        self._worker.submit(work, lambda person: self.confirm_final(f"Removed {person.name}."))
        self._directory.poll()

    def record(self, *made: Change) -> None:
        """Make these what `undo` takes back. A photo that was there already changed nothing."""
        if real := [change for change in made if change.before != change.after]:
            self.last = real
            self.changed.emit()
            self._directory.poll()

    def confirm_final(self, message: str) -> None:
        """After a change that cannot be undone, Undo must not take back an older one instead."""
        self.forget()
        self._notices.confirm(message)

    def forget(self) -> None:
        self.last = []
        self.changed.emit()

    def undo(self, made: list[Change]) -> None:
        """made: `last`, as it was when the user asked. If more has happened since, nothing is undone."""
        if made and made is self.last:
            done = partial(self._finish_undoing, made, self.last_in_words)
            self.forget()
            self._worker.submit(partial(self._directory.gallery.undo, *made), lambda _: done())
            self._directory.poll()

    def _finish_undoing(self, made: Sequence[Change], words: str) -> None:
        self._notices.confirm(f"Undone: {words}")
        self.undone.emit(made)

    def _edit(self, work: Callable[[], Change]) -> None:
        gallery = self._directory.gallery

        def done(change: Change) -> None:
            self._notices.confirm(change.message)
            if gallery is self._directory.gallery:
                self.record(change)

        self._worker.submit(work, done)

    def _forget_the_removed(self) -> None:
        """Nothing of someone who is erased may stay in memory, or come back."""
        if any(row.id in self._directory.removed for change in self.last for row in change.after):
            self.forget()


def _count_photos(people: Iterable[PersonRow]) -> int:
    return sum(len(row.photo_ids) for row in people)
