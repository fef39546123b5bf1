"""Filling a collection from JSONL or MEDLINE files. MEDLINE files fill the article store too."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.db import transaction

from annotator.documents import Document
from annotator.formats import jsonl, pubmed
from annotator.formats.records import BadRecord, checked
from dictionaries.files import (
    MAX_UNPACKED_BYTES,
    InputError,
    as_text,
    bounded_lines,
    explained_errors,
    head,
    unpacked,
)
from portal.accounts.models import User
from portal.articles.store import store_citations, stored_articles
from portal.audit.models import record
from portal.bulk import insert_rows
from portal.operations import running
from portal.operations.models import Operation, Progress, silent
from portal.unlabeled.models import Collection, Text

_BATCH = 2000


def start_import(user: User, name: str, uploads: Sequence[Any]) -> Operation:
    title = f"Import text into the collection {name}"
    return running.start(Operation.Kind.COLLECTION, title, user, {"name": name}, uploads=uploads)


@transaction.atomic
def import_collection(
    name: str, paths: Sequence[Path], user: User | None = None, progress: Progress = silent
) -> tuple[Collection, str]:
    """Make the collection or add to it, all or nothing. Gives it, and a line on what was done."""
    if not 0 < len(name := name.strip()) <= 100:
        raise InputError("A collection needs a name of at most 100 characters.")
    collection = Collection.objects.select_for_update().get_or_create(name=name)[0]
    filling = _Filling(collection)
    for path in paths:
        with path.open("rb") as file:
            size = path.stat().st_size
            try:
                filling.add(file, lambda: progress(f"Reading {path.name}", file.tell() / size))  # noqa: B023
            except InputError as error:
                raise InputError(f"{path.name}: {error}") from error
    before, collection.size = collection.size, collection.texts.count()
    collection.save()
    record(user, "imported", f"{', '.join(p.name for p in paths)} into the collection “{name}”")
    counts = "".join(f" {what}: {count:,}." for what, count in filling.counts.items() if count)
    message = f"“{name}” has {collection.size:,} texts; it had {before:,}.{counts} {filling.fault}"
    return collection, message.strip()


@transaction.atomic
def delete_collection(collection: Collection, user: User) -> None:
    record(user, "deleted", f"the collection “{collection}”")
    collection.delete()


class _Filling:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self.counts: Counter[str] = Counter()
        self.fault = ""  # the first bad record's

    def add(self, file: IO[bytes], report: Callable[[], None]) -> None:
        with explained_errors():
            content = unpacked(file, 8 * MAX_UNPACKED_BYTES)
            is_xml = head(content, 1000).removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")
            read = 0
            for count in (self._medline if is_xml else self._jsonl)(content):
                read += count
                report()
        if not read:
            raise InputError("It holds no texts. Give JSON Lines, or a MEDLINE file.")

    def _medline(self, file: IO[bytes]) -> Iterator[int]:
        citations = pubmed.read_citations(file)
        while batch := list(islice(citations, _BATCH)):
            store_citations(batch)
            # The store has settled versions and deletions, and the collection follows it.
            pmids = {citation.pmid for citation in batch}
            self._collection.texts.filter(key__in=pmids).delete()
            self._insert([(id_, "medline", d) for id_, d in stored_articles(pmids).items() if d])
            deletions = sum(citation.document is None for citation in batch)
            self.counts.update({"Articles read": len(batch) - deletions, "Deletions": deletions})
            yield len(batch)

    def _jsonl(self, file: IO[bytes]) -> Iterator[int]:
        text = as_text(file)  # kept, since dropping it would close the file
        records = jsonl.read_with_sources(bounded_lines(text))
        while batch := [(checked(r), source) for r, source in islice(records, _BATCH)]:
            good = [(_digest(r.text), source, r) for r, source in batch if isinstance(r, Document)]
            self._insert(good)
            self.counts["Bad records passed over"] += len(batch) - len(good)
            reasons = (f"The first: {r.reason}" for r, _ in batch if isinstance(r, BadRecord))
            self.fault = self.fault or next(reasons, "")
            yield len(good)

    def _insert(self, texts: list[tuple[str, str, Document]]) -> None:
        rows = (
            {
                "collection_id": self._collection.pk,
                "key": key,
                "source": source,
                "text": document.text,
            }
            for key, source, document in texts
        )
        insert_rows(Text, rows, on_conflict="DO NOTHING")


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
