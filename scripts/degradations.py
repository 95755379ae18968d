"""Photos as a poor camera in a poor room would give them."""

import cv2
import numpy as np


def degraded(rgb, face_px, random, *, mild=False):
    """Smaller, blurred, darker and noisier by random amounts. Returns the image, and its scale."""
    scale = min(np.exp(random.uniform(np.log(32 if mild else 18), np.log(150))) / face_px, 1)
    if not mild and random.random() < 0.5:
        rgb = cv2.GaussianBlur(rgb, (0, 0), face_px * random.uniform(0.005, 0.08))
    rgb = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    gain = random.uniform(0.15, 1) if random.random() < 0.5 else 1
    noise = random.normal(0, random.uniform(0, 3), rgb.shape[:2])[..., None]
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.uniform(40, 95))]
    jpeg = cv2.imencode(".jpg", np.clip(rgb * gain + noise, 0, 255).astype(np.uint8), quality)[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR), scale
