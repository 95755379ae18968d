"""How hard a video's faces are looked for and followed. Checked on the footage in docs/accuracy.md."""

from dataclasses import dataclass


@dataclass(frozen=True)
class VideoEffort:
    shrink: float  # of the picture, for searching; a face gets many tries, unlike one in a photo
    shortest_period_s: float  # between two searches of one tile
    longest_period_s: float  # whatever that costs, if something in the tile has changed
    busy_tiles_a_second: float  # while people are coming and going; a tile takes about a millisecond
    quiet_tiles_a_second: float
    rest_correlation: float  # a face whose picture stays this alike keeps its landmarks...
    longest_rest_s: float  # ...for this long


USUAL_EFFORT = VideoEffort(1.5, 0.16, 1.0, 52, 16, 0.965, 0.07)
FAST_EFFORT = VideoEffort(1.5, 0.3, 2.5, 20, 6, 0.92, 0.2)
FULL_EFFORT = VideoEffort(1, 0, 0, 52, 16, 0.965, 0.07)
