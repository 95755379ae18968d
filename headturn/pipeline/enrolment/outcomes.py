"""What enrolling a photo comes to."""

from dataclasses import dataclass, field

from headturn.errors import HeadturnError
from headturn.gallery.records import Change, Person


@dataclass(frozen=True)
class Enrolled:
    change: Change = field(repr=False)  # for `Recogniser.undo`
    lookalike: str | None  # someone else in the gallery who seems to be the same person

    @property
    def person(self) -> Person:
        return self.change.person

    @property
    def is_new_photo(self) -> bool:
        """False if this very photo was theirs already."""
        return self.change.before != self.change.after

    @property
    def message(self) -> str:
        return self.change.message

    @property
    def warning(self) -> str | None:
        if self.lookalike is None:
            return None
        return (
            f"{self.person.name} looks like {self.lookalike}, who is enrolled already. "
            "If they are one person, merge the two names, or the face will stay unknown."
        )


class SomeoneElse(HeadturnError):
    """A photo that is plainly not the person whose name it was given."""

    def __init__(self, name: str, photo_id: int, lookalike: str | None) -> None:
        self.name, self.lookalike = name, lookalike
        self.photo_id = photo_id  # the photo of theirs that is most like it
        self.doubt = f"This does not look like {name}" + (f", but like {lookalike}" if lookalike else "")
        super().__init__(f"{self.doubt}; give it another name, or add --force if it really is {name}.")
