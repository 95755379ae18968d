"""Stream addresses, and keeping their secrets out of sight."""

import re

# The login runs to the last "@", because people paste passwords without escaping "/", "?" or "@".
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*://)(?:.*@)?(?P<place>.*)", re.I | re.S)
_SECRET_SETTING = re.compile(r"(pass\w*|pwd|token|key|secret|auth\w*|sig\w*)=[^/]*", re.I)


def is_url(text: str) -> bool:
    return _URL.fullmatch(text.strip()) is not None


def without_password(text: str) -> str:
    """A URL without its login, its query or a `password=` in its path. Other text comes back unchanged."""
    url = _URL.fullmatch(text.strip())
    if url is None:
        return text
    if re.match(r"[^?]*\?[^@]*=.*@", url[0]):
        # An "@" after "?name=" may sit in a query's password or end a login: neither side is safe to show.
        return url["scheme"] + "***"
    place = re.split(r"[?#;&]", url["place"])[0]
    return url["scheme"] + _SECRET_SETTING.sub(r"\1=***", place)
