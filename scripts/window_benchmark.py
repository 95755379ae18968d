"""Measure the window: frames painted a second, the GUI thread's longest stall, and the time to close.

Usage: xvfb-run -s "-screen 0 1280x720x24" python -m scripts.window_benchmark [SCENARIO...]

Each scenario runs the real window in a process of its own, at 1280x720, on a 30 FPS 640x480 source.
The doorway is 800x600, and is taken from the folder that HEADTURN_DATA names.
`six` instead shows six saved cameras at 15 FPS in the grid, with someone coming and going at two of them,
and times each arrival from the sending of its first picture to the GUI thread's knowing of it.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count, islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QEvent, QObject, Qt, QTimer
from PyQt6.QtWidgets import QApplication

from headturn import Recogniser, Settings
from headturn.app.gui.launch import run_window
from headturn.app.gui.main_window import MainWindow
from headturn.gallery.records import NewPhoto
from headturn.gallery.store import Gallery
from headturn.models.demo_photos import orl_photos
from headturn.pipeline.cameras.saved import Cameras
from headturn.pipeline.demo import DemoSource
from headturn.pipeline.enrolment.folders import named_photos
from headturn.pipeline.loading import recipe_of
from headturn.sources.opening import open_source
from tests.recordings import MjpegCamera, jpeg, swaying, write_video

MEASURED_S = 4.0
DOORWAY_S = 10.0
PULSE_MS = 4
CROWD = 10_000
SIX_S, SIX_FPS, STAY_FRAMES = 45.0, 15.1, 75  # people stay for 5 s, and are then away for as long
CAMERA_FPS = 30.3  # the test camera waits between sends, so this gives it about 30


class Scenario(NamedTuple):
    source: str
    activity: str
    closed_by: str
    measured_s: float = MEASURED_S


SCENARIOS = {
    "camera": Scenario("camera", "watching", "button"),
    "doorway": Scenario("doorway", "watching", "button", DOORWAY_S),
    "video": Scenario("video", "plotting", "Ctrl-C"),
    "import": Scenario("camera", "importing", "Ctrl-C"),
    "crowd": Scenario("camera", "browsing", "button"),  # scrolling through and searching 10,000 people
    "silent": Scenario("silent camera", "watching", "Ctrl-C"),  # the stream stalls just before the close
    "six": Scenario("six cameras", "watching all", "button", SIX_S),
}


class Probe(QObject):
    """Lives in the window's process. Measures from the first frame, reports, and waits for the close."""

    def __init__(self, scenario: Scenario, scratch: Path) -> None:
        super().__init__()
        self.scenario, self.scratch = scenario, scratch
        self.window: MainWindow | None = None
        self.pulses_s: list[float] = []
        self.painted_s: dict[int, float] = {}  # by frame, so painting one twice counts once
        self.latencies_s: dict[int, float] = {}  # from a frame's arrival to its painting
        self.arrivals: dict[int, tuple[str, str, float]] = {}  # by visit: camera, who, and when it was known
        self.timer = QTimer(self)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.pulse)
        self.timer.start(PULSE_MS)

    def pulse(self) -> None:
        if self.window is None:
            window = next(w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow))
            feeds = window.session.wall.feeds
            if window.session.viewer.result or (feeds and all(feed.result for feed in feeds)):
                self.begin(window)
            return
        self.pulses_s.append(time.perf_counter())
        if self.scenario.activity == "browsing":
            self.browse(len(self.pulses_s))
        elif self.scenario.activity == "watching all" and len(self.pulses_s) % 5 == 0:
            for visit in self.window.session.visits.log.present():
                self.arrivals.setdefault(visit.serial, (visit.camera, visit.who, time.time()))
        if self.pulses_s[-1] - self.pulses_s[0] > self.scenario.measured_s:
            self.report()

    def begin(self, window: MainWindow) -> None:
        self.window, session = window, window.session
        window.live.stage.view.installEventFilter(self)
        if self.scenario.activity == "watching all":
            session.preferences.choose(absence="3")
            print(flush=True)  # people may come now
        elif self.scenario.activity == "plotting":
            session.preferences.set_advanced(True)
            window.live.show_tab("run")
            session.preferences.choose(mesh=True, axes=True)
        elif self.scenario.activity == "browsing":
            window.show_page(window.people)
        elif self.scenario.activity == "importing":
            session.batch.propose(named_photos(self.scratch / "photos"))
            session.start_batch()

    def browse(self, pulse: int) -> None:
        people = self.window.people
        if pulse % 60 == 0:
            people.search.setText("" if people.search.text() else "1")
        elif pulse % 5 == 0:
            bar = people.tiles.verticalScrollBar()
            bar.setValue(bar.value() + 120)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and (result := self.window.session.viewer.result):
            self.painted_s.setdefault(result.frame.number, time.perf_counter())
            self.latencies_s.setdefault(result.frame.number, time.perf_counter() - result.frame.arrived_s)
        return False

    def report(self) -> None:
        self.timer.stop()
        painted_s = [at_s for at_s in self.painted_s.values() if at_s > self.pulses_s[0] + 0.5]
        fps = (len(painted_s) - 1) / (painted_s[-1] - painted_s[0]) if len(painted_s) > 1 else None
        stall_s = max(later - earlier for earlier, later in pairwise(self.pulses_s))
        latency_s = np.percentile([*self.latencies_s.values()][-len(painted_s) :] or 0, 99)
        figures = {"fps": fps, "stall_ms": 1000 * stall_s, "p99_ms": 1000 * latency_s}
        dropped = sum(feed.source.dropped for feed in self.window.session.wall.feeds)
        print(json.dumps(figures | {"arrivals": [*self.arrivals.values()], "dropped": dropped}), flush=True)
        if self.scenario.closed_by == "button":
            self.window.close()


def be_the_window(name: str, scratch: str, source: str) -> None:
    scenario = SCENARIOS[name]
    application = QApplication(["headturn"])
    Probe(scenario, Path(scratch)).setParent(application)
    gallery = Path(scratch, name if name in ("crowd", "six") else "gallery")
    run_window(Settings(), gallery=gallery, source=source or None)
    print(threading.active_count() - 1, flush=True)


def prepare(scratch: Path) -> list[bytes]:
    """Write the galleries, a video and a folder to import. Returns the camera's pictures."""
    demo = DemoSource()
    with Recogniser(scratch / "gallery") as recogniser:
        demo.enrol_into(recogniser)
        photo = recogniser.gallery.photos(demo.enrolled[0][0])[0]
        recipe = recipe_of(recogniser.descriptor, recogniser.finder)
        copy = NewPhoto(photo.crop, {recipe: dict(recogniser.gallery.cached(recipe))[photo.id]})
    with Gallery(scratch / "crowd") as crowd:
        crowd.add_all((f"Copy {number}", copy) for number in range(CROWD))
    for number, photos in orl_photos().items():
        shutil.copytree(photos[0].parent, scratch / "photos" / f"ORL {number}")
    frames = [frame.rgb for frame in islice(demo.frames(), 200)]
    write_video(scratch / "video.mp4", frames)
    return [jpeg(rgb) for rgb in frames]


def open_window(name: str, scratch: Path, source: str) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", __spec__.name, "--window", name, str(scratch), source]
    environment = os.environ | {"XDG_CONFIG_HOME": str(scratch / f"settings-{name}")}
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)


def measure(name: str, scratch: Path, pictures: list[bytes]) -> str:
    scenario = SCENARIOS[name]
    if scenario.source == "doorway":
        with open_source(str(Path(os.environ["HEADTURN_DATA"], "doorway/doorway.mp4"))) as doorway:
            pictures = [jpeg(frame.rgb) for frame in doorway.frames()]
    with MjpegCamera(pictures, fps=CAMERA_FPS) as camera:
        source = str(scratch / "video.mp4") if scenario.source == "video" else camera.url
        with open_window(name, scratch, source) as window:
            figures = json.loads(window.stdout.readline())
            if scenario.source == "silent camera":
                camera.stalled.set()
                time.sleep(0.2)
            asked_s = time.perf_counter()
            if scenario.closed_by == "Ctrl-C":
                window.send_signal(signal.SIGINT)
            threads = window.communicate()[0].strip() or "ended with the process"
            close_s = time.perf_counter() - asked_s
    fps = f"{figures['fps']:.1f}" if figures["fps"] else "-"
    latency = f"{figures['p99_ms']:.0f}" if figures["fps"] and scenario.source != "video" else "-"
    return (
        f"| {name} | {fps} | {latency} | {figures['stall_ms']:.0f} | {scenario.closed_by} | {close_s:.2f} "
        f"| {window.returncode} | {threads} |"
    )


class Room:
    """A camera's pictures, with a sensor's noise. Once `opened` is set, its visitor comes and goes."""

    def __init__(self, photo: Path, opened: threading.Event | None) -> None:
        self.came_s: list[float] = []
        self._opened = opened
        frames = swaying(photo, size_wh=(640, 480))
        noise = np.random.default_rng(0).normal(0, 2, (len(frames), 480, 640, 1))
        self._visitor, self._empty = (
            [jpeg(rgb) for rgb in (pictures + noise).clip(0, 255).astype(np.uint8)]
            for pictures in (np.array(frames), frames[0][0, 0])
        )

    def __iter__(self) -> Iterator[bytes]:
        for turn in count():
            is_visited = turn % 2 and self._opened and self._opened.is_set()
            if is_visited:
                self.came_s.append(time.time())
            pictures = self._visitor if is_visited else self._empty
            yield from (pictures[number % len(pictures)] for number in range(STAY_FRAMES))


def measure_six(scratch: Path) -> str:
    gallery, opened = shutil.copytree(scratch / "gallery", scratch / "six"), threading.Event()
    rooms = {
        f"ORL {number}": Room(orl_photos()[number][1], opened if number in (5, 11) else None)
        for number in (5, 11, 6, 12, 16, 18)
    }  # each is called after whoever may come there
    with ExitStack() as serving:
        for name, room in rooms.items():
            Cameras(gallery).add(name, serving.enter_context(MjpegCamera(room, fps=SIX_FPS)).url)
        with open_window("six", scratch, "") as window:
            window.stdout.readline()
            opened.set()
            figures, ended_s = json.loads(window.stdout.readline()), time.time()
            window.communicate()
    waits_s = [
        min(
            (at_s - came_s for *seen, at_s in figures["arrivals"] if seen == [name, name] and at_s > came_s),
            default=np.inf,
        )
        for name, room in rooms.items()
        for came_s in room.came_s
        if came_s < ended_s - 2
    ]
    return (
        f"Six cameras: {len(waits_s)} arrivals, named after {np.median(waits_s):.2f} s and at worst "
        f"{max(waits_s):.2f} s. Longest stall: {figures['stall_ms']:.0f} ms. "
        f"Frames dropped: {figures['dropped']}."
    )


def main(names: list[str]) -> None:
    with TemporaryDirectory() as scratch:
        pictures = prepare(Path(scratch))
        print("| Scenario | FPS | p99, ms | Stall, ms | Closed by | Close, s | Exit code | Threads left |")
        print("|---" * 8 + "|")
        for name in names or SCENARIOS:
            print(
                measure_six(Path(scratch)) if name == "six" else measure(name, Path(scratch), pictures),
                flush=True,
            )


if __name__ == "__main__":
    be_the_window(*sys.argv[2:]) if sys.argv[1:2] == ["--window"] else main(sys.argv[1:])
