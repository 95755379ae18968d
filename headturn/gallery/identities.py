"""Knowing a person again after a rename or a merge, or in a gallery file that came from elsewhere."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from headturn.gallery.names import name_key
from headturn.gallery.records import Person

_DIGEST_BYTES = 12


class Identity(NamedTuple):
    """An id alone will not do: a restored file has other people under the same ids."""

    person_id: int
    added: int  # Unix time
    name_digest: str
    photo_digest: str  # of their oldest photo


class Identities:
    """Everyone in a gallery at one moment. photos: (person id, the crop's SHA-256), oldest first."""

    def __init__(self, people: Iterable[Person], photos: Iterable[tuple[int, bytes]]) -> None:
        self.people = {person.id: person for person in people}  # in order of name
        self._photos: dict[int, list[str]] = defaultdict(list)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for person_id, checksum in photos:
            digest = checksum[:_DIGEST_BYTES].hex()
            self._photos[person_id].append(digest)
            self._holders[digest].append(person_id)

    def of(self, person: Person) -> Identity:
        """What to keep in order to find them again."""
        name_digest = hashlib.sha256(name_key(person.name).encode()).digest()[:_DIGEST_BYTES].hex()
        oldest = next(iter(self._photos.get(person.id, ())), "")
        return Identity(person.id, int(person.added.timestamp()), name_digest, oldest)

    def same(self, identity: Identity) -> Person | None:
        """That very entry, though its name or else its photos may have changed."""
        person = self.people.get(identity.person_id)
        if person is None or (now := self.of(person)).added != identity.added:
            return None
        has_the_photo = person.id in self._holders.get(identity.photo_digest, ())
        return person if has_the_photo or now.name_digest == identity.name_digest else None

    def find(self, identity: Identity) -> Person | None:
        """That entry or, as after a merge or an import, the one person who has its photo."""
        return self.same(identity) or self._only(self._holders.get(identity.photo_digest, []))

    def successor(self, person_id: int, before: Identities) -> Person | None:
        """Like `find`, for someone whose photos are all known: another person must have every one."""
        was, photos = before.of(before.people[person_id]), set(before._photos[person_id])
        holders = self._holders.get(was.photo_digest, [])
        return self.same(was) or self._only([each for each in holders if photos <= set(self._photos[each])])

    def _only(self, person_ids: list[int]) -> Person | None:
        return self.people.get(person_ids[0]) if len(person_ids) == 1 else None
