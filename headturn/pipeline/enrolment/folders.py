"""Who the photos in a folder show, going by their names."""

from pathlib import Path

from headturn.errors import HeadturnError
from headturn.sources.photo import photo_files


def named_photos(folder: Path) -> list[tuple[str, Path]]:
    """The people in a folder of Name.jpg and Name/*.jpg."""
    photos = photo_files(folder)
    if not photos:
        raise HeadturnError(f"{folder} holds no photos; put them in it as Name.jpg or Name/photo.jpg.")
    return [
        (path.stem if path.parent == folder else path.relative_to(folder).parts[0], path) for path in photos
    ]
