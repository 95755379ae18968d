"""Reading the address of a webhook or a broker. Errors never repeat it, since it may hold a secret."""

import ssl
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from headturn.errors import HeadturnError
from headturn.sources.addresses import escaped


class Receiver(NamedTuple):
    url: SplitResult  # without the login
    login: tuple[str, str] | None

    @classmethod
    def parse(cls, address: str, schemes: Collection[str], example: str) -> Receiver:
        """example: an address of the right form, for the error."""
        try:
            url = urlsplit(escaped(address))
            is_sound = url.scheme in schemes and bool((url.hostname or "").encode("idna")) and url.port != 0
        except ValueError:
            is_sound = False
        # An "@" further on is the end of a password with a "/" in it, whose start would pass for the host.
        if not is_sound or "@" in url.path + url.fragment or ("@" in url.query and not url.path):
            raise HeadturnError(
                f"That address cannot be read; write it like {example}, "
                "with any / ? # or @ in a password or a path as %2F %3F %23 or %40."
            )
        login = (unquote(url.username), unquote(url.password or "")) if url.username else None
        return cls(url._replace(netloc=url.netloc.rpartition("@")[2]), login)

    @property
    def label(self) -> str:
        """Without the path, which is a webhook's secret."""
        return server_of(self.url.geturl())


def server_of(address: str) -> str:
    """What may be shown of an address that has been parsed before."""
    url = urlsplit(escaped(address))
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"


def tls_context() -> ssl.SSLContext:
    """Checks the chain and the name. Python's default also refuses what a plain `openssl req -x509` makes."""
    context = ssl.create_default_context()
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
