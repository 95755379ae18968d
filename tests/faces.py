"""Who is who in the tests, and views of real faces at known angles."""

import io

import cv2
import numpy as np

from headturn.core.face import CHIN, LEFT_CHEEK, NOSE_TIP, RIGHT_CHEEK
from headturn.core.head import build_head
from headturn.core.renderer import render
from headturn.gallery.records import NewPhoto
from headturn.sources.photo import load_photo
from tests.recordings import jpeg

ENROLLED = (5, 6, 11, 12, 16, 18, 26, 27)
STRANGERS = (10, 22, 34, 35, 40)


def name_of(number):
    return f"ORL {number}"


def blurred_photo(crop):
    """What an older release would have stored of a photo that is out of focus."""
    return NewPhoto(jpeg(cv2.GaussianBlur(load_photo(io.BytesIO(crop)), (0, 0), 10)))


def head_of(finder, photo):
    rgb = load_photo(photo)
    return build_head(rgb, finder.find(rgb)[0].landmarks)


def view_of(head, pose, size=320, face_px=130):
    """An RGB frame with the head at its centre."""
    placed = head.vertices @ pose.matrix().T * face_px + size / 2
    return np.ascontiguousarray(render(head, placed[None], size)[0])


def draw_mask(rgb, face):
    """A plain one, from the bridge of the nose to the jaw."""
    outline = face.landmarks[[195, NOSE_TIP, LEFT_CHEEK, RIGHT_CHEEK, 58, 136, 149, CHIN, 378, 365, 288], :2]
    cv2.fillConvexPoly(rgb, cv2.convexHull(outline.astype(np.int32)), (165, 200, 225), cv2.LINE_AA)
