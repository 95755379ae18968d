"""Knowing the picture formats that Headturn does not read, so that it can say which one a file is."""

import struct
from pathlib import Path

_RAW_SUFFIXES = ".3fr .arw .cr2 .cr3 .crw .dng .erf .iiq .kdc .mrw .nef .nrw .orf .pef .raf .rw2 .srw .x3f"
_JPEG_XL, _PHOTOSHOP, _DNG = "a JPEG XL photo", "a Photoshop file", "a camera's RAW file (DNG)"
OTHER_SUFFIXES = {
    **{suffix: f"a camera's RAW file ({suffix[1:].upper()})" for suffix in _RAW_SUFFIXES.split()},
    ".jxl": _JPEG_XL,
    ".jxr": "a JPEG XR photo",
    ".psd": _PHOTOSHOP,
    ".xcf": "a GIMP file",
    ".exr": "an OpenEXR picture",
    ".tga": "a Targa picture",
}
_SIGNATURES = {b"\xff\x0a": _JPEG_XL, b"\0\0\0\x0cJXL ": _JPEG_XL, b"8BPS": _PHOTOSHOP, b"%PDF": "a PDF file"}
_PLAIN_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")  # phones convert a photo for sharing, and keep its name
_TIFF_BYTE_ORDERS = {b"II*\0": "<", b"MM\0*": ">"}
_DNG_VERSION_TAG = 50706
_START_BYTES = 4096


def other_format(path: Path) -> str | None:
    """What the file is, in words. Most RAW files pass for TIFF, and would be read as their thumbnail."""
    if not path.is_file():
        return None  # a pipe can be read only once
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    if start.startswith(_PLAIN_SIGNATURES):
        return None
    if _DNG_VERSION_TAG in _tiff_tags(start):
        return _DNG
    by_content = (kind for signature, kind in _SIGNATURES.items() if start.startswith(signature))
    return next(by_content, OTHER_SUFFIXES.get(path.suffix.lower()))


def _tiff_tags(start: bytes) -> list[int]:
    """Those of the first directory, if it is near the start."""
    if not (order := _TIFF_BYTE_ORDERS.get(start[:4])):
        return []
    try:
        (offset,) = struct.unpack_from(f"{order}I", start, 4)
        (count,) = struct.unpack_from(f"{order}H", start, offset)
        return list(struct.unpack_from(order + "H10x" * count, start, offset + 2))
    except struct.error:
        return []
