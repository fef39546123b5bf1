"""A job's results as a download, for pages and the API alike."""

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.formats.writers import WRITERS
from portal.jobs.models import Job
from portal.jobs.results import annotated_documents


def export_response(job: Job, format_name: str) -> StreamingHttpResponse:
    if not (writer := WRITERS.get(format_name)):
        raise Http404(f"The formats are {', '.join(WRITERS)}.")
    file_name = f"{slugify(job.name.replace('.', ' '))[:60] or 'job'}.{writer.name}"
    return StreamingHttpResponse(
        writer.write(annotated_documents(job)),
        content_type=f"{writer.media_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, file_name)},
    )
