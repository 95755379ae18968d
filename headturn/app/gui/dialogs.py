"""Questions to the user. None of them waits for its answer, so the window can always close."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from headturn.app.gui.widgets import STRETCH, button, column, label, row

PHOTOS = "Photos (*.jpg *.jpeg *.png *.heic *.heif *.webp *.avif *.tif *.tiff *.bmp *.pgm)"
VIDEOS = "Videos (*.mp4 *.m4v *.mov *.mkv *.avi *.webm *.gif *.mpg *.wmv)"
EXPORTS = "Headturn exports (*.jsonl)"
MODELS = "Models (*.onnx *.tflite *.espdl)"
ANNOTATED = "Videos (*.mp4 *.mov *.mkv)"
TABLES = "CSV tables (*.csv)"


class Question(QDialog):
    """With `entry`, it asks for a line of text, which starts as that. Without `answered`, it only tells."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        verb: str,
        answered: Callable[[str], object] | None = None,
        entry: str | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Headturn")
        self.entry = QLineEdit(entry or "", self)
        self.entry.setAccessibleName(title)
        self.entry.setVisible(entry is not None)
        self.entry.selectAll()
        self.confirm, cancel = button(verb, self.accept, role="primary"), button("Cancel", self.reject)
        self.text = label(text, "muted", wrap=True)
        words = label(title, "heading", wrap=True), self.text
        self.setLayout(
            column(*words, self.entry, 6, row(STRETCH, cancel, self.confirm), spacing=10, margin=20)
        )
        self.setFixedWidth(460)
        (cancel if entry is None else self.confirm).setDefault(True)  # Enter alone never removes anyone
        cancel.setVisible(answered is not None)
        if answered:
            self.accepted.connect(lambda: answered(self.entry.text()))
        _open(self)
        (self.entry if entry is not None else cancel if answered else self.confirm).setFocus()


def ask_for_files(
    parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object], *, several: bool = False
) -> None:
    dialog = _file_dialog(parent, title, f"{kinds};;All files (*)", chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    _open(dialog)


def ask_for_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, "", lambda paths: chosen(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _open(dialog)


def ask_where_to_save(
    parent: QWidget, title: str, kinds: str, suggestion: str, chosen: Callable[[Path], object]
) -> None:
    dialog = _file_dialog(parent, title, kinds, lambda paths: chosen(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggestion).suffix)
    dialog.selectFile(suggestion)
    _open(dialog)


def _file_dialog(
    parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object]
) -> QFileDialog:
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.filesSelected.connect(lambda files: chosen([Path(file) for file in files]))
    return dialog


def _open(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
