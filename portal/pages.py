"""What views share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header, urlencode
from django.utils.text import slugify

from annotator.formats.provenance import Provenance
from annotator.formats.writers import Writer
from dictionaries.files import InputError

_Content = TypeVar("_Content")


def page_of(request: HttpRequest, rows: Any, size: int = 50, parameter: str = "page") -> Page[Any]:
    """The page that the request asks for, with the query strings of its neighbours."""
    page = Paginator(rows, size).get_page(request.GET.get(parameter))
    for name, step in (("previous_query", -1), ("next_query", 1)):
        query = dict(request.GET.lists()) | {parameter: [str(page.number + step)]}
        setattr(page, name, urlencode(query, doseq=True))
    return page


def query_of(request: HttpRequest, parameter: str = "q") -> str:
    """What was typed in a search box."""
    return " ".join(request.GET.get(parameter, "")[:200].replace("\0", "").split())


@contextmanager
def errors_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def writer_or_404(writers: Mapping[str, Writer[_Content]], format_name: str) -> Writer[_Content]:
    if format_name not in writers:
        raise Http404(f"The formats are {', '.join(writers)}.")
    return writers[format_name]


def download(
    writer: Writer[_Content], content: _Content, name: str, provenance: Provenance | None = None
) -> StreamingHttpResponse:
    file_name = f"{slugify(name.replace('.', ' '))[:60] or 'export'}.{writer.ending}"
    return StreamingHttpResponse(
        writer.write(content, provenance),
        content_type=writer.content_type,
        headers={"Content-Disposition": content_disposition_header(True, file_name) or ""},
    )


class _ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = _ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file, initial) for file in data or [None]]
