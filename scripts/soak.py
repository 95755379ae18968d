"""Check that memory and threads stay flat over a looped replay, and over many starts and stops. Linux only.

Usage: python -m scripts.soak SOURCE GALLERY [MINUTES_OF_VIDEO]
"""

import re
import sys
import threading
from contextlib import closing
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from headturn import Recogniser
from headturn.sources.opening import open_source
from headturn.sources.source import NOMINAL_FPS

STARTS = 200
SAMPLES = 10
MOST_GROWTH_MB = 20


def usage():
    """Resident MB, the process's threads, and Python's."""
    status = Path("/proc/self/status").read_text()
    resident_kb, threads = (int(re.search(rf"{key}:\s*(\d+)", status)[1]) for key in ("VmRSS", "Threads"))
    return round(resident_kb / 1024), threads, threading.active_count()


def looped(text):
    numbers = count()
    while True:
        with open_source(text) as source, closing(source.frames()) as frames:
            for frame, number in zip(frames, numbers, strict=False):
                yield replace(frame, number=number, time_s=number / NOMINAL_FPS)


def long_replay(recogniser, text, minutes):
    frames_per_sample = round(minutes * 60 * NOMINAL_FPS / SAMPLES)
    with closing(looped(text)) as frames, closing(recogniser.watch(frames, live=False)) as results:
        for _ in range(SAMPLES):
            sum(1 for _ in islice(results, frames_per_sample))
            yield usage()


def starts_and_stops(recogniser, text):
    for start in range(1, STARTS + 1):
        with closing(recogniser.replay(text, realtime=start % 2 == 0)) as results:
            sum(1 for _ in islice(results, 5))
        if start % (STARTS // SAMPLES) == 0:
            yield usage()


def main(text, gallery, minutes="60"):
    with Recogniser(gallery) as recogniser:
        runs = {
            f"{minutes} minutes of video": list(long_replay(recogniser, text, float(minutes))),
            f"{STARTS} starts and stops": list(starts_and_stops(recogniser, text)),
        }
    for label, samples in runs.items():
        megabytes, threads, _ = zip(*samples, strict=True)
        print(f"{label}: MB {megabytes}, threads {threads}")
        if megabytes[-1] - max(megabytes[:3]) > MOST_GROWTH_MB or threads[-1] > max(threads[:3]):
            sys.exit("Memory or threads grew.")
    if usage()[2] > 1:
        sys.exit("A thread is left.")


if __name__ == "__main__":
    main(*sys.argv[1:])
