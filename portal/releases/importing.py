"""Bringing a dictionary file in as a release, and making a release the active one."""

from pathlib import Path

import msgspec
from django.db import transaction

from dictionaries.sources import Source
from portal.bulk import insert_rows
from portal.queue import Queue, nudge
from portal.releases.models import Concept, Release


def import_release(source: Source, path: Path) -> tuple[Release, bool]:
    """All or nothing. Gives the release, and whether it is new: a file is imported only once."""
    if known := Release.objects.filter(checksum=source.checksum(path), type=source.type).first():
        return known, False
    vocabulary = source.read(path)
    with transaction.atomic():
        release, new = Release.objects.get_or_create(
            checksum=vocabulary.checksum,
            defaults={
                "type": source.type,
                "source_name": source.name,
                "file_name": path.name,
                "date": vocabulary.date,
                "terms": source.terms,
                "concept_count": len(vocabulary.concepts),
            },
        )
        if new:
            rows = map(msgspec.structs.asdict, vocabulary.concepts)
            insert_rows(
                Concept,
                ({"identifier": row.pop("id"), "release_id": release.pk} | row for row in rows),
            )
    return release, new


@transaction.atomic
def activate(release: Release) -> None:
    """New jobs will pin this release. Those that exist keep theirs."""
    rivals = Release.objects.filter(type=release.type)
    list(rivals.order_by("pk").select_for_update(no_key=True))  # one activation at a time
    rivals.filter(active=True).update(active=False)
    rivals.filter(pk=release.pk).update(active=True)
    release.active = True
    nudge("warm_up", Queue.INTERACTIVE)
