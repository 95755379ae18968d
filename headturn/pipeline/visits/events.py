"""Arrivals and departures."""

from dataclasses import dataclass
from typing import Any, Literal

from headturn.gallery.history.records import Visit


@dataclass(frozen=True)
class Event:
    kind: Literal["arrived", "left"]
    visit: Visit  # a copy, as it was at that moment
    became: str | None = None  # a stranger got this name: the same visit arrives again under it
    flat: bool = False  # it has turned out to be a picture, and the visit is taken back

    def as_json(self) -> dict[str, Any]:
        """What `watch --json` prints, and what is sent to a webhook or a broker."""
        fields = {"event": self.kind, **self.visit.as_json(), "visit": self.visit.serial}
        del fields["id"]  # it has none until it is read from the history
        if self.kind == "arrived":
            del fields["end"], fields["seconds"]
        elif best := self.visit.best:
            fields["best"] = {"frame": best.frame, "box": [round(value) for value in best.box]}
        if self.became:
            fields["became"] = self.became
        if self.flat:
            fields["flat"] = True
        return fields
