"""Linking a list of names, with the active releases and models. Nothing is stored."""

from collections.abc import Sequence

import msgspec
from django.http import StreamingHttpResponse

from annotator.documents import Link
from annotator.formats.name_lists import NameList
from annotator.formats.writers import TABLE_WRITERS
from portal.jobs.exports import provenance_of
from portal.jobs.setups import current_setups
from portal.pages import download, writer_or_404
from portal.queue import ask


def link_names(names: Sequence[str], types: Sequence[str]) -> dict[str, list[Link]]:
    """For each entity type, a link for each name."""
    return {
        setup.release.type: msgspec.convert(
            ask("normalize_names", setup.pk, setup.release.type, names), list[Link]
        )
        for setup in current_setups(types)
    }


def export_names(names: NameList, types: Sequence[str], format_name: str) -> StreamingHttpResponse:
    writer = writer_or_404(TABLE_WRITERS, format_name)
    rows = names.beside(link_names(names.names, types))
    return download(writer, rows, "linked-names", provenance_of(current_setups(types)))
