"""A job's results as a download, for pages and the API alike."""

from django.http import Http404, StreamingHttpResponse

from annotator.formats.writers import WRITERS
from portal.jobs.models import Job
from portal.jobs.results import annotated_documents
from portal.pages import download_as


def export_response(job: Job, format_name: str) -> StreamingHttpResponse:
    if not (writer := WRITERS.get(format_name)):
        raise Http404(f"The formats are {', '.join(WRITERS)}.")
    return download_as(writer, annotated_documents(job), job.name)
