"""Suggesting enrolled names as the user types."""

from PyQt6.QtCore import QStringListModel, Qt
from PyQt6.QtWidgets import QCompleter, QLineEdit

from headturn.app.gui.state.directory import Directory
from headturn.gallery.names import MAX_NAME_LENGTH

MOST_SUGGESTIONS = 8


def suggest_names(field: QLineEdit, directory: Directory) -> None:
    names = QStringListModel(field)
    completer = QCompleter(names, field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    field.setCompleter(completer)
    field.setMaxLength(MAX_NAME_LENGTH)
    field.textChanged.connect(
        lambda text: names.setStringList(p.name for p in directory.search(text)[:MOST_SUGGESTIONS] if text)
    )
