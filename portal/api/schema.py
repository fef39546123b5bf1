"""The OpenAPI schema, and the page that shows it."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, permission_classes
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

_ERROR = {
    "type": "object",
    "properties": {"detail": {"type": "string", "description": "What went wrong, in words."}},
    "required": ["detail"],
}
_FAILURES = {
    "4XX": "400: bad input. 401: no valid token. 403: not allowed. 404: missing, or in another "
    "project. 413: too large. 429: too many calls; wait for Retry-After seconds.",
    "503": "No worker answered. Try again shortly.",
}


def add_errors(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """A postprocessing hook: every call fails in the same form."""
    result["components"]["schemas"]["Error"] = _ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for path in result["paths"].values():
        for operation in path.values():
            for status, meaning in _FAILURES.items():
                operation["responses"][status] = {"description": meaning, "content": content}
    return result


@cache
def _schema() -> Any:
    return SchemaGenerator().get_schema(public=True)


@extend_schema(exclude=True)
@api_view()
@permission_classes([AllowAny])
def schema(request: Request) -> Response:
    return Response(_schema())


def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api.html")
