from django.http import HttpResponse
from django.shortcuts import render

from portal.accounts.requests import SignedIn, admin_only
from portal.audit.models import Event
from portal.operations.models import Operation
from portal.pages import page_of


@admin_only
def audit(request: SignedIn) -> HttpResponse:
    context = {
        "page": page_of(request, Event.objects.select_related("user").order_by("-pk")),
        "operations": Operation.objects.select_related("user").order_by("-pk")[:5],
    }
    return render(request, "audit.html", context)
