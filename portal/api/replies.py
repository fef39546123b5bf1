"""Every reply that is not an export is JSON, whatever the client says it accepts."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from rest_framework import renderers, serializers, views
from rest_framework.exceptions import APIException, NotFound, ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import CursorPagination, PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import api_settings

from dictionaries.files import InputError
from portal.queue import NoWorkerError


class JSONRenderer(renderers.BaseRenderer):
    media_type, format, charset = "application/json", "json", None

    def render(
        self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None
    ) -> bytes:
        return b"" if data is None else msgspec.json.encode(data, enc_hook=str)


class AlwaysJSON(DefaultContentNegotiation):
    def select_renderer(
        self, request: Any, renderers: Iterable[Any], format_suffix: str | None = None
    ) -> tuple[Any, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class NumberedPages(PageNumberPagination):
    """For lists with an order of their own, which a cursor cannot follow."""

    page_size, max_page_size, page_size_query_param = 100, 1000, "page_size"


class Pages(CursorPagination):
    ordering = "-pk"
    page_size, max_page_size, page_size_query_param = 100, 1000, "page_size"

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (ValueError, ValidationError):  # DRF puts a cursor's position in the query unchecked
            raise NotFound(self.invalid_cursor_message) from None


def paged(
    request: Request, rows: Any, serializer: type[serializers.Serializer[Any]], **context: object
) -> Response:
    pages = NumberedPages()
    page: list[Any] | None = pages.paginate_queryset(rows, request)
    return pages.get_paginated_response(serializer(page, many=True, context=context).data)


def validated(serializer: type[serializers.Serializer[Any]], request: Request) -> Any:
    given = serializer(data=request.data, context={"request": request})
    given.is_valid(raise_exception=True)
    return given.validated_data


class Unavailable(APIException):
    status_code = 503
    default_detail = "No worker answered. Try again shortly, or submit a job."


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case InputError():
            error = ParseError(str(error))
        case RecursionError():
            error = ParseError("The JSON is nested too deeply.")
        case NoWorkerError():
            error = Unavailable()
        case serializers.ValidationError(detail=fields):
            by_field = fields if isinstance(fields, dict) else {}
            return Response(by_field | {"detail": " ".join(_sentences(fields))}, 400)
    return views.exception_handler(error, context)


def _sentences(errors: object, place: str = "") -> Iterator[str]:
    match errors:
        case dict():
            for field, inner in errors.items():
                name = "" if field == api_settings.NON_FIELD_ERRORS_KEY else field
                yield from _sentences(inner, f"{place}.{name}".strip("."))
        case list():
            for inner in errors:
                yield from _sentences(inner, place)
        case _:
            yield f"{place}: {errors}" if place else str(errors)
