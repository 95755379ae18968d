"""The peer that Headturn is compared with: OpenCV's YuNet and SFace, matched by cosine."""

import math
import tempfile
import threading
from pathlib import Path

import cv2
import numpy as np
import onnx

from headturn.core.arrays import unit
from headturn.core.face import Box
from headturn.models.store import SFACE, YUNET, model_path

COSINE_THRESHOLD = 0.363  # from OpenCV's documentation
DETECTOR_THRESHOLD = 0.5  # at OpenCV's usual 0.9, most turned faces are missed
PADDING = 0.3  # of the longer side

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # each network warns as it loads


class Peer:
    """Any thread may call it. Images are RGB. `padded` puts a border round them, which tight crops need."""

    def __init__(self, padded=False):
        self._padded = padded
        self._own = threading.local()  # OpenCV's networks keep their buffers inside
        self.names, self.embeddings = [], []

    def enrol(self, name, rgb):
        embedding = self.centre_embedding(rgb)
        if embedding is not None:
            self.names.append(name)
            self.embeddings.append(embedding)

    def identify(self, rgb):
        """(name or None, nearest person, cosine) for every face. Someone must be enrolled."""
        bgr, faces = self._detect(rgb)
        return [nearest(self.names, np.array(self.embeddings), self._embed(bgr, face)) for face in faces]

    def detections(self, rgb):
        """(box, confidence) for every face."""
        return [(Box(*face[:4].tolist()), float(face[-1])) for face in self._detect(rgb)[1]]

    def faces(self, rgb, *, embedded):
        """(box, embedding or None) for every face."""
        bgr, faces = self._detect(rgb)
        return [(Box(*face[:4].tolist()), self._embed(bgr, face) if embedded else None) for face in faces]

    def name_of(self, embedding):
        return nearest(self.names, np.array(self.embeddings), embedding)[0]

    def centre_embedding(self, rgb):
        """The unit embedding of the face nearest the centre; None if there is no face."""
        bgr, faces = self._detect(rgb)
        centre = bgr.shape[1] / 2, bgr.shape[0] / 2
        face = min(faces, key=lambda face: math.dist(face[:2] + face[2:4] / 2, centre), default=None)
        return None if face is None else self._embed(bgr, face)

    def _detect(self, rgb):
        if not hasattr(self._own, "detector"):
            self._own.detector = cv2.FaceDetectorYN.create(
                str(model_path(YUNET)), "", (320, 320), DETECTOR_THRESHOLD
            )
            self._own.recogniser = _load_sface()
        bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        if self._padded:
            bgr = cv2.copyMakeBorder(bgr, *[round(PADDING * max(bgr.shape[:2]))] * 4, cv2.BORDER_CONSTANT)
        self._own.detector.setInputSize(bgr.shape[1::-1])
        _, faces = self._own.detector.detect(bgr)
        return bgr, [] if faces is None else faces

    def _embed(self, bgr, face):
        recogniser = self._own.recogniser
        return unit(recogniser.feature(recogniser.alignCrop(bgr, face))[0])


def nearest(names, embeddings, embedding):
    """(name or None, nearest person, cosine). embeddings: (names, 128)."""
    cosines = embeddings @ embedding
    best, cosine = names[cosines.argmax()], float(cosines.max())
    return best if cosine >= COSINE_THRESHOLD else None, best, cosine


def write_sface(folder):
    """The published file lists unused weights among its inputs, which OpenCV refuses."""
    model, path = onnx.load(model_path(SFACE)), Path(folder, SFACE.file_name)
    del model.graph.input[1:]  # the first is the image
    onnx.save(model, path)
    return path


def _load_sface():
    with tempfile.TemporaryDirectory() as folder:
        return cv2.FaceRecognizerSF.create(str(write_sface(folder)), "")
