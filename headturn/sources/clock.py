"""A recording's time as a player shows it, even if its clock was set back or it was joined from several."""

import av
from av.container import InputContainer

# FFmpeg may take a step back for MPEG's 33-bit clock coming round, which makes it a leap of about 26 hours.
_LONGEST_GAP_S = 2**32 / 90_000
_GUESSWORK_S = 1.0  # where a format stores no decoding stamps, FFmpeg's guesses wander a little


def zero_s(container: InputContainer) -> float:
    """The stamp at which a player shows 0:00: that of the sound or of the picture, whichever is first."""
    start_s = (container.start_time or 0) / av.time_base
    return 0.0 if -_GUESSWORK_S < start_s < 0 else start_s  # an encoder's run-in is not played


class SteadyClock:
    """Restamps the packets of one stream, read from its start, so that they go on where they left off."""

    def __init__(self, stream: av.VideoStream) -> None:
        self.was_set = False
        self._tick_s = float(stream.time_base or 0)
        self._is_mpeg = bool(stream.container.format.flags & av.format.Flags.ts_discont.value)
        self._last: int | None = None
        self._usual_step = self._shift = 0

    def restamp(self, packet: av.Packet[av.VideoStream]) -> None:
        stamp = packet.dts
        if stamp is None:
            return
        if self._last is not None:
            step = stamp - self._last
            if self._is_a_break(step * self._tick_s):
                self.was_set = True
                self._shift += (packet.duration or self._usual_step) - step
            elif step > 0:
                self._usual_step = step
        self._last = stamp
        if self._shift:
            packet.pts, packet.dts = (
                None if old is None else old + self._shift for old in (packet.pts, packet.dts)
            )

    def _is_a_break(self, step_s: float) -> bool:
        return not 0 <= step_s < _LONGEST_GAP_S if self._is_mpeg else step_s < -_GUESSWORK_S
