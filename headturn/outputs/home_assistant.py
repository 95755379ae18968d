"""The retained MQTT messages that say who is here, and let Home Assistant discover them."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Iterable

from headturn.gallery.history.records import Visit
from headturn.gallery.names import name_key
from headturn.gallery.records import Person

DISCOVERY = "homeassistant"
MOST_ANNOUNCED = 200  # in a larger gallery, people get their sensors when they first come


def topic_word(text: str) -> str:
    """Plain letters, since / + and # mean something in a topic, and a digest to tell texts apart."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    digest = hashlib.sha256(name_key(text).encode()).hexdigest()[:8]
    return "_".join([*re.findall("[a-z0-9]+", letters), digest])


class Topics:
    def __init__(self, prefix: str) -> None:
        self.status, self.events = f"{prefix}/status", f"{prefix}/events"
        self._prefix, self._node = prefix, topic_word(prefix)
        self.personal = (f"{DISCOVERY}/binary_sensor/{self._node}/+/config", f"{prefix}/people/+")

    def retained(self, people: Iterable[Person], present: Collection[Visit]) -> dict[str, str]:
        """Payloads by topic."""
        here = {visit.visitor for visit in present}
        strangers = sum(not isinstance(visitor, int) for visitor in here)
        messages = self._sensor(
            "sensor", "strangers", "Strangers", f"{self._prefix}/strangers", str(strangers)
        )
        for person in people:
            word, state = topic_word(person.name), "ON" if person.id in here else "OFF"
            messages |= self._sensor(
                "binary_sensor", word, person.name, f"{self._prefix}/people/{word}", state
            )
        return messages

    def _sensor(self, component: str, word: str, name: str, topic: str, state: str) -> dict[str, str]:
        config = {
            "name": name,
            "unique_id": f"{self._node}_{word}",
            "state_topic": topic,
            "availability_topic": self.status,
            "device": {"identifiers": [self._node], "name": self._prefix.capitalize()},
        } | (
            {"device_class": "occupancy"} if component == "binary_sensor" else {"state_class": "measurement"}
        )
        return {topic: state, f"{DISCOVERY}/{component}/{self._node}/{word}/config": json.dumps(config)}
