"""Copies of photos with a mask or a hand drawn over the face."""

import cv2
import numpy as np
import PIL.Image

from headturn.core.face import CHIN, LEFT_CHEEK, LEFT_EYE, NOSE_TIP, RIGHT_CHEEK
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.portraits import pick_face
from headturn.sources.photo import load_photo

NOSE_BRIDGE = 195
JAW = (58, 136, 149, CHIN, 378, 365, 288)
MASK_RGB, SKIN_RGB, SHADOW_RGB = (165, 200, 225), (205, 160, 135), (140, 100, 85)
FINGERS = 4


def draw_mask(rgb, face):
    outline = face.landmarks[[NOSE_BRIDGE, NOSE_TIP, LEFT_CHEEK, RIGHT_CHEEK, *JAW], :2]
    cv2.fillConvexPoly(rgb, cv2.convexHull(outline.astype(np.int32)), MASK_RGB, cv2.LINE_AA)


def draw_hand(rgb, face):
    """Upright fingers, from below the chin to the brow, over one eye and its cheek."""
    eye_x, eye_y = face.landmarks[list(LEFT_EYE), :2].mean(axis=0)
    width = face.size_px / 10
    top, bottom = round(eye_y - width / 2), round(face.landmarks[CHIN, 1] + width)
    for finger in range(FINGERS):
        x = round(eye_x + (1 - finger) * width)
        for colour, thickness in (SHADOW_RGB, width + 1), (SKIN_RGB, width - 1):
            cv2.line(rgb, (x, top), (x, bottom), colour, max(round(thickness), 1), cv2.LINE_AA)


COVERS = {"Mask": draw_mask, "Hand": draw_hand}


def covered(lab, shots, cover):
    """Shots of the copies, in which the face has to be found afresh."""

    def copy(shot):
        rgb = load_photo(shot.path)
        if faces := lab.finder("learned").find(rgb):
            COVERS[cover](rgb, pick_face(faces, rgb, "centre"))
        path = lab.scratch / f"{cover}-{shot.path.stem}.bmp"
        PIL.Image.fromarray(rgb).save(path)
        return shot._replace(path=path)

    return list(ordered_map(copy, shots))
