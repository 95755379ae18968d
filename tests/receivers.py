"""A webhook's receiver and a real MQTT broker, on loopback."""

import json
import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import suppress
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

    def __init__(self, *statuses, tls=None):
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
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = (
            f"{'https' if tls else 'http'}://user:s3cret@127.0.0.1:{self._server.server_port}/hook/s3cret"
        )

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02]).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()


class Broker:
    """Mosquitto, which asks for LOGIN and forgets everything when it stops. allowed: the only topics."""

    def __init__(self, folder, allowed="#"):
        self._program = shutil.which("mosquitto", path=_PATH) or pytest.skip("Mosquitto is not installed")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"mqtt://user:s3cret%2Fword@127.0.0.1:{self.port}"
        subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "logins", *LOGIN], check=True)
        self._config = folder / "mosquitto.conf"
        lines = f"listener {self.port} 127.0.0.1", f"password_file {folder / 'logins'}", "user root"
        (folder / "rights").write_text(f"user {LOGIN[0]}\ntopic {allowed}\n")
        self._config.write_text("\n".join([*lines, f"acl_file {folder / 'rights'}"]) + "\n")

    def __enter__(self):
        self.process = subprocess.Popen([self._program, "-c", self._config], stderr=subprocess.DEVNULL)
        wait_for(self._is_listening)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class OldBroker(socketserver.ThreadingTCPServer):
    """In front of a broker, it lets only MQTT 3.1.1 through. refusal: what it says to 5 before hanging up."""

    def __init__(self, broker, refusal):
        super().__init__(("127.0.0.1", 0), None)
        self.url = broker.url.replace(str(broker.port), str(self.server_address[1]))
        self._port, self._refusal = broker.port, refusal
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def finish_request(self, client, _):
        if b"MQTT\x05" in (hello := client.recv(4096)):
            client.sendall(self._refusal)
            return
        with socket.create_connection(("127.0.0.1", self._port)) as broker, suppress(OSError):
            broker.sendall(hello)
            while data := (ready := select.select([client, broker], [], [])[0][0]).recv(4096):
                (broker if ready is client else client).sendall(data)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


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

    def configs(self):
        """By name, found as Home Assistant finds them."""
        texts = [text for topic, text in dict(self.latest).items() if topic.endswith("/config") and text]
        return {config["name"]: config for config in map(json.loads, texts)}

    def sensors(self):
        """Their states by name."""
        return {name: self.latest.get(config["state_topic"]) for name, config in self.configs().items()}

    def _hear(self, _client, _data, message):
        self.latest[message.topic] = message.payload.decode()
        if message.topic.endswith("/events"):
            self.events.append(json.loads(message.payload))
