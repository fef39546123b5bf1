"""What holds for every request."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from portal.errors import error_response, is_call

_View = Callable[[HttpRequest], HttpResponse]
_PAGE_METHODS = ("GET", "HEAD", "POST")
_POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: _View) -> _View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        return response

    return middleware


def page_methods(get_response: _View) -> _View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method in _PAGE_METHODS or is_call(request):
            return get_response(request)
        return HttpResponseNotAllowed(_PAGE_METHODS)

    return middleware


class RequestSizeLimit(MiddlewareMixin):
    """Refuses a body by its stated length, before any of it is read."""

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        length, limit = request.headers.get("Content-Length", ""), _size_limit(request)
        if not length and "Transfer-Encoding" in request.headers:  # Django would see no body
            return error_response(request, 411, "Send the request with a Content-Length.")
        if length.isdecimal() and int(length) > limit:
            message = f"A request holds at most {limit // 2**20} MB. Gzip the file, or split it."
            return error_response(request, 413, message)
        return None


def _size_limit(request: HttpRequest) -> int:
    if not is_call(request) and not request.user.is_authenticated:  # a call checks its token first
        return settings.MAX_ANONYMOUS_BYTES
    is_upload = request.content_type == "multipart/form-data"
    return settings.MAX_UPLOAD_BYTES if is_upload else settings.MAX_REQUEST_BYTES


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        # A redirect would put the sign-in page where the fragment belongs.
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)
