import base64
import json
import re
import shutil
import signal
import ssl
import subprocess
import sys

import pytest

from headturn import HeadturnError
from headturn.gallery import Gallery
from headturn.gallery.history.records import Stranger, Visit
from headturn.outputs import broker as broker_module
from headturn.outputs import sender
from headturn.outputs.mqtt import Mqtt
from headturn.outputs.webhook import Webhook
from headturn.pipeline.cameras.saved import Camera
from headturn.pipeline.visits.events import Event
from tests.receivers import Broker, Hook, Listener, OldBroker, wait_for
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


@pytest.mark.parametrize("password", ["a[b", "50%ab", "a#b"])
def test_a_password_may_be_typed_as_it_is(password):
    with Hook() as hook:
        Webhook(hook.url.replace("s3cret@", f"{password}@")).test()
    assert base64.b64decode(hook.requests[0][1]["Authorization"].split()[1]).decode() == f"user:{password}"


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
    ["s3cret", "ftp://u:s3cret@h.invalid", "{}://u:12/s3cret@h.invalid", "{}://u:s3cret@", "{}://"],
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


def test_sensors_keep_their_ids_through_a_rename_and_name_the_camera(tmp_path):
    watch = Watched()
    (ada,) = enrol(watch.gallery, "Ada")
    watch.visits = [Visit("rtsp://door", True, 1.0, 2.0, ada.id, "Ada", camera="Door")]
    watch.cameras = {Camera("0", "Door", id=1): True}
    with Broker(tmp_path) as broker, Listener(broker) as listener, Mqtt(broker.url, watch):
        wait_for(lambda: listener.sensors() == {"Ada": "ON", "Door camera": "ON", "Strangers": "0"})
        before = listener.configs()
        assert json.loads(listener.latest[before["Ada"]["json_attributes_topic"]])["camera"] == "Door"
        watch.gallery.rename("Ada", "Ava")
        watch.cameras = {Camera("0", "Porch", id=1): False}
        wait_for(lambda: listener.sensors() == {"Ava": "ON", "Porch camera": "OFF", "Strangers": "0"})
        for old, new in (("Ada", "Ava"), ("Door camera", "Porch camera")):
            assert listener.configs()[new]["unique_id"] == before[old]["unique_id"]
        assert before["Ada"]["default_entity_id"].startswith("binary_sensor.headturn")
        assert not [topic for topic, payload in listener.latest.items() if "/ada_" in topic and payload]


def test_a_broker_that_is_back_is_told_of_before_any_event(tmp_path, caplog):
    broker = Broker(tmp_path)
    with Mqtt(broker.url, Watched()):
        wait_for(lambda: "does not answer" in caplog.text)
        with broker:
            wait_for(lambda: "works again" in caplog.text)


@pytest.mark.parametrize(("allowed", "dropped"), [("other/#", 1), ("headturn/#", 0)])
def test_what_a_broker_forbids_is_told(tmp_path, caplog, allowed, dropped):
    with Broker(tmp_path, allowed) as broker, Mqtt(broker.url, Watched()) as mqtt:
        mqtt.announce(arrival(1))
    assert (mqtt.dropped, "Not authorized" in caplog.text) == (dropped, True)


@pytest.mark.parametrize("refusal", [b"\x20\x02\x00\x01", b""])
def test_a_broker_that_speaks_only_3_1_1_gets_its_events(tmp_path, caplog, refusal):
    with Broker(tmp_path) as broker, Listener(broker) as listener, OldBroker(broker, refusal) as old:
        with Mqtt(old.url, Watched()) as mqtt:
            mqtt.announce(arrival(1))
        wait_for(lambda: listener.events and listener.latest["headturn/status"] == "offline")
    assert caplog.text == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot freeze a process")
def test_events_that_a_hung_broker_never_acknowledged_are_counted(tmp_path, monkeypatch):
    with Broker(tmp_path) as broker, Listener(broker) as listener, Mqtt(broker.url, Watched()) as mqtt:
        wait_for(lambda: listener.latest.get("headturn/status") == "online")
        monkeypatch.setattr(broker_module, "TIMEOUT_S", 0.1)
        monkeypatch.setattr(sender, "PARTING_WAIT_S", 0.5)
        broker.process.send_signal(signal.SIGSTOP)
        mqtt.announce(arrival(1))
    assert mqtt.dropped == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl on PATH")
def test_an_authority_made_by_plain_openssl_can_be_trusted(tmp_path, monkeypatch):
    make = "req -x509 -newkey ed25519 -nodes -keyout {0}.key -out {0}.pem -subj /CN={0}"
    signed = " -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
    for command in (make.format("ca"), make.format("hook") + signed):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "hook.pem", tmp_path / "hook.key")
    with Hook(tls=tls) as hook:
        with pytest.raises(HeadturnError, match="not trusted"):
            Webhook(hook.url).test()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        Webhook(hook.url).test()
    assert hook.bodies == [{"event": "test"}]
