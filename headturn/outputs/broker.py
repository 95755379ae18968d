"""One connection to an MQTT broker, on which each request waits for its answer."""

import ssl
import threading
from collections.abc import Iterable, Mapping
from queue import SimpleQueue

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from headturn.outputs.receivers import Receiver, tls_context
from headturn.outputs.sender import ABSENT, TIMEOUT_S, UNTRUSTED, Undelivered

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S = 20  # the broker tells of our death after one and a half times this
_CONNECTING = 0  # stands for a packet's id, which starts from 1


class _WrongVersion(Undelivered):
    pass


def connect(receiver: Receiver, will: tuple[str, str] | None = None) -> Connection:
    """By MQTT 5 if the broker speaks it, since 3.1.1 acknowledges even what it forbids."""
    try:
        return Connection(receiver, MQTTProtocolVersion.MQTTv5, will)
    except _WrongVersion:
        return Connection(receiver, MQTTProtocolVersion.MQTTv311, will)


class Connection:
    """Once it has raised Undelivered it is of no more use. will: a topic and its retained payload."""

    def __init__(
        self, receiver: Receiver, version: MQTTProtocolVersion, will: tuple[str, str] | None
    ) -> None:
        self.messages: SimpleQueue[MQTTMessage] = SimpleQueue()  # from subscriptions
        self.is_lost = False
        self._answers: dict[int | None, ReasonCode] = {}  # by packet id
        self._changed = threading.Condition()
        client = self._client = Client(
            CallbackAPIVersion.VERSION2, protocol=version, reconnect_on_failure=False
        )
        client.connect_timeout = TIMEOUT_S
        if receiver.login:
            client.username_pw_set(*receiver.login)
        if receiver.url.scheme == "mqtts":
            client.tls_set_context(tls_context())
        if will:
            client.will_set(*will, qos=1, retain=True)
        client.on_connect = lambda _c, _d, _flags, reason, _p: self._note(_CONNECTING, reason)
        client.on_publish = lambda _c, _d, packet, reason, _p: self._note(packet, reason)
        client.on_subscribe = lambda _c, _d, packet, reasons, _p: self._note(packet, reasons[0])
        client.on_message = lambda _c, _d, message: self.messages.put(message)
        client.on_disconnect = self._note_loss
        try:
            client.connect(
                receiver.url.hostname or "", receiver.url.port or PORTS[receiver.url.scheme], KEEPALIVE_S
            )
        except ssl.SSLCertVerificationError:
            raise Undelivered(UNTRUSTED) from None
        except OSError:
            raise Undelivered(ABSENT) from None
        client.loop_start()
        try:
            self._await_welcome()
        except Undelivered:
            self.close()
            raise

    def subscribe(self, patterns: Iterable[str]) -> None:
        """One at a time, so that the retained messages of all but the last have come when it returns."""
        for pattern in patterns:
            self._answer_to(self._client.subscribe(pattern)[1])

    def publish(self, payloads: Mapping[str, str], *, retain: bool) -> dict[str, str]:
        """payloads: by topic. Gives the broker's reason for each topic that it refuses."""
        sent = {topic: self._client.publish(topic, text, 1, retain).mid for topic, text in payloads.items()}
        answers = {topic: self._answer_to(packet) for topic, packet in sent.items()}
        return {topic: str(answer) for topic, answer in answers.items() if answer.is_failure}

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _await_welcome(self) -> None:
        try:
            answer = self._answer_to(_CONNECTING)
        except Undelivered:
            raise _WrongVersion(ABSENT) from None  # some older brokers hang up, or say nothing
        if answer.is_failure:
            kind = _WrongVersion if answer == "Unsupported protocol version" else Undelivered
            raise kind(f"refuses us ({answer}), so check the login in its address")

    def _answer_to(self, packet: int | None) -> ReasonCode:
        with self._changed:
            self._changed.wait_for(lambda: packet in self._answers or self.is_lost, TIMEOUT_S)
            if packet not in self._answers:
                self.is_lost = True
                raise Undelivered(ABSENT)
            return self._answers.pop(packet)

    def _note(self, packet: int, answer: ReasonCode) -> None:
        with self._changed:
            self._answers[packet] = answer
            self._changed.notify_all()

    def _note_loss(self, *_: object) -> None:
        with self._changed:
            self.is_lost = True
            self._changed.notify_all()
