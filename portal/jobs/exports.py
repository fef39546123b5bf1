"""A selection's documents and tables as downloads, for pages and the API alike."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from itertools import chain

from django.http import StreamingHttpResponse

from annotator.formats.provenance import identified
from annotator.formats.writers import TABLE_WRITERS, WRITERS
from portal.jobs.models import Setup
from portal.jobs.results import annotated_documents
from portal.overviews.counts import ConceptCount, all_concept_counts
from portal.overviews.pairs import Cooccurrence, Pair
from portal.overviews.selection import Selection
from portal.pages import download, writer_or_404


def export_documents(selection: Selection, format_name: str) -> StreamingHttpResponse:
    found = annotated_documents(selection.job, selection.positions)
    documents = map(selection.filters.narrowed, found)
    writer = writer_or_404(WRITERS, format_name)
    return download(writer, documents, selection.job.name, _provenance(selection))


def export_concepts(
    selection: Selection, levels: Mapping[str, str], format_name: str
) -> StreamingHttpResponse:
    writer = writer_or_404(TABLE_WRITERS, format_name)
    rows = chain([ConceptCount._fields], all_concept_counts(selection, levels))
    name = f"concepts of {selection.job.name}"
    return download(writer, rows, name, _provenance(selection, levels))


def export_pairs(found: Cooccurrence, sort: str, format_name: str) -> StreamingHttpResponse:
    writer = writer_or_404(TABLE_WRITERS, format_name)
    provenance = _provenance(found.selection, found.levels) | {"same": found.scope}
    rows = chain([Pair._fields], found.pairs(sort))
    return download(writer, rows, f"pairs of {found.selection.job.name}", provenance)


def provenance_of(setups: Iterable[Setup]) -> dict[str, str]:
    stated = {"nomena": version("nomena")}
    for setup in setups:
        name = setup.release.type
        stated[f"{name}_release"] = identified(setup.release, setup.release.checksum)
        for model in (setup.recognizer, setup.normalizer):
            stated[f"{name}_{model.role}"] = identified(model.name, model.checksum)
        if setup.local_names:
            stated[f"{name}_local_names"] = f"version {setup.local_names}"
    return stated


def _provenance(selection: Selection, levels: Mapping[str, str] | None = None) -> dict[str, str]:
    job = selection.job
    stated = provenance_of(job.ordered_setups().select_related("recognizer", "normalizer"))
    if table := job.abbreviation_table:
        stated["abbreviation_table"] = f"{table}, version {job.abbreviation_version}"
    view = {f"{name}_level": level for name, level in (levels or {}).items()}
    view["filter"] = selection.filters.query
    return stated | {key: value for key, value in view.items() if value}
