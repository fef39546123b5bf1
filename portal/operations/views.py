from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRedirect

from portal.accounts.requests import SignedIn, admin_only
from portal.operations.models import Operation


@admin_only
def operation(request: SignedIn, operation_id: int) -> HttpResponse:
    shown = get_object_or_404(Operation, pk=operation_id)
    if shown.result_url and "HX-Request" in request.headers:
        if shown.message:
            messages.success(request, shown.message)
        return HttpResponseClientRedirect(shown.result_url)
    return render(request, "operations/operation.html", {"operation": shown})
