"""Events, and who is here, to an MQTT broker."""

import json
import re
import ssl
import sys
import threading
from contextlib import suppress
from typing import Self
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from headturn.errors import HeadturnError
from headturn.gallery.history.records import Visit
from headturn.gallery.records import Person
from headturn.gallery.store import Gallery
from headturn.outputs.home_assistant import MOST_ANNOUNCED, Topics
from headturn.outputs.receivers import Receiver
from headturn.outputs.sender import ABSENT, TIMEOUT_S, UNTRUSTED, Sender, Undelivered
from headturn.pipeline.visits.events import Event

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S = 20  # the broker tells of our death after one and a half times this
RECONNECT_S = 1, 4  # the first wait, and the longest
CONNECTING_S, PARTING_S = 2.0, 1.0


class Mqtt(Sender):
    """The address's path, by default `headturn`, starts every topic."""

    def __init__(self, address: str, gallery: Gallery) -> None:
        receiver = Receiver.parse(address, PORTS, "mqtt://user:password@host:1883/prefix")
        prefix = unquote(receiver.url.path).strip("/") or "headturn"
        if not re.fullmatch(r"[\w /.-]+", prefix):
            raise HeadturnError("The path of an MQTT address starts its topics; use letters, digits and /.")
        super().__init__(f"The MQTT broker at {receiver.label}")
        self._gallery, self._topics = gallery, Topics(prefix)
        self._present: dict[int, Visit] = {}  # by serial; kept apart from the queue, which may drop events
        self._have_come: set[object] = set()
        self._retained: dict[str, str] = {}  # what the broker holds, as far as we know
        self._state = threading.Lock()
        self._people: list[Person] = []
        self._connected = threading.Event()
        self._problem = ""  # none until the first try has failed
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        if receiver.login:
            client.username_pw_set(*receiver.login)
        if receiver.url.scheme == "mqtts":
            client.tls_set()
        client.will_set(self._topics.status, "offline", qos=1, retain=True)
        client.reconnect_delay_set(*RECONNECT_S)
        client.on_connect, client.on_message = self._on_connect, self._on_retained
        client.on_connect_fail = client.on_disconnect = self._on_lost
        client.connect_async(
            receiver.url.hostname or "", receiver.url.port or PORTS[receiver.url.scheme], KEEPALIVE_S
        )

    def __enter__(self) -> Self:
        self._client.loop_start()
        return super().__enter__()

    def announce(self, event: Event) -> None:
        with self._state:
            if event.kind == "left":
                self._present.pop(event.visit.serial, None)
            else:
                self._present[event.visit.serial] = event.visit
                if event.visit.name:
                    self._have_come.add(event.visit.visitor)
        super().announce(event)

    def close(self) -> None:
        super().close()
        if self._client.is_connected():
            with suppress(RuntimeError):  # the connection has just been lost, and the will says the same
                self._client.publish(self._topics.status, "offline", 1, retain=True).wait_for_publish(
                    PARTING_S
                )
        self._client.disconnect()
        self._client.loop_stop()

    def _deliver(self, event: Event) -> None:
        self._keep_up()
        # paho keeps the message from here on, and sends it again after a lost connection.
        sent = self._client.publish(self._topics.events, json.dumps(event.as_json()), qos=1)
        with suppress(RuntimeError):
            sent.wait_for_publish(TIMEOUT_S)

    def _keep_up(self) -> None:
        """Make the broker's retained messages say what is so. Those of people who are gone are erased."""
        if not self._connected.wait(0 if self._problem else CONNECTING_S):
            raise Undelivered(self._problem or ABSENT)
        with suppress(HeadturnError):  # the watch itself reports a gallery that cannot be read
            self._people = list(self._gallery.identities().people.values())
        with self._state:
            are_few = len(self._people) <= MOST_ANNOUNCED
            people = [person for person in self._people if are_few or person.id in self._have_come]
            wanted = self._topics.retained(people, self._present.values()) | {self._topics.status: "online"}
            changes = dict.fromkeys(self._retained.keys() - wanted.keys(), "") | {
                topic: payload for topic, payload in wanted.items() if self._retained.get(topic) != payload
            }
            self._retained = wanted
        for topic, payload in changes.items():
            if not self._is_closed:
                self._client.publish(topic, payload, qos=1, retain=True)

    def _on_connect(
        self, client: Client, _data: object, _flags: object, reason: ReasonCode, _: object
    ) -> None:
        if reason.is_failure:
            self._problem = f"refuses us ({reason}), so check the login in its address"
            return
        with self._state:
            self._retained = dict.fromkeys(self._retained, "")  # it may have lost them all
        client.subscribe([(pattern, 0) for pattern in self._topics.personal])
        self._problem = ""
        self._connected.set()
        self._wake()

    def _on_lost(self, *_: object) -> None:
        self._connected.clear()
        is_untrusted = isinstance(sys.exception(), ssl.SSLCertVerificationError)  # paho is handling it
        self._problem = UNTRUSTED if is_untrusted else self._problem or ABSENT

    def _on_retained(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        """What an earlier run left behind."""
        if message.retain:
            with self._state:
                self._retained.setdefault(message.topic, "")
