from itertools import combinations

import numpy as np
import pytest

from headturn.app.gui.label_layout import place_labels
from headturn.core.face import Box

AREA, LABEL_WH = Box(0, 0, 800, 600), (90.0, 20.0)


@pytest.mark.parametrize("seed", range(10))
def test_ten_huddled_faces_each_get_a_label_that_covers_nothing(seed):
    random = np.random.default_rng(seed)
    left, top = random.uniform(0, (500, 440))
    faces = [
        Box(left + 55 * (n % 5) + random.uniform(0, 9), top + 70 * (n // 5) + random.uniform(0, 9), 50, 62)
        for n in range(10)
    ]
    labels = list(place_labels(faces, dict.fromkeys(range(10), LABEL_WH), AREA, 4).values())
    assert len(labels) == 10
    assert all(label.overlap(AREA) == pytest.approx(1) for label in labels)
    assert not any(label.overlap(face) for label in labels for face in faces)
    assert not any(one.overlap(other) for one, other in combinations(labels, 2))


def test_a_face_that_fills_the_picture_keeps_its_label():
    assert place_labels([AREA], {0: LABEL_WH}, AREA, 4)[0].y == 0
