from django.core.files.uploadedfile import SimpleUploadedFile

from portal.jobs.results import annotated_documents


def upload(name, content):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


def concepts_of(job):
    job.refresh_from_db()
    return [
        (result.document.text[m.start : m.end], *m.link.concepts)
        for result in annotated_documents(job)
        for m in result.mentions
    ]
