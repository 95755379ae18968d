"""The classifiers as scikit-learn estimators. A sample is a feature vector, or a flattened grey image."""

from headturn.core.classifiers.estimators.base import ResidualClassifier
from headturn.core.classifiers.estimators.on_images import SetHull, TwoDLDAFusion
from headturn.core.classifiers.estimators.on_vectors import CRC, ESRC, LRC, SRC, URC, WSRC

__all__ = ["CRC", "ESRC", "LRC", "SRC", "URC", "WSRC", "ResidualClassifier", "SetHull", "TwoDLDAFusion"]
