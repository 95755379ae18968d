"""A photo on paper, as a webcam sees it: tilted, bent, noisy and compressed."""

import cv2
import numpy as np

from headturn.core.rotation import Pose

DISTANCE = 1.4  # from the camera, in the photo's widths
NOISE, JPEG_QUALITY = 3, 70


def held_up(photo, pose: Pose, bend=0.0):
    """bend: the angle in radians through which the paper curves from its left edge to its right."""
    height, width = photo.shape[:2]
    rows, columns = np.mgrid[:height:4, :width:4]
    rays = np.dstack(
        [columns + 1.5 - width / 2, rows + 1.5 - height / 2, np.full(rows.shape, DISTANCE * width)]
    )
    rays, eye = rays @ pose.matrix(), np.array([0, 0, -DISTANCE * width]) @ pose.matrix()
    depth = 0
    for _ in range(8):  # where each ray meets the paper
        x, y, _ = np.moveaxis(eye + rays * ((depth - eye[2]) / rays[..., 2])[..., None], 2, 0)
        depth = bend * np.clip(x, -width / 2, width / 2) ** 2 / (2 * width)
    along = x * (1 + (bend * x / width) ** 2 / 6)
    places = np.dstack([along + width / 2, y + height / 2]).astype(np.float32)
    places = cv2.resize(places, None, fx=4, fy=4)[:height, :width]
    return cv2.remap(photo, places, None, cv2.INTER_LINEAR, borderValue=(110, 110, 110))


def through_a_webcam(rgb, random):
    noisy = np.clip(rgb + NOISE * random.standard_normal((*rgb.shape[:2], 1), np.float32), 0, 255)
    _, jpeg = cv2.imencode(".jpg", noisy.astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
