import time

import numpy as np

from headturn.sources.opening import open_source


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(np.int16) - b).mean()


def which(rgb, originals):
    """The position of the original that a compressed frame shows."""
    return int(np.argmin([difference(rgb, original) for original in originals]))


def shows_a_face(frame, faces):
    return difference(frame.rgb, faces[which(frame.rgb, faces)]) < 4


def read_all(path, start=0):
    with open_source(str(path)) as source:
        return list(source.frames(start))


def eventually(condition, timeout_s=15):
    deadline_s = time.monotonic() + timeout_s
    while not condition() and time.monotonic() < deadline_s:
        time.sleep(0.01)
    return condition()
