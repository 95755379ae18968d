"""Moving people between galleries. Only names, ids and crops travel: the rest is computed again."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from headturn.atomic import replacing
from headturn.destinations import NeedsForce, check_destination, explaining_failure
from headturn.errors import HeadturnError
from headturn.gallery import archive_format
from headturn.gallery.archive_format import Entry, Header
from headturn.gallery.records import Counts, NewPhoto
from headturn.gallery.store import Gallery

Progress = Callable[[int, int], None]
"""Called with the photos done and their total. May raise to cancel, which leaves everything as it was."""


def export_gallery(
    gallery: Gallery, file: Path, progress: Progress | None = None, *, force: bool = False
) -> Counts:
    """Write everyone to a file that only its owner can read, and count what it holds.

    force: replace a file that is not an earlier export.
    """
    if not gallery.path.exists():
        raise HeadturnError(f"There is no gallery in {gallery.folder}; check the folder, or enrol someone.")
    check_destination(file, archive_format.EXPORT, force=force)
    listing = gallery.listing()
    if not listing and not force and file.is_file() and file.stat().st_size:
        raise NeedsForce(file, "is an earlier export, and this gallery is empty")
    ids = {person_id: [person_id] for _, person_id, *_ in listing}
    for former_id, person_id in sorted(gallery.roster().holders.items()):
        if former_id != person_id and person_id in ids:
            ids[person_id].append(former_id)
    with explaining_failure(file), replacing(file, permissions=0o600) as output:
        output.write(archive_format.header_line(len(listing)))
        for done, (photo_id, person_id, name, _) in enumerate(listing, 1):
            photo = gallery.photo(photo_id)
            if photo is None:
                raise HeadturnError(f"{name} was removed during the export; export again.")
            output.write(archive_format.photo_line(name, ids[person_id], photo.crop))
            if progress:
                progress(done, len(listing))
    return Counts(people=len(ids), photos=len(listing))


def import_gallery(gallery: Gallery, file: Path, progress: Progress | None = None) -> Counts:
    """Merge all of an export into the gallery or none of it, and count what was new."""
    with _explaining_refusal(file):
        source = _open_export(file)
    with source:
        # The file is read twice, so that the slow checks neither lock the gallery nor fill the memory.
        with _explaining_refusal(file):
            header = archive_format.read_header(source)
        start = source.tell()
        approved = set()
        for done, (name, _, crop) in enumerate(_photos(file, source, header), 1):
            with _explaining_refusal(file):
                archive_format.check_jpeg(name, crop)
            approved.add(hashlib.sha256(crop).digest())
            if progress:
                progress(done, header.photos)
        source.seek(start)
        return gallery.import_all(_approved_photos(file, _photos(file, source, header), approved))


def _open_export(file: Path) -> BinaryIO:
    if not file.is_file():
        raise HeadturnError("there is no such file; check the path.")
    if file.stat().st_size > archive_format.MAX_FILE_BYTES:
        limit = archive_format.MAX_FILE_BYTES // 2**30
        raise HeadturnError(f"it is larger than {limit} GiB; export a smaller gallery.")
    return file.open("rb")


def _photos(file: Path, source: BinaryIO, header: Header) -> Iterator[Entry]:
    with _explaining_refusal(file):
        yield from archive_format.read_photos(source, header)


def _approved_photos(
    file: Path, photos: Iterator[Entry], approved: set[bytes]
) -> Iterator[tuple[str, Sequence[int], NewPhoto]]:
    for name, ids, crop in photos:
        if hashlib.sha256(crop).digest() not in approved:
            raise HeadturnError(f"{file} changed during the import; import it again.")
        yield name, ids, NewPhoto(crop)


@contextmanager
def _explaining_refusal(file: Path) -> Iterator[None]:
    try:
        yield
    except HeadturnError as error:
        raise HeadturnError(f"{file} cannot be imported: {error}") from error
    except OSError as error:
        raise HeadturnError(f"{file} cannot be read ({error.strerror}); check its permissions.") from error
