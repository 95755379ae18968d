"""Events, who is here and which cameras work, to an MQTT broker."""

import json
import re
from contextlib import closing, suppress
from typing import Protocol
from urllib.parse import unquote

from headturn.errors import HeadturnError
from headturn.gallery.history.records import Visit
from headturn.gallery.store import Gallery
from headturn.outputs.broker import PORTS, Connection, connect
from headturn.outputs.home_assistant import DISCOVERY, MOST_ANNOUNCED, Topics
from headturn.outputs.receivers import Receiver
from headturn.outputs.sender import Fields, Rejected, Sender, Undelivered
from headturn.pipeline.cameras.health import HealthEvent
from headturn.pipeline.cameras.saved import Camera
from headturn.pipeline.visits.events import Event


class Watched(Protocol):
    """What the retained messages say, as a `Watch` gives it."""

    gallery: Gallery

    def present(self) -> list[Visit]: ...
    def connectivity(self) -> dict[Camera, bool | None]: ...


class Mqtt(Sender):
    """The address's path, by default `headturn`, starts every topic. With no watch, it sends only events."""

    def __init__(self, address: str, watch: Watched | None = None) -> None:
        self._receiver = Receiver.parse(address, PORTS, "mqtt://user:password@host:1883/prefix")
        prefix = unquote(self._receiver.url.path).strip("/") or "headturn"
        if not re.fullmatch(r"[\w /.-]+", prefix):
            raise HeadturnError("The path of an MQTT address starts its topics; use letters, digits and /.")
        super().__init__(f"The MQTT broker at {self._receiver.label}")
        self._watch, self._topics = watch, Topics(prefix)
        self._connection: Connection | None = None
        self._retained: dict[str, str] = {}  # what the broker holds, as far as we know
        self._last_cameras: dict[object, str] = {}  # by person's id
        self._has_forbidden = False

    def announce(self, event: Event | HealthEvent) -> None:
        if isinstance(event, Event) and event.visit.name:
            self._last_cameras[event.visit.visitor] = event.visit.where
        super().announce(event)

    def _deliver(self, fields: Fields) -> None:
        self._keep_up()
        if refused := self._connected().publish({self._topics.events: json.dumps(fields)}, retain=False):
            raise Rejected(_forbids(self._topics.events, refused[self._topics.events]))

    def _keep_up(self) -> None:
        """Make the broker's retained messages say what is so. Those of people who are gone are erased."""
        connection = self._connected()
        while not connection.messages.empty():
            message = connection.messages.get()
            # The last will of an earlier connection may come late, and says "offline".
            if message.retain or message.topic == self._topics.status:
                self._retained[message.topic] = message.payload.decode(errors="replace")
        if self._watch is None:
            return
        try:
            wanted = self._wanted(self._watch)
        except HeadturnError:  # the watch reports it, and erasing a sensor would delete its entity
            return
        changes = {
            topic: payload for topic, payload in wanted.items() if self._retained.get(topic) != payload
        }
        stale = dict.fromkeys(self._retained.keys() - wanted.keys(), "")
        # Old sensors go first, to free their entity ids, and old states last, when no sensor reads them.
        sensors = {topic: "" for topic in stale if topic.startswith(DISCOVERY)}
        refused = connection.publish(sensors | changes | stale, retain=True)
        self._retained = wanted
        if refused and not self._has_forbidden:
            self._has_forbidden = True
            # The topic's end may be someone's name.
            topic, reason = next(iter(refused.items()))
            self._say(
                f"{self.label} {_forbids(f'{topic.split("/")[0]}/#', reason)}; sensors will be missing."
            )

    def _wanted(self, watch: Watched) -> dict[str, str]:
        everyone = watch.gallery.roster().people.values()
        people = [
            person
            for person in everyone
            if len(everyone) <= MOST_ANNOUNCED
            or person.id in self._last_cameras
            or self._topics.config_of(person) in self._retained
        ]
        return self._topics.retained(people, watch.present(), self._last_cameras, watch.connectivity())

    def _connected(self) -> Connection:
        if self._connection and self._connection.is_lost:
            self._connection.close()
            self._connection = None
        if self._connection is None:
            will = (self._topics.status, "offline") if self._watch else None
            self._connection = connect(self._receiver, will)
            self._retained = {}  # it may have lost them all
            self._connection.subscribe(self._topics.ours if self._watch else ())
        return self._connection

    def _part(self) -> None:
        if self._connection:
            with closing(self._connection), suppress(Undelivered):  # then the will says the same
                if self._watch:
                    self._connection.publish({self._topics.status: "offline"}, retain=True)


def _forbids(topic: str, reason: str) -> str:
    return f"refuses {topic} ({reason}), so check what our login may publish"
