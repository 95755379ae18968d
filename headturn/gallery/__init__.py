"""The enrolled people, on disk."""

from headturn.gallery.archive import export_gallery, import_gallery
from headturn.gallery.names import clean_name, name_key
from headturn.gallery.records import Change, Counts, NewPhoto, Person, StoredPhoto
from headturn.gallery.store import Gallery

__all__ = [
    "Change",
    "Counts",
    "Gallery",
    "NewPhoto",
    "Person",
    "StoredPhoto",
    "clean_name",
    "export_gallery",
    "import_gallery",
    "name_key",
]
