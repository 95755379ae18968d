import re

import pytest

from headturn import HeadturnError
from headturn.gallery import Gallery
from headturn.gallery.history.records import Stranger, Visit
from headturn.outputs import sender
from headturn.outputs.mqtt import Mqtt
from headturn.outputs.webhook import Webhook
from headturn.pipeline.visits.events import Event
from tests.receivers import Broker, Hook, Listener, wait_for
from tests.visiting import enrol

AWKWARD = "a/b +# {{顔}}"


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_RETRY_S", 0.01)
    monkeypatch.setattr(sender, "IDLE_S", 0.05)


def arrival(number):
    return Event("arrived", Visit("door", False, 1.0, 2.0, Stranger("run", number)))


class Watched:
    """Stands for a watch."""

    def __init__(self):
        self.gallery, self.visits, self.cameras = Gallery(), [], {}

    def present(self):
        return list(self.visits)

    def connectivity(self):
        return dict(self.cameras)


def test_a_webhook_is_tried_again_in_order_but_not_with_what_it_rejects(caplog):
    with Hook(503, 503, 200, 404) as hook, Webhook(hook.url) as webhook:
        for number in (1, 2, 3):
            webhook.announce(arrival(number))
    assert ([body["stranger"] for body in hook.bodies], webhook.dropped) == ([1, 3], 1)
    path, headers = hook.requests[0]
    assert (path, headers["Authorization"]) == ("/hook/s3cret", "Basic dXNlcjpzM2NyZXQ=")
    assert (caplog.text.count("503"), "never got 1 event" in caplog.text) == (1, True)
    assert "s3cret" not in caplog.text


def test_a_stalled_webhook_holds_nothing_up_and_loses_the_oldest(monkeypatch):
    monkeypatch.setattr(sender, "MOST_QUEUED", 3)
    with Hook() as hook, Webhook(hook.url) as webhook:
        hook.answering.clear()
        webhook.announce(arrival(1))
        wait_for(lambda: hook.requests)
        for number in range(2, 11):
            webhook.announce(arrival(number))
        assert (hook.bodies, webhook.dropped) == ([], 6)
        hook.answering.set()
    assert [body["stranger"] for body in hook.bodies] == [1, 8, 9, 10]


@pytest.mark.parametrize(
    "address",
    ["s3cret", "ftp://u:s3cret@h.invalid", "{}://u:12/s3cret@h.invalid", "{}://u:s3cret#@h.invalid", "{}://"],
)
def test_a_bad_address_is_refused_without_being_repeated(address):
    for make in (lambda: Webhook(address.format("http")), lambda: Mqtt(address.format("mqtt"))):
        with pytest.raises(HeadturnError, match="write it like") as refusal:
            make()
        assert "s3cret" not in str(refusal.value)


def test_mqtt_says_who_is_here_through_a_restart_of_the_broker(tmp_path, caplog):
    watch, broker = Watched(), Broker(tmp_path)
    gallery = watch.gallery
    person, _ = enrol(gallery, AWKWARD, "Ben")
    visit = Visit("door", False, 1.0, 2.0, person.id, person.name)
    with broker, Mqtt(broker.url, watch) as mqtt:
        with Listener(broker) as listener:
            watch.visits.append(visit)
            mqtt.announce(Event("arrived", visit))
            wait_for(lambda: listener.sensors() == {AWKWARD: "ON", "Ben": "OFF", "Strangers": "0"})
            wait_for(lambda: [event["name"] for event in listener.events] == [AWKWARD])
            assert all(re.fullmatch(r"[a-z0-9_/]+", topic) for topic in listener.latest)
        broker.__exit__()
        wait_for(lambda: "does not answer" in caplog.text)
        watch.visits.append(arrival(1).visit)
        mqtt.announce(arrival(1))
        broker.__enter__()
        with Listener(broker) as listener:
            wait_for(lambda: listener.sensors() == {AWKWARD: "ON", "Ben": "OFF", "Strangers": "1"})
            wait_for(lambda: listener.latest.get("headturn/status") == "online")
            gallery.remove("Ben")
            wait_for(lambda: "Ben" not in listener.sensors())
    assert (mqtt.dropped, "s3cret" in caplog.text) == (0, False)


def test_someone_removed_between_two_runs_is_erased_from_the_broker(tmp_path):
    gallery = Gallery()
    enrol(gallery, "Ada", "Ben")
    with Broker(tmp_path) as broker, Listener(broker) as listener:
        for left in ({"Ada", "Ben"}, {"Ada"}):
            with Mqtt(f"{broker.url}/hall", Watched()):
                wait_for(lambda: listener.sensors().keys() == left | {"Strangers"})  # noqa: B023
            wait_for(lambda: listener.latest.get("hall/status") == "offline")
            gallery.remove(max(left))
        assert not [topic for topic, payload in listener.latest.items() if "ben" in topic and payload]


def test_a_wrong_login_is_named_and_its_events_are_counted(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(sender, "PARTING_WAIT_S", 0.1)
    with Broker(tmp_path) as broker, Mqtt(broker.url.replace("word", "guess")) as mqtt:
        mqtt.announce(arrival(1))
        wait_for(lambda: "check the login" in caplog.text)
    assert (mqtt.dropped, "s3cret" in caplog.text) == (1, False)
