"""Fetching a dictionary or a corpus from its official address, or from the configured mirror."""

from pathlib import Path

import httpx
from django.conf import settings

from dictionaries.files import InputError
from portal.operations.models import Progress

_ADVICE = "Try again later, or download it yourself and upload it."


def download(official: str, path: Path, progress: Progress) -> None:
    mirror = settings.DOWNLOAD_MIRROR.rstrip("/")
    url = httpx.URL(f"{mirror}/{official.rpartition('/')[2]}" if mirror else official)

    def stay_on_site(request: httpx.Request) -> None:
        if (request.url.scheme, request.url.netloc) != (url.scheme, url.netloc):
            raise InputError(f"{url} redirects to another site, {request.url.host}. {_ADVICE}")

    hooks = {"request": [stay_on_site]}
    try:
        with (
            httpx.Client(follow_redirects=True, timeout=60, event_hooks=hooks) as client,
            client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as reply,
            path.open("wb") as file,
        ):
            if not reply.is_success:
                raise InputError(f"{url} answered with HTTP {reply.status_code}. {_ADVICE}")
            size = int(reply.headers.get("Content-Length", 0))
            for piece in reply.iter_raw(2**20):
                file.write(piece)
                if file.tell() > settings.MAX_UPLOAD_BYTES:
                    raise InputError(f"{url} is larger than {settings.MAX_UPLOAD_BYTES >> 20} MB.")
                progress(f"Downloading {path.name}", file.tell() / size if size else None)
    except httpx.HTTPError as error:
        raise InputError(f"{url} could not be downloaded ({error}). {_ADVICE}") from error
