"""A webhook's receiver and a real MQTT broker, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

LOGIN = "user", "s3cret/word"
_PATH = f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin"


def wait_for(condition, timeout_s=30):
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


class Hook:
    """statuses: its first answers, before 200 for ever. It answers nothing while `answering` is clear."""

    def __init__(self, *statuses):
        self.bodies, self.requests, self.answering = [], [], threading.Event()
        self.answering.set()
        hook, statuses = self, iter(statuses)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                hook.requests.append((self.path, self.headers))
                hook.answering.wait()
                if (status := next(statuses, 200)) == 200:
                    hook.bodies.append(body)
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://user:s3cret@127.0.0.1:{self._server.server_port}/hook/s3cret"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02]).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()


class Broker:
    """Mosquitto, which asks for LOGIN and forgets everything when it stops."""

    def __init__(self, folder):
        self._program = shutil.which("mosquitto", path=_PATH) or pytest.skip("Mosquitto is not installed")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"mqtt://user:s3cret%2Fword@127.0.0.1:{self.port}"
        subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "logins", *LOGIN], check=True)
        self._config = folder / "mosquitto.conf"
        lines = f"listener {self.port} 127.0.0.1", f"password_file {folder / 'logins'}", "user root"
        self._config.write_text("\n".join(lines) + "\n")

    def __enter__(self):
        self._process = subprocess.Popen([self._program, "-c", self._config], stderr=subprocess.DEVNULL)
        wait_for(self._is_listening)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Listener:
    """Hears all that a broker holds and passes on."""

    def __init__(self, broker):
        self.latest, self.events = {}, []
        self._client, self._subscribed = Client(CallbackAPIVersion.VERSION2), threading.Event()
        self._client.username_pw_set(*LOGIN)
        self._client.on_message, self._client.on_subscribe = self._hear, lambda *_: self._subscribed.set()
        self._client.connect("127.0.0.1", broker.port)

    def __enter__(self):
        self._client.subscribe("#")
        self._client.loop_start()
        wait_for(self._subscribed.is_set)
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()

    def sensors(self):
        """Their states by name, found as Home Assistant finds them."""
        latest = dict(self.latest)
        configs = [json.loads(text) for topic, text in latest.items() if topic.endswith("/config") and text]
        return {config["name"]: latest.get(config["state_topic"]) for config in configs}

    def _hear(self, _client, _data, message):
        self.latest[message.topic] = message.payload.decode()
        if message.topic.endswith("/events"):
            self.events.append(json.loads(message.payload))
