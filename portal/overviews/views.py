from dataclasses import replace
from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from dictionaries.sources import concept_links
from portal.accounts.requests import SignedIn
from portal.jobs import exports, reading
from portal.jobs.frame import of_selection, render_job
from portal.jobs.managing import visible_job
from portal.overviews import appearances, counts, drawing
from portal.overviews.evidence import by_document
from portal.overviews.filters import Filters, levels_from, parameters
from portal.overviews.hierarchy import LEVELS
from portal.overviews.pairs import AXES, SCOPES, SORTS, Cooccurrence, SortSerializer, asked_pair
from portal.overviews.selection import Selection
from portal.pages import page_of, query_of
from portal.releases import search
from portal.releases.models import Concept

_LEVELS = tuple(f"{name}_level" for name in LEVELS)
_MAP_HEIGHT, _MAP_WIDTH = 20, 16


def _level_choices(request: SignedIn, entity_type: str) -> list[tuple[str, str, bool]]:
    """Each level's label, its query string, and whether it is the one in use."""
    name, chosen = f"{entity_type}_level", levels_from(request.GET)[entity_type]
    others = {key: values for key, values in request.GET.lists() if key not in (name, "page")}
    return [
        (
            level.capitalize() or "As named",
            urlencode(others | ({name: [level]} if level else {}), doseq=True),
            level == chosen,
        )
        for level in ("", *LEVELS[entity_type])
    ]


@of_selection
def overview(request: SignedIn, selection: Selection) -> HttpResponse:
    levels, types = levels_from(request.GET), sorted(selection.types, key=AXES.index)
    rankings = []
    for name in types:
        ranked = counts.concept_counts(selection, name, levels[name])
        page = page_of(request, ranked, 20 if len(types) > 1 else 50)
        most = next((row.documents for row in ranked), 0)
        rolled = {"level": levels[name], "levels": _level_choices(request, name)}
        rankings.append({"type": name, "page": page, "most": most} | rolled)
    context = {
        "options": _LEVELS,
        "rankings": rankings,
        "documents": np.count_nonzero(selection.documents),
        "years": drawing.year_bars(counts.year_counts(selection)),
    }
    return render_job(request, selection, "overviews/overview.html", context)


@of_selection
def export_concepts(
    request: SignedIn, selection: Selection, format_name: str
) -> StreamingHttpResponse:
    return exports.export_concepts(selection, levels_from(request.GET), format_name)


def suggestions(request: SignedIn, job_id: UUID) -> HttpResponse:
    selection = Selection(visible_job(request.user, job_id), Filters())
    typed = query_of(request, "find")
    found = selection.suggestions(typed) if len(typed) > 1 else []
    named = [(concept, search.matched_synonym(concept, typed)) for concept in found]
    return render(request, "overviews/_suggestions.html", {"found": named})


@of_selection
def concept(request: SignedIn, selection: Selection, concept_id: str) -> HttpResponse:
    term, job = selection.concept_or_404(concept_id), selection.job
    others = (other.id for other in selection.concepts if other.type != term.type)
    own = Selection(job, replace(selection.filters, concept=(*others, term.id), type=""))
    ranked = {name: counts.concept_counts(own, name) for name in own.types}
    context: dict[str, Any] = {
        "term": term,
        "own_query": own.filters.query,
        "documents": np.count_nonzero(own.documents),
        "years": drawing.year_bars(counts.year_counts(own)),
        "narrower": ranked.pop(term.type)[:12],
        "partners": [(name, others[:12]) for name, others in ranked.items()],
        "appearances": appearances.in_project(term, job),
    }
    release = own.index.terms.releases[term.type]
    stored = Concept.objects.filter(release=release, identifier=term.id).select_related("release")
    if found := stored.first():
        links = concept_links(term.id, found.release.source)
        context |= {"concept": found, "links": links, "parents": search.parents(found)}
    return render_job(request, selection, "overviews/concept.html", context)


@of_selection
def pair_map(request: SignedIn, selection: Selection) -> HttpResponse:
    found = Cooccurrence.asked(selection, request.GET)
    sort = parameters(SortSerializer, request.GET)["sort"]
    view = request.GET.copy()
    for name in ("page", "sort", *AXES):
        view.pop(name, None)
    context = {
        "options": (*_LEVELS, "scope", "sort"),
        "scope": found.scope,
        "scopes": SCOPES,
        "sort": sort,
        "levels": [(axis, _level_choices(request, axis)) for axis in AXES],
        "sorts": SORTS,
        "view_query": f"&{view.urlencode(safe=':')}" if view else "",
        "page": page_of(request, found.pairs(sort), 25),
        "map": drawing.heat_map(*found.grid(_MAP_HEIGHT, _MAP_WIDTH)),
    }
    return render_job(request, selection, "overviews/map.html", context)


@of_selection
def evidence(request: SignedIn, selection: Selection) -> HttpResponse:
    found = Cooccurrence.asked(selection, request.GET)
    plant, disease = asked_pair(selection, request.GET)
    page = page_of(request, by_document(selection.index, found.evidence(plant, disease)), 20)
    context = {
        "options": (*_LEVELS, "scope", *AXES),
        "scope": found.scope,
        "scopes": SCOPES,
        "plant": plant,
        "disease": disease,
        "page": page,
        "cards": reading.excerpts(selection.job, list(page)),
    }
    return render_job(request, selection, "overviews/evidence.html", context)


@of_selection
def export_pairs(
    request: SignedIn, selection: Selection, format_name: str
) -> StreamingHttpResponse:
    sort = parameters(SortSerializer, request.GET)["sort"]
    return exports.export_pairs(Cooccurrence.asked(selection, request.GET), sort, format_name)
