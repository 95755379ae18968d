"""Measure visits: how late arrivals are at four streams, and how quick a history of a million is.

Usage: python -m scripts.visits_benchmark streams CLIP [SECONDS]    CLIP shows one face; needs Mosquitto
       python -m scripts.visits_benchmark history

Each stream shows CLIP for two seconds in every four. A third of the way through, one stream and the
broker are stopped for four seconds. The servers run on the same cores as `headturn watch`.
"""

import json
import random
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from headturn import Recogniser, Settings
from headturn.gallery import Gallery
from headturn.gallery.history.records import DAY_S
from headturn.sources.opening import open_source
from tests.receivers import Broker, Listener, wait_for
from tests.recordings import MjpegCamera, jpeg
from tests.visiting import enrol, keep_visit

STREAMS, FPS, SIZE_WH = 4, 30, (640, 480)
SHOWN_S, PERIOD_S, OUTAGE_S = 2, 4, 4
VISITS, PEOPLE, DAYS = 1_000_000, 200, 29


class OnTheClock:
    """Frames chosen by the time of day, so that the moment at which a face appears is known."""

    def __init__(self, faces, empty):
        self._faces, self._empty = faces, empty

    def __iter__(self):
        while True:
            phase_s = time.time() % PERIOD_S
            yield self._faces[int(phase_s * FPS) % len(self._faces)] if phase_s < SHOWN_S else self._empty


def streams(folder, clip, seconds="36"):
    with open_source(clip) as source, closing(source.frames()) as frames:
        images = [cv2.resize(frame.rgb, SIZE_WH) for frame in islice(frames, SHOWN_S * FPS)]
    with Recogniser(folder) as recogniser:
        recogniser.enrol("Someone", images[0], "largest")
    script = OnTheClock(list(map(jpeg, images)), jpeg(np.full_like(images[0], 110)))
    lateness_s = {}
    with ExitStack() as servers:
        cameras = [servers.enter_context(MjpegCamera(script, FPS)) for _ in range(STREAMS)]
        broker = servers.enter_context(Broker(folder))
        options = ["--json", "--absence", "1", "--mqtt", broker.url, "--gallery", folder]
        command = [sys.executable, "-m", "headturn", "watch", *(camera.url for camera in cameras), *options]
        watch = servers.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        servers.callback(watch.terminate)

        def read():
            for event in map(json.loads, watch.stdout):
                if event["event"] == "arrived" and event["name"]:
                    lateness_s.setdefault(event["source"], []).append(time.time() % PERIOD_S)

        threading.Thread(target=read, daemon=True).start()
        wait_for(lambda: len(lateness_s) == STREAMS, 120)
        time.sleep(-time.time() % PERIOD_S + SHOWN_S + 1)  # to a moment when nobody is shown
        lateness_s.clear()
        time.sleep(float(seconds) / 3 // PERIOD_S * PERIOD_S)
        for server in (cameras[0], broker):
            server.__exit__()
        time.sleep(OUTAGE_S)
        for server in (cameras[0], broker):
            server.__enter__()
        with Listener(broker) as listener:
            time.sleep(2 * float(seconds) / 3 - OUTAGE_S)
    for source, each in sorted(lateness_s.items()):
        print(f"{source}: {len(each)} arrivals, seconds late:", *(f"{late_s:.2f}" for late_s in each))
    everything = [late_s for each in lateness_s.values() for late_s in each]
    print(f"Median {median(everything):.2f} s, worst {max(everything):.2f} s.")
    print(f"The broker passed on {len(listener.events)} events after its restart.")


def history(folder):
    from PyQt6.QtCore import QSettings
    from PyQt6.QtWidgets import QApplication

    from headturn.app.gui.launch import build_window

    gallery, first = Gallery(folder), time.time() - DAYS * DAY_S
    for person in enrol(gallery, *(f"Person {number}" for number in range(PEOPLE))):
        keep_visit(gallery, person, first)
    rows = (
        (
            random.randint(1, PEOPLE),
            f"Camera {n % STREAMS}",
            first + n * DAYS * DAY_S / VISITS,
            60 * random.random(),
        )
        for n in range(VISITS)
    )
    with closing(sqlite3.connect(gallery.history.path)) as db, db:
        db.executemany("INSERT INTO visits VALUES (NULL, ?, ?, NULL, ?, ?, 0, 0)", rows)
    application = QApplication(["headturn", "-platform", "offscreen"])
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    window = build_window(Settings(), folder)
    window.show()
    page = window.visits

    def time_until_painted(label, act):
        started_s = time.perf_counter()
        act()
        while not page.table.lines:
            application.processEvents()
            time.sleep(0.001)
        window.grab()
        print(f"{label}: {time.perf_counter() - started_s:.2f} s")

    time_until_painted("The Visits page", lambda: window.show_page(page))
    page.period.setCurrentText("Yesterday")
    time_until_painted("A day's summary in the window", page.views.buttons["summary"].click)
    window.close()
    window.session.finish(10)
    started_s, day = time.perf_counter(), date.today() - timedelta(days=1)
    options = ["--summary", "--until", str(day), "--gallery", folder]
    subprocess.run([sys.executable, "-m", "headturn", "visits", *options], check=True, capture_output=True)
    print(f"`headturn visits --summary`, with Python's start: {time.perf_counter() - started_s:.2f} s")
    print(f"The file: {gallery.history.path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        {"streams": streams, "history": history}[sys.argv[1]](Path(scratch), *sys.argv[2:])
