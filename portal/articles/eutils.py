"""Fetching articles from NCBI's E-utilities, under one rate limit for all workers."""

import io
import time
from collections.abc import Collection
from functools import cache

import httpx
import stamina
from django.conf import settings

from annotator.formats.pubmed import Citation, read_citations
from dictionaries.files import InputError
from portal.queue import redis

MAX_IDS = 200
# NCBI allows 3 requests a second, or 10 with a key. The margin absorbs jitter on the way there.
_MILLISECONDS_APART = {False: 370, True: 110}


class PubMedError(Exception):
    """The message is for users. It never quotes a reply, which may repeat the API key."""


class _PassingError(PubMedError):
    pass


@stamina.retry(on=_PassingError, attempts=6, timeout=90, wait_initial=0.4, wait_max=8)
def fetch_articles(pmids: Collection[str]) -> list[Citation]:
    """The articles that PubMed has. It leaves out those it lacks, with no marker."""
    reply = _post("efetch.fcgi", {"db": "pubmed", "retmode": "xml", "id": ",".join(pmids)})
    if b"<PubmedArticleSet" not in reply[:1000]:
        raise _PassingError("PubMed answered with something other than articles.")
    try:
        records = list(read_citations(io.BytesIO(reply)))
    except InputError:
        raise _PassingError("PubMed's answer was cut short.") from None
    return [record for record in records if record.pmid in pmids]


def _post(tool: str, fields: dict[str, str]) -> bytes:
    """POST keeps the key out of logged addresses, and takes more ids than GET."""
    identity = {"tool": "nomena", "email": settings.NCBI_EMAIL, "api_key": settings.NCBI_API_KEY}
    fields |= {name: value for name, value in identity.items() if value}
    client = _client()
    _wait_for_turn()
    try:
        reply = client.post(f"{settings.EUTILS_URL.rstrip('/')}/{tool}", data=fields)
    except httpx.RequestError:
        raise _PassingError("PubMed could not be reached.") from None
    if reply.status_code == httpx.codes.OK:
        return reply.content
    if b"API key invalid" in reply.content:
        raise PubMedError("PubMed refused this portal's NCBI_API_KEY. Ask an admin to check it.")
    # The ids are well formed, so even a 400 is NCBI's: it answers so when its back end is down.
    raise _PassingError(f"PubMed could not be reached (HTTP {reply.status_code}).")


@cache
def _client() -> httpx.Client:
    return httpx.Client(timeout=httpx.Timeout(30, connect=5))


def _wait_for_turn() -> None:
    apart = _MILLISECONDS_APART[bool(settings.NCBI_API_KEY)]
    while not redis().set("nomena:eutils-turn", 1, nx=True, px=apart):
        time.sleep(0.02)
