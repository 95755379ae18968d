"""What the window has to tell the user."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from psygnal import EmitLoopError, Signal

from headturn.app.sentences import in_words

Topic = Literal["error", "warning", "file", "source", "offline", "slow", "engine", "demo"]


class Notice(NamedTuple):
    text: str
    tone: Literal["info", "warning", "error"]
    actions: Mapping[str, Callable[[], object]] = {}  # by the text of their links


class Notices:
    changed = Signal()
    confirmed = Signal()

    def __init__(self) -> None:
        self.standing: dict[Topic, Notice] = {}  # each stays until it is dismissed or replaced
        self.confirmation = ""  # shown for a moment

    def show(self, topic: Topic, notice: Notice) -> None:
        # One cause, such as a damaged gallery, can fail several things. It is told once, with its remedy.
        twins = [other for other, shown in self.standing.items() if shown.text == notice.text]
        if twins and not notice.actions:
            return
        for twin in twins:
            del self.standing[twin]
        self.standing[topic] = notice
        self.changed.emit()

    def shown(self, topic: Topic) -> Notice | None:
        """What a topic's banner says. The demo's joins the engine's, so that a first run has only one."""
        engine, demo = self.standing.get("engine"), self.standing.get("demo")
        if not (engine and demo) or topic not in ("engine", "demo"):
            return self.standing.get(topic)
        joined = Notice(f"{engine.text}\n{demo.text}", engine.tone, {**engine.actions, **demo.actions})
        return joined if topic == "engine" else None

    def dismiss(self, topic: Topic) -> None:
        if self.standing.pop(topic, None):
            self.changed.emit()

    def report(self, error: BaseException) -> None:
        while isinstance(error, EmitLoopError) and error.__cause__:  # psygnal wraps what a listener raises
            error = error.__cause__
        self.show("error", Notice(in_words(error), "error"))

    def confirm(self, text: str) -> None:
        """Say that something worked, which makes the last error old news."""
        self.dismiss("error")
        self.mention(text)

    def mention(self, text: str) -> None:
        self.confirmation = text
        self.confirmed.emit()
