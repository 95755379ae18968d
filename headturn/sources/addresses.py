"""Stream addresses: as FFmpeg needs them, and as they may be shown."""

import hmac
import re
import secrets
from urllib.parse import quote, unquote

from headturn.atomic import replacing
from headturn.destinations import explaining_failure
from headturn.folders import certificates_folder

# The login runs to the last "@", because people paste passwords without escaping "/", "?" or "@".
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*://)(?:(?P<login>.*)@)?(?P<place>.*)", re.I | re.S)
# The standard reading, where there is one. In it, an "@" after the host belongs to the path.
_STANDARD_URL = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*://)(?:(?P<login>[^/?#]*)@)?"
    r"(?P<place>(?P<host>\[[^]/@]+\]|[^]\[:/?#@\s]+)(?::(?P<port>\d*))?(?:[/?#].*)?)",
    re.I | re.S,
)
_NAMED_SECRET = re.compile(r"(?:pass\w*|pwd|token|key|secret|auth\w*)=.*", re.I)
_POSSIBLE_TOKEN = re.compile(r"(?=[\w-]*\d)[\w-]{16,}")
_WORD = re.compile(r"(?:h26[45])?(?:[A-Z]?[a-z]{2,12})?\d{0,3}")  # as in h264Preview_01_main
# These choose a camera's picture. Any other setting may be a secret under a name that we do not know.
_HARMLESS_SETTING = re.compile(
    r"(action|camera|channel|fps|profile|resolution|src|stream|subtype)=\w*|(id|cam|ch|chn|monitor)=\d{1,3}",
    re.I,
)
_LOGIN_SETTING = re.compile(r"(user\w*|usr|login\w*|pass\w*|pwd)=.*", re.I)
_LABEL_DIGITS = 6


def is_url(text: str) -> bool:
    return _URL.fullmatch(text.strip()) is not None


def has_host(url: str) -> bool:
    return host_of(url) is not None


def host_of(url: str) -> str | None:
    """None if it names no host, or an impossible port."""
    parts = _STANDARD_URL.fullmatch(escaped(url))
    return parts["host"].strip("[]") if parts and 0 < int(parts["port"] or 1) < 2**16 else None


def escaped(url: str) -> str:
    """The URL with its login percent-encoded, whether it was typed so or as it is."""
    parts = _STANDARD_URL.fullmatch(url.strip()) or _URL.fullmatch(url.strip())
    if parts is None:
        return url
    login = ":".join(quote(_as_meant(part), safe="") for part in (parts["login"] or "").split(":", 1))
    return parts["scheme"].lower() + (login and f"{login}@") + parts["place"]


def without_password(text: str) -> str:
    """A URL without its login or anything like a token. Other text comes back unchanged."""
    url = _URL.fullmatch(text.strip())
    if url is None:
        return text
    if re.match(r"[^?]*\?[^@]*=.*@", url[0]):
        # An "@" after "?name=" may sit in a query's password or end a login: neither side is safe to show.
        return url["scheme"] + "***"
    place, *settings = re.split(r"[?#;&]", url["place"])
    host, slash, path = place.partition("/")
    path = _POSSIBLE_TOKEN.sub(_if_words, _NAMED_SECRET.sub("***", path))
    query = "&".join(filter(_HARMLESS_SETTING.fullmatch, settings))
    return url["scheme"] + host + slash + path + (query and f"?{query}")


def label_of(text: str) -> str:
    """`without_password`, and a tag wherever what it leaves out could tell two cameras apart."""
    shown = without_password(text)
    parts = _STANDARD_URL.fullmatch(escaped(text))
    if parts is None or _picture_of(shown.partition("://")[2]) == (picture := _picture_of(parts["place"])):
        return shown
    return f"{shown}#{hmac.new(_label_key(), picture.encode(), 'sha256').hexdigest()[:_LABEL_DIGITS]}"


def _as_meant(typed: str) -> str:
    """A "%" stands for itself unless all of them are escapes of printable text: "50%ab" has none."""
    meant = unquote(typed)
    is_encoded = meant.isprintable() and "\N{REPLACEMENT CHARACTER}" not in meant
    return meant if is_encoded and not re.search(r"%(?![\da-fA-F]{2})", typed) else typed


def _if_words(run: re.Match[str]) -> str:
    words = re.split(r"[_-]", run[0])
    return run[0] if all(map(_WORD.fullmatch, words)) else "***"


def _picture_of(place: str) -> str:
    """All of an address that may choose the picture, so that a new password makes no new label."""
    return "&".join(
        part for part in re.split(r"[?#;&]", place) if part and not _LOGIN_SETTING.fullmatch(part)
    )


def _label_key() -> bytes:
    """Without a key of the user's own, a short secret could be guessed from its tag."""
    file = certificates_folder() / "labels.key"
    with explaining_failure(file):
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file, 0o600) as key:
                key.write(secrets.token_bytes(32))
        return file.read_bytes()
