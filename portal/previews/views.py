from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dictionaries.differences import Kind
from portal.accounts.requests import SignedIn, admin_only
from portal.jobs.changes import alike_changes, with_examples
from portal.jobs.models import Job
from portal.pages import page_of, query_of
from portal.previews import previewing
from portal.releases.models import Release


@admin_only
def preview(request: SignedIn, release_id: int) -> HttpResponse:
    """The first visit starts the comparison, and a POST starts it afresh."""
    release = get_object_or_404(Release, pk=release_id)
    if release.active:
        return redirect(release)
    shown = previewing.current_preview(release)
    if shown is None or request.method == "POST":
        previewing.start_preview(release, request.user)
        return redirect("preview", release_id)

    context = {"release": release, "preview": shown, "operation": shown.operation}
    if shown.operation.status != "done":
        return render(request, "previews/preview.html", context)
    summary = previewing.summary(shown, request.user)
    first = next((kind for kind, count in summary["differences"].items() if count), Kind.ADDED)
    kind, query = request.GET.get("kind", first), query_of(request)
    impacts = previewing.visible_impacts(shown, request.user)
    changes = page_of(request, alike_changes(impacts), 10, "changes")
    found = {
        "kind": kind,
        "query": query,
        "page": page_of(request, previewing.find_differences(shown, kind, query), 8),
        "changes_page": changes,
        "changes": with_examples(impacts, list(changes)),
        "is_stale": Job.objects.filter(finished__gt=shown.operation.created).exists(),
    }
    return render(request, "previews/preview.html", context | summary | found)
