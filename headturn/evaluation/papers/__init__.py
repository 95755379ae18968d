"""The classifier papers' data sets and protocols: whole photos, shrunk, with no face detection."""
