"""The enrolled people, on disk."""

lazy from headturn.gallery.archive import export_gallery, import_gallery
lazy from headturn.gallery.names import clean_name, name_key
lazy from headturn.gallery.records import Change, Counts, NewPhoto, Person, StoredPhoto
lazy from headturn.gallery.store import Gallery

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
