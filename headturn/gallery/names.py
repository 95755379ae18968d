"""People's names: which are allowed, and which are the same."""

import re
import unicodedata

from headturn.errors import HeadturnError

MAX_NAME_LENGTH = 100
NOBODY = "unknown"  # what a face with no name is called

# Pasted text often brings a zero-width space or a byte-order mark along.
_SPACES = " \t\r\n\xa0\u1680\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C)))
# Controls, line breaks, and the overrides that reorder the text round a name. Other invisible
# characters stay: Persian, Indic scripts and emoji are spelled with joiners.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_STRANGER = re.compile(rf"{NOBODY}|stranger\d+")
_BLANK_LETTERS = "\u115f\u1160\u2800"  # the Hangul fillers, as `name_key` gives them, and blank Braille
_BLANK = "That name is blank; use at least one visible character."
_NOT_TEXT = re.compile(r"[\ud800-\udfff\ufffe\uffff]")


def clean_name(name: str) -> str:
    """The name as it is stored and shown: composed, and without outer spaces."""
    name = name.strip(_SPACES)
    # Composing is slow on long runs of accents, and never shrinks text more than fourfold.
    if len(name) <= 4 * MAX_NAME_LENGTH:
        name = unicodedata.normalize("NFC", name)
    if len(name) > MAX_NAME_LENGTH:
        raise HeadturnError(f"That name is too long; use at most {MAX_NAME_LENGTH} characters.")
    if _CONTROL.search(name):
        raise HeadturnError("That name contains a line break or another control character; leave it out.")
    if _NOT_TEXT.search(name):
        raise HeadturnError("That name is not valid Unicode text; type it again, or rename its file.")
    if not _visible(name):
        raise HeadturnError(_BLANK)
    return name


def new_name(name: str) -> str:
    """`clean_name`, for a name that is being given. Older galleries and exports may hold any clean name."""
    name = clean_name(name)
    seen = "".join(character for character in _visible(name_key(name)) if character not in _BLANK_LETTERS)
    if not seen:
        raise HeadturnError(_BLANK)
    if _STRANGER.fullmatch(seen):
        raise HeadturnError(f"“{name}” is what Headturn calls a stranger; use the person's name.")
    return name


def name_key(name: str) -> str:
    """Equal for names that differ only in Unicode form, case or outer spaces."""
    # Unicode's compatibility caseless match (D146): folding case can undo normalising, hence twice.
    key = unicodedata.normalize("NFD", name.strip(_SPACES))
    for _ in range(2):
        key = unicodedata.normalize("NFKD", key.casefold())
    return key


def _visible(text: str) -> str:
    return "".join(each for each in text if unicodedata.category(each) not in ("Cf", "Mn", "Me", "Zs"))
