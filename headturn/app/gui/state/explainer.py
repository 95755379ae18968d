"""The pictures behind the selected face's name."""

from psygnal import Signal

from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.viewer import Viewer
from headturn.app.gui.state.work import Latest, Worker
from headturn.pipeline.explanation import Explanation
from headturn.pipeline.results import FaceResult


class Explainer:
    """`face` is the one that `explanation` is about, so the words and the pictures always agree."""

    changed = Signal()

    def __init__(self, engine: Engine, viewer: Viewer, worker: Worker) -> None:
        self.face: FaceResult | None = None
        self.explanation: Explanation | None = None
        self._engine, self._viewer, self._work = engine, viewer, Latest(worker)
        engine.changed.connect(self.clear)

    def update(self) -> None:
        recogniser, result, face = self._engine.recogniser, self._viewer.result, self._viewer.selected
        if not (recogniser and result and face) or self._viewer.trouble:
            self.clear()
        elif face is not self.face:
            self._work.submit(
                lambda: recogniser.explain(result.frame.rgb, face), lambda made: self._adopt(face, made)
            )

    def clear(self) -> None:
        self._work.discard()
        self._adopt(None, None)

    def _adopt(self, face: FaceResult | None, explanation: Explanation | None) -> None:
        self.face, self.explanation = face, explanation
        self.changed.emit()
