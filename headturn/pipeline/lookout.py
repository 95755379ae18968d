"""Running the detectors now and then, for faces that enter the picture."""

from headturn.models.detectors import Detection
from headturn.pipeline.finding import FaceFinder
from headturn.sources.frame import Frame

PERIOD_S, FAST_PERIOD_S = 0.4, 1.0
LONGEST_SEARCH_SIDE = 640


class Lookout:
    """It goes by the frames' times alone, so it can run ahead of the tracker."""

    def __init__(self, finder: FaceFinder, *, fast: bool) -> None:
        self._finder = finder
        self._period_s = FAST_PERIOD_S if fast else PERIOD_S
        self._last_slot = 0

    def spot(self, frame: Frame) -> list[Detection]:
        """The searches for small and for large faces take turns, so that no frame pays for both."""
        searches = self._finder.searches(frame.rgb, LONGEST_SEARCH_SIDE, thorough=False)
        slot = int(frame.time_s / self._period_s * len(searches))
        due = range(max(self._last_slot, slot - len(searches)) + 1, slot + 1)
        self._last_slot = slot
        return [found for turn in due for found in searches[turn % len(searches)]()]
