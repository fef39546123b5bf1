"""Giving a chunk's PMIDs their text, and a search its PMIDs."""

from django.conf import settings

from annotator.documents import Document
from annotator.eutils import PubMedError
from annotator.formats.pubmed import NOT_FOUND
from annotator.formats.records import Reference, checked
from portal.articles.eutils import pubmed
from portal.articles.store import fetch_and_store, stored_articles
from portal.bulk import update_rows
from portal.jobs import chunks
from portal.jobs.models import Chunk, DocumentStatus, Job, JobDocument
from portal.jobs.submission import add_documents, columns_for, without_text


def fetch_chunk(chunk: Chunk) -> None:
    (_fetch if chunk.job.total else _search)(chunk)


def _search(chunk: Chunk) -> None:
    """Nothing is stored until every PMID is known, so another worker can simply start again."""
    job = chunk.job
    try:
        pmids = pubmed().search(job.query, settings.MAX_JOB_DOCUMENTS)
    except PubMedError as error:
        pmids, job.problem = [], str(error)
    with chunk.still_held():
        add_documents(job, map(Reference, pmids))
        job.save(update_fields=["total", "problem", "changed"])
        chunks.finish(chunk)
        if pmids:
            chunks.plan(job)


def _fetch(chunk: Chunk) -> None:
    rows = list(chunk.pending().filter(text=""))
    pmids = {row.identifier for row in rows}
    articles = stored_articles(pmids)
    # Once PubMed has failed a job, its other chunks do not each wait through the retries.
    problem = chunk.job.problem
    if (missing := pmids - articles.keys()) and not problem:
        try:
            articles |= fetch_and_store(missing)
        except PubMedError as error:
            problem = str(error)

    outcomes = [{"id": row.pk} | _outcome(row.identifier, articles, problem) for row in rows]
    with chunk.still_held():
        update_rows(JobDocument, outcomes)
        if problem:
            Job.objects.filter(pk=chunk.job_id).update(problem=problem)
        chunks.finish(chunk, failed=sum(o["status"] != DocumentStatus.PENDING for o in outcomes))


def _outcome(pmid: str, articles: dict[str, Document | None], problem: str) -> dict[str, object]:
    if article := articles.get(pmid):
        return columns_for(checked(article))
    if pmid in articles:
        return without_text(DocumentStatus.NOT_FOUND, "PubMed has deleted this record.")
    if problem:
        return without_text(DocumentStatus.FAILED, problem)
    return without_text(DocumentStatus.NOT_FOUND, NOT_FOUND)
