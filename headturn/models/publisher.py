"""Fetching a file from its publisher, without waiting at every start for an origin that is down."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

lazy from huggingface_hub import get_session, is_offline_mode
lazy from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from headturn.atomic import write_atomically
from headturn.folders import cache_folder
from headturn.models.downloads import DownloadError, Progress, digest, name_socks_version
from headturn.models.registry import FromEspressif, FromOpenCV

HUB = "https://huggingface.co"
ZOO = "https://github.com/opencv/opencv_zoo/raw/main"  # raw.githubusercontent.com has only LFS pointers
ESPRESSIF = "https://raw.githubusercontent.com/espressif/esp-dl"
SILENCE_LIMIT_S = 10
DOWNLOAD_LIMIT_S = 15 * 60  # the largest model at 100 kbit/s
SIZE_LIMIT_BYTES = 32 * 2**20  # three times the largest model
REMEMBER_FAILURE_S = 24 * 60 * 60


class _Origin(NamedTuple):
    name: str
    root: str
    url: str


def fetch_from_publisher(
    publisher: FromOpenCV | FromEspressif,
    file_name: str,
    sha256: str,
    progress: Progress | None,
    *,
    retry: bool,
) -> bytes:
    """The verified file. A failure is repeated from memory for a day, unless `retry` is set."""
    origins = [
        origin
        for origin in _origins(publisher, file_name)
        if retry or not (_failed_lately(origin.root) or _failed_lately(origin.url))
    ]
    if not origins:
        raise DownloadError("downloading it failed within the last day")

    if is_offline_mode():
        raise DownloadError("HF_HUB_OFFLINE forbids downloading it")
    reasons = []
    for origin in origins:
        try:
            return _fetch(origin, file_name, sha256, progress)
        except DownloadError as error:
            reasons.append(str(error))
    raise DownloadError(" and ".join(dict.fromkeys(reasons)))


def _origins(publisher: FromOpenCV | FromEspressif, file_name: str) -> list[_Origin]:
    if isinstance(publisher, FromEspressif):
        root = os.environ.get("HEADTURN_ESPRESSIF", ESPRESSIF).rstrip("/")
        if not root:
            raise DownloadError("HEADTURN_ESPRESSIF forbids downloading it")
        return [_Origin("Espressif's repository", root, f"{root}/{publisher.path}/{file_name}")]
    folder = publisher.folder
    hub = (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/")
    zoo = os.environ.get("HEADTURN_ZOO", ZOO).rstrip("/")
    origins = (
        _Origin("the Hugging Face hub", hub, f"{hub}/opencv/{folder}/resolve/main/{file_name}"),
        _Origin("OpenCV Zoo", zoo, f"{zoo}/models/{folder}/{file_name}"),
    )
    return [origin for origin in origins if origin.root]


def _fetch(origin: _Origin, file_name: str, sha256: str, progress: Progress | None) -> bytes:
    try:
        content = _download(origin, file_name, progress)
        if digest(content) != sha256:
            raise DownloadError(f"the copy at {origin.name} has the wrong checksum")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        _remember_failure(origin.root)
        raise DownloadError(f"{origin.name} cannot be reached") from error
    except _BadProxy:
        raise  # not remembered: it costs no wait, and the fix should work at once
    except DownloadError:
        _remember_failure(origin.url)
        raise
    for subject in (origin.root, origin.url):
        with suppress(OSError):
            _failure_note(subject).unlink()
    return content


class _BadProxy(DownloadError):
    pass


def _download(origin: _Origin, file_name: str, progress: Progress | None) -> bytes:
    name_socks_version()
    try:
        session = get_session()
    except ValueError:  # its text would quote the proxy's password
        raise _BadProxy("a proxy variable such as all_proxy names no HTTP or SOCKS5 proxy") from None
    # Not hf_hub_download: it takes its time-outs from the environment, retries, and describes this
    # computer in its headers.
    deadline = time.monotonic() + DOWNLOAD_LIMIT_S
    content = bytearray()
    with session.stream("GET", origin.url, timeout=SILENCE_LIMIT_S) as response:
        if not response.is_success:
            raise DownloadError(f"{origin.name} answered {response.status_code}")
        total = int(response.headers.get("Content-Length", 0)) or None
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > SIZE_LIMIT_BYTES:
                raise DownloadError(f"the copy at {origin.name} is too large")
            if time.monotonic() > deadline:
                raise DownloadError("downloading it took too long")
            if progress:
                progress(f"Downloading {file_name}", response.num_bytes_downloaded, total)
    return bytes(content)


def _failure_note(address: str) -> Path:
    return cache_folder() / "download-failures" / digest(os.fsencode(address))


def _failed_lately(address: str) -> bool:
    try:
        return abs(time.time() - _failure_note(address).stat().st_mtime) < REMEMBER_FAILURE_S
    except OSError:
        return False


def _remember_failure(address: str) -> None:
    with suppress(OSError):  # without the note, the next start is only slower
        write_atomically(_failure_note(address), b"")
