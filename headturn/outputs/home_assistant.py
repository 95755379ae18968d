"""The retained MQTT messages that say who is here, and let Home Assistant discover them."""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from headturn.gallery.history.records import Visit
from headturn.gallery.names import name_key
from headturn.gallery.records import Person
from headturn.pipeline.cameras.saved import Camera

DISCOVERY = "homeassistant"
MOST_ANNOUNCED = 200  # in a larger gallery, people get their sensors when they first come
_STATES = {True: "ON", False: "OFF", None: "None"}  # Home Assistant reads the last as unknown


def topic_word(text: str) -> str:
    """Plain letters, since / + and # mean something in a topic, and a digest to tell texts apart."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    digest = hashlib.sha256(name_key(text).encode()).hexdigest()[:8]
    return "_".join([*re.findall("[a-z0-9]+", letters), digest])


class Topics:
    """States are published under names, for people to read. Sensors are known by ids, which never change."""

    def __init__(self, prefix: str) -> None:
        self.status, self.events = f"{prefix}/status", f"{prefix}/events"
        self._prefix, self._node = prefix, topic_word(prefix)
        patterns = "people/+", "people/+/camera", "cameras/+", "status"
        self.ours = [self._config_topic("binary_sensor", "+"), *(f"{prefix}/{each}" for each in patterns)]

    def config_of(self, person: Person) -> str:
        return self._config_topic("binary_sensor", f"person_{person.id}")

    def retained(
        self,
        people: Iterable[Person],
        present: Collection[Visit],
        last_cameras: Mapping[object, str],
        cameras: Mapping[Camera, bool | None],
    ) -> dict[str, str]:
        """Payloads by topic, in the order in which to publish them. last_cameras: by person's id."""
        here: dict[object, list[str]] = defaultdict(list)
        for visit in sorted(present, key=lambda visit: visit.start):
            here[visit.visitor].append(visit.where)
        strangers = sum(not isinstance(visitor, int) for visitor in here)
        topic = f"{self._prefix}/strangers"
        messages = {topic: str(strangers)}
        messages |= self._config("sensor", "strangers", "Strangers", topic, state_class="measurement")
        for person in people:
            messages |= self._person(person, here.get(person.id, []), last_cameras.get(person.id))
        for camera, is_online in cameras.items():
            messages |= self._camera(camera, is_online)
        return messages | {self.status: "online"}

    def _person(self, person: Person, cameras: list[str], last_camera: str | None) -> dict[str, str]:
        topic = f"{self._prefix}/people/{topic_word(person.name)}"
        where = {"camera": cameras[-1] if cameras else last_camera, "cameras": cameras}
        # The camera goes first, so that an automation which the state sets off can read it.
        return {f"{topic}/camera": json.dumps(where), topic: _STATES[bool(cameras)]} | self._config(
            "binary_sensor",
            f"person_{person.id}",
            person.name,
            topic,
            device_class="occupancy",
            json_attributes_topic=f"{topic}/camera",
        )

    def _camera(self, camera: Camera, is_online: bool | None) -> dict[str, str]:
        word = topic_word(camera.title)
        key, topic = f"camera_{camera.id or word}", f"{self._prefix}/cameras/{word}"
        return {topic: _STATES[is_online]} | self._config(
            "binary_sensor", key, f"{camera.title} camera", topic, device_class="connectivity"
        )

    def _config(self, component: str, key: str, name: str, topic: str, **more: str) -> dict[str, str]:
        config = {
            "name": name,
            "unique_id": f"{self._node}_{key}",
            # Without it, the device's area becomes a part of the id. Home Assistant spells it in a-z itself.
            "default_entity_id": f"{component}.{self._prefix} {name}",
            "state_topic": topic,
            "availability_topic": self.status,
            "device": {"identifiers": [self._node], "name": self._prefix.capitalize()},
        }
        return {self._config_topic(component, key): json.dumps(config | more)}

    def _config_topic(self, component: str, key: str) -> str:
        return f"{DISCOVERY}/{component}/{self._node}/{key}/config"
