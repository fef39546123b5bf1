"""What the calls that answer with a file share."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema

from annotator.formats.writers import Writer

_Call = TypeVar("_Call", bound=Callable[..., Any])
FORMAT = r"(?P<format_name>[\w-]+)"


def export_schema(
    writers: Mapping[str, Writer[Any]], *parameters: Any, **more: Any
) -> Callable[[_Call], _Call]:
    named = OpenApiParameter("format_name", location="path", enum=list(writers))
    files = {(200, writer.media_type): OpenApiTypes.BINARY for writer in writers.values()}
    return extend_schema(parameters=[named, *parameters], responses=files, **more)
