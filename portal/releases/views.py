from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from portal.releases.models import Release


def releases(request: HttpRequest) -> HttpResponse:
    listed = Release.objects.order_by("type", "-active", "-imported")
    return render(request, "releases/list.html", {"releases": listed})
