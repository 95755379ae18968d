"""The controls for sending the cameras' events to an MQTT broker and to a webhook."""

from functools import partial
from typing import NamedTuple

from PyQt6.QtWidgets import QFrame, QWidget

from headturn.app.gui.address_dialog import AddressDialog
from headturn.app.gui.dialogs import Question
from headturn.app.gui.state.sending import Sending, try_receiver
from headturn.app.gui.widgets import button, column, label, row, with_role
from headturn.errors import HeadturnError
from headturn.outputs.receivers import server_of


class Wording(NamedTuple):
    title: str
    purpose: str
    example: str


WORDINGS = {
    "mqtt": Wording(
        "MQTT broker",
        "Tells Home Assistant who is here, and which cameras work. No picture is sent.",
        "mqtt://homeassistant.local:1883",
    ),
    "webhook": Wording(
        "Webhook",
        "Posts each arrival, departure and camera fault as JSON. No picture is sent.",
        "https://example.org/hook",
    ),
}


class SendingSettings(QFrame):
    """A card with a row for each kind of receiver."""

    def __init__(self, sending: Sending) -> None:
        super().__init__()
        self.rows = {kind: _Row(sending, kind) for kind in WORDINGS}
        with_role(self, "card").setLayout(column(*self.rows.values(), spacing=22, margin=18))


class _Row(QFrame):
    def __init__(self, sending: Sending, kind: str) -> None:
        super().__init__()
        self._sending, self._kind, self._wording = sending, kind, WORDINGS[kind]
        self.note = label(role="muted", wrap=True)
        self.test = button("Test", partial(sending.test, kind))
        self.turn_off = button("Turn off", self._ask_to_turn_off)
        self.set_up = button("Set up…", lambda: ReceiverDialog(self, sending, kind).open())
        words = column(label(self._wording.title, "strong"), self.note, spacing=3)
        line = row(words, 16, self.test, self.turn_off, self.set_up)
        line.setStretch(0, 1)
        self.setLayout(line)
        sending.changed.connect(self._refresh)
        self._refresh()

    def _ask_to_turn_off(self) -> None:
        text = "Its address and password are forgotten."
        Question(self, "Stop sending there?", text, "Turn off", lambda _: self._sending.turn_off(self._kind))

    def _refresh(self) -> None:
        address = getattr(self._sending.receivers, self._kind)
        self.note.setText(f"Sending to {server_of(address)}" if address else f"Off. {self._wording.purpose}")
        self.set_up.setText("Change…" if address else "Set up…")
        self.test.setVisible(bool(address))
        self.turn_off.setVisible(bool(address))


class ReceiverDialog(AddressDialog):
    def __init__(self, parent: QWidget, sending: Sending, kind: str) -> None:
        wording, address = WORDINGS[kind], getattr(sending.receivers, kind)
        super().__init__(parent, sending.background, wording.example, address, address and server_of(address))
        self._sending, self._kind = sending, kind
        self._lay_out(wording.title, wording.purpose)
        self.address.setFocus()

    def _try(self) -> None:
        self._run("Sending a test event…", partial(try_receiver, self._kind, self.typed), self._tell)

    def _save(self) -> None:
        if address := self.typed:
            self._run("Saving…", partial(self._sending.save, self._kind, address), lambda _: self.accept())
        else:
            self._fail(HeadturnError("Give its address."))
