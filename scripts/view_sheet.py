"""Draw docs/images/views.png: demo photos beside the views that are synthesised from them.

Usage: python -m scripts.view_sheet
"""

import numpy as np
import PIL.Image

from headturn.core.head import build_head
from headturn.core.renderer import portrait
from headturn.core.rotation import Pose
from headturn.core.warp import warp
from headturn.models.demo_photos import orl_photos
from headturn.pipeline.loading import load_finder
from headturn.sources.photo import load_photo
from scripts.doc_tables import DOCS

SIZE = 120
POSES = [Pose(90, 0), Pose(60, 0), Pose(30, 0), Pose(-45, 0), Pose(0, -40), Pose(0, 35), Pose(-30, -15, 25)]


def main():
    finder, rows = load_finder(), []
    for person in (5, 26, 35):
        rgb = load_photo(orl_photos()[person][0])
        (face,) = finder.find(rgb)
        head = build_head(rgb, face.landmarks)
        views = [portrait(head, pose, SIZE) for pose in POSES]
        rows.append(np.hstack([warp(rgb, face.region._replace(angle=0).to_patch(SIZE), SIZE), *views]))
    PIL.Image.fromarray(np.vstack(rows)).convert("L").save(DOCS / "images/views.png", optimize=True)


if __name__ == "__main__":
    main()
