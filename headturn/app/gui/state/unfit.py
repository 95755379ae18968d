"""Who has a stored photo that is too poor to give a name."""

from psygnal import Signal

from headturn.app.gui.state.background import Latest, Worker
from headturn.app.gui.state.engine import Engine
from headturn.core.dictionary import EnrolledPhoto


class Unfit:
    changed = Signal()

    def __init__(self, engine: Engine, worker: Worker) -> None:
        self.person_ids: frozenset[int] = frozenset()
        self._engine = engine
        self._work = Latest(worker, lambda _: None)  # the engine reports a gallery that cannot be read
        engine.changed.connect(self.update)

    def update(self) -> None:
        """For when the recogniser has caught up with the gallery, so that this takes no time."""
        if recogniser := self._engine.recogniser:
            self._work.submit(recogniser.unfit_photos, self._adopt)
        else:
            self._work.discard()
            self._adopt([])

    def _adopt(self, photos: list[EnrolledPhoto]) -> None:
        person_ids = frozenset(photo.person_id for photo in photos)
        if person_ids != self.person_ids:
            self.person_ids = person_ids
            self.changed.emit()
