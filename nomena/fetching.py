"""PubMed as a command calls it. Nothing is kept between runs."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from annotator.documents import Document
from annotator.formats.pubmed import NOT_FOUND
from annotator.formats.records import BadRecord, Record, Reference, checked

if TYPE_CHECKING:
    from annotator.eutils import PubMed

_MAX_HITS = 1_000_000
_BATCH = 200  # as many as one call takes


@cache
def _pubmed() -> "PubMed":
    # Imported on first use, since most runs read only files.
    from stamina.instrumentation import set_on_retry_hooks

    from annotator.eutils import URL, PubMed

    set_on_retry_hooks([lambda retry: print(retry.caused_by, "Trying again.", file=sys.stderr)])
    last_call = 0.0

    def wait_for_turn(seconds_apart: float) -> None:
        nonlocal last_call
        time.sleep(max(0, last_call + seconds_apart - time.monotonic()))
        last_call = time.monotonic()

    key, email = (os.environ.get(name, "") for name in ("NCBI_API_KEY", "NCBI_EMAIL"))
    return PubMed(os.environ.get("NOMENA_EUTILS_URL") or URL, key, email, wait_for_turn)


def search(query: str) -> Iterator[Reference]:
    print(f"Articles that PubMed finds: {_pubmed().count(query).total:,}.", file=sys.stderr)
    return map(Reference, _pubmed().search(query, _MAX_HITS))


def with_articles(records: Iterable[Record]) -> Iterator[Document | BadRecord]:
    """The records in their order, with each PMID's article in its place."""
    records = iter(records)
    for record in records:
        batch = (
            [record, *islice(records, _BATCH - 1)] if isinstance(record, Reference) else [record]
        )
        pmids = [r.id for r in batch if isinstance(r, Reference)]
        found = sorted(_pubmed().fetch(pmids), key=lambda c: c.version) if pmids else ()
        articles = {c.pmid: checked(c.document) for c in found if c.document}
        for one in batch:
            article = articles.get(one.id, one) if isinstance(one, Reference) else one
            yield BadRecord(one.id, NOT_FOUND) if isinstance(article, Reference) else article
