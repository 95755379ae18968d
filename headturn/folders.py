"""Where Headturn keeps its files."""

import os
from pathlib import Path

import platformdirs


def gallery_folder() -> Path:
    return _folder("HEADTURN_GALLERY", "gallery")


def models_folder() -> Path:
    return _folder("HEADTURN_MODELS", "models")


def certificates_folder() -> Path:
    """Cameras' own certificates, which the user has chosen to trust."""
    return _folder("HEADTURN_CERTIFICATES", "certificates")


def cache_folder() -> Path:
    """For compiled networks and the demo's photos. Nothing about enrolled people goes here."""
    return platformdirs.user_cache_path("headturn", appauthor=False)


def _folder(variable: str, name: str) -> Path:
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("headturn", False) / name
