"""Error replies: JSON under /api/, and a page elsewhere."""

import sys
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import DisallowedHost, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse

from portal.outages import is_disk_full, is_outage


def is_call(request: HttpRequest) -> bool:
    return request.path.startswith("/api/") and request.path != reverse("api-docs")


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if is_call(request):
        return JsonResponse({"detail": message}, status=status)
    # Rendered without the request, since the database may be what failed.
    page = render_to_string("error.html", {"title": HTTPStatus(status).phrase, "message": message})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    causes: dict[type, str] = {
        DisallowedHost: "The portal is set up for another address. NOMENA_URL names it.",
        TooManyFilesSent: f"Send up to {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files, or a zip.",
    }
    message = causes.get(type(exception), "The request could not be understood.")
    return error_response(request, 400, message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, str(exception) or "You may not do this.")


def stale_form(request: HttpRequest, reason: str) -> HttpResponse:
    message = f"The form is out of date, or came from another site. Reload its page. ({reason})"
    return error_response(request, 403, message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, "There is nothing here, or it is in another project.")


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if error and is_disk_full(error):
        return error_response(request, 507, "The server's disk is full. Tell an admin.")
    if error and is_outage(error):
        message = "The database or the broker cannot be reached. Try again shortly."
        return error_response(request, 503, message)
    return error_response(request, 500, "Something went wrong. The server's log has the details.")
