"""Taking model files that the user already has."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from headturn.errors import HeadturnError
from headturn.models.downloads import digest
from headturn.models.registry import MODELS, SFACE, Model
from headturn.models.store import save_model

MODEL_SUFFIXES = (".onnx", ".tflite", ".espdl")
SIZE_LIMIT_BYTES = 40 * 10**6  # SFace in f32 is 38.7 MB
_LFS_POINTER = b"version https://git-lfs"


def install_models(paths: Sequence[Path]) -> dict[Model, Path]:
    """Copy into the models folder each of these files, and the models in and below these folders.

    A file is known by its checksum, whatever its name. If one path will not do, nothing is copied.
    """
    found = {build: content for path in paths for build, content in _models_at(path).items()}
    return {model: save_model(file_name, content) for (model, file_name), content in found.items()}


def holds_models(path: Path) -> bool:
    """Whether it is meant as a model, or is a folder with one under its published name."""
    if not path.is_dir():
        return path.suffix.lower() in MODEL_SUFFIXES
    return any(file.name in model.builds for file in _model_files(path) for model in MODELS)


def _models_at(path: Path) -> dict[tuple[Model, str], bytes]:
    builds = {sha256: (model, name) for model in MODELS for name, sha256 in model.builds.items()}
    found, saw_pointer = {}, False
    for file in _model_files(path) if path.is_dir() else [path]:
        try:
            with file.open("rb") as opened:
                content = opened.read(SIZE_LIMIT_BYTES)
        except OSError as error:
            raise HeadturnError(f"{file} cannot be read ({error.strerror}); check the path.") from None
        saw_pointer |= content.startswith(_LFS_POINTER)
        if build := builds.get(digest(content)):
            found[build] = content
    if found:
        return found
    if saw_pointer:
        problem = "has only a Git LFS pointer in place of the model"
    elif path.is_dir():
        problem = "holds no model that Headturn uses"
    else:
        problem = "is not a model that Headturn uses, or is damaged"
    raise HeadturnError(f"{path} {problem}; download a file such as {SFACE.file_name} from {SFACE.origin}.")


def _model_files(folder: Path) -> Iterable[Path]:
    return sorted(p for p in folder.rglob("*") if p.suffix.lower() in MODEL_SUFFIXES and p.is_file())
