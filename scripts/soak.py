"""Check that memory and threads stay flat over a long watch, and over many starts and stops. Linux only.

Usage: python -m scripts.soak SOURCE GALLERY [MINUTES_OF_VIDEO [CROWD]]

SOURCE is looped as if a camera showed it, and its visits go into the history of a copy of GALLERY.
With CROWD, a folder of photos such as LFW's, a new face passes by every second instead.
"""

import re
import shutil
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from headturn import Frame, Recogniser
from headturn.pipeline.visits.log import VisitLog
from headturn.sources.opening import open_source
from headturn.sources.photo import load_photo
from headturn.sources.source import NOMINAL_FPS, Source

CROWD_FPS = 10
STARTS = 200
SAMPLES, FILLED_BY = 10, 5  # by this sample, as many strangers are remembered as ever will be
MOST_GROWTH_MB = 20


def usage():
    """Resident MB, the process's threads, and Python's."""
    status = Path("/proc/self/status").read_text()
    resident_kb, threads = (int(re.search(rf"{key}:\s*(\d+)", status)[1]) for key in ("VmRSS", "Threads"))
    return round(resident_kb / 1024), threads, threading.active_count()


class Looped(Source):
    """A camera whose clock runs as fast as its frames are taken."""

    live = True

    def __init__(self, text, crowd, minutes):
        super().__init__(text)
        self.fps = CROWD_FPS if crowd else NOMINAL_FPS
        self._crowd, self._zero_s = crowd, time.perf_counter() - 60 * minutes

    def frames(self, start=0):
        with closing(self._passers_by() if self._crowd else self._recording()) as frames:
            for frame, number in zip(frames, count()):
                time_s = number / self.fps
                yield replace(frame, number=number, time_s=time_s, arrived_s=self._zero_s + time_s)

    def _recording(self):
        while True:
            with open_source(self.label) as source, closing(source.frames()) as frames:
                yield from frames

    def _passers_by(self):
        for photo in cycle(sorted(Path(self._crowd).rglob("*.jpg"))):
            rgb = load_photo(photo)
            yield from (Frame(0, 0, np.roll(rgb, 3 * step, axis=1)) for step in range(CROWD_FPS))


def long_watch(recogniser, camera, minutes):
    arrivals = Counter()
    log = VisitLog(recogniser.gallery)
    log.begin(
        camera,
        announce=lambda event: arrivals.update([bool(event.visit.name)] * (event.kind == "arrived")),
    )
    with closing(camera.frames()) as frames, closing(recogniser.watch(frames, live=False)) as results:
        for _ in range(SAMPLES):
            for result in islice(results, round(minutes * 60 * camera.fps / SAMPLES)):
                log.add(result, camera)
                if result.frame.number % camera.fps == 0:
                    log.tick()
            yield usage()
    log.close()
    print(f"{arrivals[True]} visits by enrolled people, and {arrivals[False]} by strangers.")


def starts_and_stops(recogniser, text):
    for start in range(1, STARTS + 1):
        with closing(recogniser.replay(text, realtime=start % 2 == 0)) as results:
            sum(1 for _ in islice(results, 5))
        if start % (STARTS // SAMPLES) == 0:
            yield usage()


def main(text, gallery, minutes="60", crowd=None):
    with (
        TemporaryDirectory() as copy,
        Recogniser(shutil.copytree(gallery, copy, dirs_exist_ok=True)) as recogniser,
    ):
        camera = Looped(text, crowd, float(minutes))
        runs = {
            f"{minutes} minutes of video": list(long_watch(recogniser, camera, float(minutes))),
            f"{STARTS} starts and stops": list(starts_and_stops(recogniser, text)),
        }
    for label, samples in runs.items():
        megabytes, threads, _ = zip(*samples, strict=True)
        print(f"{label}: MB {megabytes}, threads {threads}")
        if megabytes[-1] - max(megabytes[:FILLED_BY]) > MOST_GROWTH_MB or threads[-1] > max(threads[:3]):
            sys.exit("Memory or threads grew.")
    if usage()[2] > 1:
        sys.exit("A thread is left.")


if __name__ == "__main__":
    main(*sys.argv[1:])
