"""What the name of a file or a folder says about who is in the photo."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from headturn.gallery.names import NOBODY, name_key
from headturn.sources.photo_folders import has_photo_suffix

_NUMBER = r"[\s_.#-]*\d+"
_COPY_MARK = re.compile(r"(\s*\(\d{1,3}\)|[\s_-]+copy(\s\d+)?)+$", re.I)
_NUMBER_AT_END = re.compile(rf"(?<=[^\d\s_.#-]){_NUMBER}$")
_DATE = r"(19|20)\d\d[-_.]\d\d[-_.]\d\d"
# What cameras, phones, scanners, messengers and browsers call their files.
_AUTOMATIC = re.compile(
    r"_?(img|mg|dsc[fn]?|mvimg|cimg|imgp|imag|pict|pxl|dji|gopr|win|vid|fb_img|received|signal)[\s_-]*e?\d.*"
    r"|(screen ?shot|whatsapp image|photo on|bildschirmfoto|capture d.écran)(\b|_).*"
    r"|photo[_-](19|20)\d\d.*|mmexport\d+|微信图片.*|屏幕截图.*|p[\da-c]\d{6}"
    rf"|{_DATE}.*|(19|20)\d{{6}}[_-]\d{{4,}}.*|[\da-f]{{8}}(-[\da-f]{{4}}){{3}}-[\da-f]{{12}}.*|[\da-f]{{32,}}",
    re.I,
)
_PLACEHOLDER = re.compile(
    rf"(photo|image|img|picture|pic|scan|download|untitled|unnamed)s?({_NUMBER})?", re.I
)
# Words that describe a photo, or a folder of someone's photos.
_DESCRIPTION = re.compile(
    r"(face|portrait|headshot|selfie|original|profile|mask)s?"
    r"|new folder|camera|dcim|frontal|front|side|left|right|masked|glasses|old|new|raw|jpe?g",
    re.I,
)
_YEAR = re.compile(r"(19|20)\d\d([-_.]\d\d)?")
_CAMERA_FOLDER = re.compile(r"\d{3}(canon|nikon|apple|andro|media|msdcf|_\w{4})", re.I)


class Numbered(NamedTuple):
    base: str  # the name without its number
    is_copy: bool  # it has no number but the one that systems add to the second file of a name


def stem_of(path: Path) -> str:
    """Windows hides suffixes, so people type a second one."""
    stem = Path(path.stem)
    return stem.stem if has_photo_suffix(stem) else path.stem


def without_number(name: str) -> Numbered:
    uncopied = _COPY_MARK.sub("", name) or name
    base = _NUMBER_AT_END.sub("", uncopied)
    return Numbered(base, base == uncopied)


def names_nobody(stem: str) -> bool:
    """Whether a file is called as a camera left it, or by a word that is no one's name."""
    stem = _COPY_MARK.sub("", stem)
    is_automatic = _AUTOMATIC.fullmatch(stem) or _PLACEHOLDER.fullmatch(stem)
    return bool(is_automatic) or name_key(without_number(stem).base) == NOBODY


def only_describes(name: str) -> bool:
    return any(kind.fullmatch(name) for kind in (_AUTOMATIC, _PLACEHOLDER, _DESCRIPTION, _CAMERA_FOLDER))


def naming_folders(folders: Sequence[str]) -> tuple[str, ...]:
    """Those of a photo's folders, outermost first, that could be a person's. Ada/2019 is no other person."""
    named = [name for name in folders if not only_describes(name)]
    return (*named[:1], *(name for name in named[1:] if not _YEAR.fullmatch(name)))
