"""Keeping the user's choices in the system's settings."""

from contextlib import suppress
from dataclasses import asdict, fields
from typing import Any, get_args

from PyQt6.QtCore import QSettings

from headturn.app.gui.state.preferences import Choices
from headturn.errors import HeadturnError
from headturn.pipeline.settings import Settings


def load_choices() -> Choices:
    """Whatever is missing, or is no longer on offer, gets its default."""
    stored = QSettings()
    found: dict[str, Any] = {}
    for field in fields(Choices):
        value = stored.value(field.name)
        if field.type is bool:
            if value in (True, False, "true", "false"):
                found[field.name] = value in (True, "true")
        elif field.name == "fov_deg":
            with suppress(TypeError, ValueError, HeadturnError):
                found[field.name] = Settings(fov_deg=float(value)).fov_deg
        elif isinstance(value, str) and value in (get_args(field.type) or [value]):
            found[field.name] = value
    return Choices(**found)


def save_choices(choices: Choices) -> None:
    stored = QSettings()
    for name, value in asdict(choices).items():
        stored.setValue(name, value)
    stored.sync()
