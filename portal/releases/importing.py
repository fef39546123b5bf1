"""Bringing a dictionary file in as a release."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.db import connection, transaction

from dictionaries.files import InputError
from dictionaries.sources import Source
from dictionaries.vocabulary import Vocabulary
from portal.accounts.models import User
from portal.audit.models import record
from portal.bulk import insert_rows
from portal.operations import running
from portal.operations.models import Operation, Progress, silent
from portal.releases.models import Concept, Release
from portal.releases.search import searchable


def start_import(user: User, source: Source, upload: Any, *, accept_terms: bool) -> Operation:
    """Import an upload on a worker or, with none, the source's current official release."""
    if source.needs_consent and not accept_terms:
        raise InputError(f"{source.title} can be imported once its terms are accepted.")
    return running.start(
        Operation.Kind.RELEASE,
        f"Import {source.title} from {upload.name if upload else 'its official address'}",
        user,
        {"source": source.name},
        uploads=[upload] if upload else [],
        downloads=[] if upload else [source.download_url],
    )


def import_release(
    source: Source, path: Path, user: User | None = None, progress: Progress = silent
) -> tuple[Release, str]:
    """All or nothing, and only once for a file. Gives the release, and a line on what was done."""
    progress("Reading the file")
    known = Release.objects.filter(checksum=source.checksum(path), type=source.type).first()
    if known:
        return known, f"This file was imported already, as {known}."
    vocabulary = source.read(path)
    with transaction.atomic():
        release, new = Release.objects.get_or_create(
            checksum=vocabulary.checksum,
            defaults={
                "type": source.type,
                "source_name": source.name,
                "file_name": path.resolve().name,
                "date": vocabulary.date,
                "terms": source.terms,
                "concept_count": len(vocabulary.concepts),
            },
        )
        if new:
            insert_rows(Concept, _rows(release, vocabulary, progress))
            record(user, "imported", release)
            with connection.cursor() as cursor:  # so that the first searches are planned well
                cursor.execute(f"ANALYZE {Concept._meta.db_table} (release_id, identifier)")
    return release, f"Imported {release}, with {release.concept_count:,} concepts."


def _rows(release: Release, vocabulary: Vocabulary, progress: Progress) -> Iterator[dict[str, Any]]:
    for number, concept in enumerate(vocabulary.concepts):
        if number % 5000 == 0:
            progress("Storing the concepts", number / release.concept_count)
        row = msgspec.structs.asdict(concept)
        own = {"release_id": release.pk, "identifier": row.pop("id")}
        yield own | row | {"search": searchable(concept.names)}
