"""Which TLS certificate a stream may show: one that the system trusts, or one that the user does."""

import hashlib
import re
import socket
import ssl
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from headturn.atomic import write_atomically
from headturn.destinations import explaining_failure
from headturn.errors import HeadturnError
from headturn.folders import cache_folder, certificates_folder
from headturn.sources.addresses import escaped

HANDSHAKE_TIMEOUT_S = 4.0
_USUAL_PORTS = {"https": 443, "rtsps": 322}


class Server(NamedTuple):
    """The far end of a TLS stream."""

    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Server | None:
        """None for an address without TLS, or with no host."""
        with suppress(ValueError):
            parts = urlsplit(escaped(url))
            if parts.scheme in _USUAL_PORTS and parts.hostname:
                return cls(parts.scheme, parts.hostname, parts.port or _USUAL_PORTS[parts.scheme])
        return None

    def __str__(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    def file(self, suffix: str) -> Path:
        return certificates_folder() / f"{quote(self.host, safe='')}_{self.port}{suffix}"


class Certificate(NamedTuple):
    pem: str
    name: str  # whom it was made out to, which for a camera is seldom its address

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(ssl.PEM_cert_to_DER_cert(self.pem)).digest().hex(":").upper()


def tls_options(server: Server | None) -> dict[str, str]:
    """For FFmpeg. Plain addresses need them too, since they may redirect."""
    if server and server.file(".pem").exists():
        name = server.file(".name").read_text(encoding="utf-8")
        return {"tls_verify": "1", "ca_file": str(server.file(".pem")), "verifyhost": name}
    paths = ssl.get_default_verify_paths()
    authorities = _bundle(paths.cafile, paths.capath) if server else paths.cafile
    return {"tls_verify": "1"} | ({"ca_file": authorities} if authorities else {})


@cache
def _bundle(file: str | None, folder: str | None) -> str | None:
    """The system's authorities as one file: PyAV's GnuTLS takes no folder, and knows only Red Hat's file."""
    files = [
        *([Path(file)] if file else []),
        *(sorted(Path(folder).glob("????????.[0-9]")) if folder else []),
    ]
    if not (pems := b"\n".join(file.read_bytes() for file in files if file.is_file())):
        return None
    bundle = cache_folder() / f"authorities-{hashlib.sha256(pems).hexdigest()[:16]}.pem"
    with explaining_failure(bundle):
        write_atomically(bundle, pems)
    return str(bundle)


def objection_to(server: Server) -> str | None:
    """What is wrong with the server's certificate, which FFmpeg does not say. No login is sent."""
    try:
        trusted = server.file(".pem")
        context = _trusting(trusted.read_text()) if trusted.exists() else ssl.create_default_context()
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as FFmpeg takes a home-made authority
        _handshake(server, context)
    except ssl.SSLCertVerificationError as error:
        return error.verify_message.rstrip(".")
    except OSError, ValueError:
        pass
    return None


def certificate_of(server: Server) -> Certificate:
    """What the server shows now. Nothing vouches for it until the user has compared its fingerprint."""
    try:
        pem = ssl.get_server_certificate((server.host, server.port), timeout=HANDSHAKE_TIMEOUT_S)
        fields = _handshake(server, _trusting(pem))
    except ssl.SSLCertVerificationError as error:
        raise HeadturnError(
            f"The certificate of {server} cannot be used ({error.verify_message}); "
            "make a new one in the camera's settings."
        ) from None
    except OSError, ValueError:
        raise HeadturnError(f"{server} does not answer over TLS; check the address and the port.") from None
    names = [name for kind, name in fields.get("subjectAltName", ()) if kind in ("DNS", "IP Address")]
    common_names = (name for part in fields["subject"] for kind, name in part if kind == "commonName")
    # FFmpeg always checks a name, and GnuTLS never matches an IP address with a common name.
    names += [name for name in common_names if not re.fullmatch(r"[\d.]+|[\da-fA-F:]*:[\da-fA-F:]*", name)]
    if not names:
        raise HeadturnError(
            f"The certificate of {server} has no name that can be checked; make a new one in the camera's "
            "settings, for a name such as 'camera' and not for its IP address."
        )
    return Certificate(pem, names[0])


def trust(server: Server, certificate: Certificate) -> None:
    """From now on, this server must show this certificate. No other server gains from it."""
    with explaining_failure(certificates_folder()):
        write_atomically(server.file(".name"), certificate.name.encode())
        write_atomically(server.file(".pem"), certificate.pem.encode())


def forget(server: Server) -> None:
    if not server.file(".pem").exists():
        raise HeadturnError(f"No certificate of {server} is trusted; check the address and the port.")
    for suffix in (".pem", ".name"):
        server.file(suffix).unlink(missing_ok=True)


def _trusting(pem: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # whoever signed it need not be known
    context.load_verify_locations(cadata=pem)
    return context


def _handshake(server: Server, context: ssl.SSLContext) -> dict[str, Any]:
    with (
        socket.create_connection((server.host, server.port), HANDSHAKE_TIMEOUT_S) as plain,
        context.wrap_socket(plain, server_hostname=server.host) as secure,
    ):
        return secure.getpeercert() or {}
