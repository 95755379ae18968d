"""Stream addresses, and keeping their secrets out of sight."""

import re

# The login runs to the last "@", because people paste passwords without escaping "/", "?" or "@".
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*://)(?:.*@)?(?P<place>.*)", re.I | re.S)
_SECRET_IN_PATH = re.compile(r"(?:pass\w*|pwd|token|key|secret|auth\w*)=.*|(?=[\w-]*\d)[\w-]{16,}", re.I)
# These choose a camera's picture. Any other setting may be a secret under a name that we do not know.
_HARMLESS_SETTING = re.compile(r"(action|camera|channel|fps|profile|resolution|src|stream|subtype)=\w*", re.I)


def is_url(text: str) -> bool:
    return _URL.fullmatch(text.strip()) is not None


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
    query = "&".join(filter(_HARMLESS_SETTING.fullmatch, settings))
    return url["scheme"] + host + slash + _SECRET_IN_PATH.sub("***", path) + (query and f"?{query}")
