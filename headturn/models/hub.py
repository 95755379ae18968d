"""Fetching a file from the Hugging Face hub, without waiting for it at every start when it is down."""

import os
import time
from contextlib import suppress
from pathlib import Path

from headturn.atomic import write_atomically
from headturn.folders import cache_folder
from headturn.models.downloads import DownloadError, Progress, digest

SILENCE_LIMIT_S = 10
DOWNLOAD_LIMIT_S = 15 * 60  # the largest model at 100 kbit/s
SIZE_LIMIT_BYTES = 32 * 2**20  # three times the largest model
REMEMBER_FAILURE_S = 24 * 60 * 60
_WHOLE_HUB = ""


def fetch_from_hub(
    repository: str, file_name: str, sha256: str, progress: Progress | None, *, retry: bool
) -> bytes:
    """The verified file. A failure is repeated from memory for a day, unless `retry` is set."""
    if not retry and (_failed_lately(_WHOLE_HUB) or _failed_lately(file_name)):
        raise DownloadError("downloading it failed within the last day")

    # Imported late, since most starts download nothing.
    from huggingface_hub import is_offline_mode
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    if is_offline_mode():
        raise DownloadError("HF_HUB_OFFLINE forbids downloading it")
    try:
        content = _download(repository, file_name, progress)
        if digest(content) != sha256:
            raise DownloadError("the hub's copy has the wrong checksum")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        _remember_failure(_WHOLE_HUB)
        raise DownloadError("the Hugging Face hub cannot be reached") from error
    except DownloadError:
        _remember_failure(file_name)
        raise
    for subject in (_WHOLE_HUB, file_name):
        with suppress(OSError):
            _failure_note(subject).unlink()
    return content


def _download(repository: str, file_name: str, progress: Progress | None) -> bytes:
    from huggingface_hub import get_session, hf_hub_url

    # Not hf_hub_download: it takes its time-outs from the environment, retries, and describes this
    # computer in its headers.
    deadline = time.monotonic() + DOWNLOAD_LIMIT_S
    content = bytearray()
    with get_session().stream("GET", hf_hub_url(repository, file_name), timeout=SILENCE_LIMIT_S) as response:
        if not response.is_success:
            raise DownloadError(f"the Hugging Face hub answered {response.status_code}")
        total = int(response.headers.get("Content-Length", 0)) or None
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > SIZE_LIMIT_BYTES:
                raise DownloadError("the hub's copy is too large")
            if time.monotonic() > deadline:
                raise DownloadError("downloading it took too long")
            if progress:
                progress(file_name, response.num_bytes_downloaded, total)
    return bytes(content)


def _failure_note(subject: str) -> Path:
    # Named after the endpoint too, so that a newly chosen mirror is tried at once.
    endpoint = os.environ.get("HF_ENDPOINT", "")
    return cache_folder() / "hub-failures" / digest(os.fsencode(f"{endpoint} {subject}"))


def _failed_lately(subject: str) -> bool:
    try:
        return abs(time.time() - _failure_note(subject).stat().st_mtime) < REMEMBER_FAILURE_S
    except OSError:
        return False


def _remember_failure(subject: str) -> None:
    with suppress(OSError):  # without the note, the next start is only slower
        write_atomically(_failure_note(subject), b"")
