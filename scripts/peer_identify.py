"""The peer as a command, to time beside `headturn identify`. It imports nothing but OpenCV and numpy.

Usage: python scripts/peer_identify.py YUNET SFACE EMBEDDINGS.npy PHOTO...
"""

import sys

import cv2
import numpy as np


def main(yunet, sface, embeddings, *photos):
    detector = cv2.FaceDetectorYN.create(yunet, "", (320, 320), 0.5)
    recogniser, gallery = cv2.FaceRecognizerSF.create(sface, ""), np.load(embeddings)
    for photo in photos:
        bgr = cv2.imread(photo)
        detector.setInputSize(bgr.shape[1::-1])
        faces = detector.detect(bgr)[1]
        for face in [] if faces is None else faces:
            print(photo, (gallery @ recogniser.feature(recogniser.alignCrop(bgr, face))[0]).argmax())


if __name__ == "__main__":
    main(*sys.argv[1:])
