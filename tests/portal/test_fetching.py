import datetime
import logging
import os
import subprocess
import sys

import pytest
from django.db.models.functions import Now

from annotator.documents import Document
from annotator.eutils import PubMedError
from annotator.formats.records import Reference
from annotator.formats.writers import WRITERS
from portal.articles import eutils
from portal.articles.models import Article
from portal.jobs import chunks
from portal.jobs.fetching import fetch_chunk
from portal.jobs.models import Chunk
from portal.jobs.submission import submit
from portal.leases import LeaseLostError
from tests.samples import article_set, article_xml
from tests.servers import NOWHERE
from tests.standin import BROKEN_CHUNKS, HANG_UP, SILENCE, TOO_FAST

TODAY = datetime.date.today()


@pytest.fixture
def run(owner, work):
    def run(*pmids):
        job = submit(owner, [Reference(str(pmid)) for pmid in pmids])
        work()
        job.refresh_from_db()
        return job

    return run


@pytest.fixture
def search(owner, work):
    def search(query):
        job = submit(owner, [], query=query)
        work()
        job.refresh_from_db()
        return job

    return search


@pytest.fixture
def unthrottled(monkeypatch):
    """The rate limit has a test of its own."""
    monkeypatch.setattr(eutils, "_wait_for_turn", lambda _: None)


def outcomes(job):
    return list(job.documents.order_by("position").values_list("identifier", "status"))


def test_each_pmid_has_its_own_outcome_and_repeats_count_once(pubmed, run):
    job = run(11, 99, 12, 11)
    assert outcomes(job) == [("11", "annotated"), ("99", "not_found"), ("12", "annotated")]
    assert (job.status, job.total, job.annotated, job.failed) == ("done", 3, 2, 1)


def test_an_article_is_fetched_once(pubmed, run):
    run(11)
    assert run(11, 12).annotated == 2
    assert [call["id"] for call in pubmed.calls] == ["11", "12"]


def test_a_users_text_under_a_pmid_never_stands_for_the_article(pubmed, run, owner):
    submit(owner, [Document("11", "Not what PubMed has.")])
    assert run(11).documents.get().text == "Garlic and gout. Garlic eased gout."
    assert Article.objects.get().title == "Garlic and gout."


def test_a_call_identifies_itself_and_asks_for_xml(pubmed, settings):
    settings.NCBI_API_KEY, settings.NCBI_EMAIL = "key", "lab@example.org"
    eutils.pubmed().fetch(["11"])
    assert pubmed.calls == [
        {"db": "pubmed", "retmode": "xml", "id": "11", "tool": "nomena"}
        | {"email": "lab@example.org", "api_key": "key"}
    ]


@pytest.mark.parametrize(
    "fault",
    [
        TOO_FAST,
        (502, "Bad gateway"),
        (400, "<eFetchResult><ERROR>proxy_stream() failed</ERROR></eFetchResult>"),
        (200, "<eFetchResult><ERROR>Unable to obtain query</ERROR></eFetchResult>"),
        (200, ""),
        (200, "<html>Down for maintenance</html>"),
        (200, article_set(article_xml(12, "Cut"))[:-10]),
        (200, article_set("<ERROR>Back end failed</ERROR>")),
        BROKEN_CHUNKS,
        HANG_UP,
    ],
    ids=[
        "429",
        "502",
        "back end",
        "error in a 200",
        "empty",
        "html",
        "cut",
        "error in a set",
        "cut chunk",
        "hang-up",
    ],
)
def test_a_passing_fault_is_retried(pubmed, search, fault, unthrottled):
    pubmed.hits["gout"] = {"11": TODAY}
    pubmed.fault = {1: fault, 3: fault}.get
    assert outcomes(search("gout")) == [("11", "annotated")]
    assert len(pubmed.calls) == 4


def test_silence_is_given_up_on_and_retried(pubmed):
    pubmed.fault = {1: SILENCE}.get
    assert [citation.pmid for citation in eutils.pubmed(patience=3).fetch(["11"])] == ["11"]


@pytest.mark.parametrize(
    "reply",
    [(200, article_set()), (400, "<eFetchResult><ERROR>ID list is empty!</ERROR></eFetchResult>")],
)
def test_only_unknown_pmids_are_no_failure(pubmed, run, reply):
    pubmed.fault = lambda _: reply
    job = run(99)
    assert (job.status, outcomes(job), len(pubmed.calls)) == ("done", [("99", "not_found")], 1)


def test_an_articles_year_is_kept_for_later_jobs(pubmed, run):
    pubmed.articles["13"] = article_xml(13, "Gout.", year=1999)
    assert [run(13).documents.get().year for _ in range(2)] == [1999, 1999]


_CALL_THRICE = """
from portal.articles.eutils import pubmed
for _ in range(3):
    pubmed().fetch(["11"])
"""


def test_calls_from_all_processes_keep_to_three_a_second(pubmed):
    settings = os.environ | {"NOMENA_EUTILS_URL": pubmed.url, "NCBI_API_KEY": ""}
    workers = [subprocess.Popen([sys.executable, "-c", _CALL_THRICE], env=settings) for _ in "ab"]
    assert [worker.wait() for worker in workers] == [0, 0]
    assert len(pubmed.times) == 6
    assert all(
        late - early > 0.9 for early, late in zip(pubmed.times, pubmed.times[3:], strict=False)
    )


@pytest.mark.parametrize("status", [200, 400, 429, 500])
def test_the_key_reaches_no_log_page_or_export(
    pubmed, run, search, settings, caplog, browse, call, owner, status, unthrottled
):
    caplog.set_level(logging.DEBUG)
    settings.NCBI_API_KEY = "s3cret"
    run(11)
    pubmed.fault = lambda _: (status, '{"error":"API rate limit exceeded","api-key":"s3cret"}')
    jobs, browser, api = (run(11, 12), search("gout")), browse(owner), call(owner)
    replies = [
        browser.post("/", {"query": "gout"}),
        api.post("/api/v1/pubmed/count/", {"query": "gout"}),
        *(browser.get(job.get_absolute_url()) for job in jobs),
        *(api.get(f"/api/v1/jobs/{job.pk}/{part}") for job in jobs for part in ("", "documents/")),
        *(api.get(f"/api/v1/jobs/{jobs[0].pk}/export/{name}/") for name in WRITERS),
    ]
    assert all(job.problem for job in jobs)
    assert {call["api_key"] for call in pubmed.calls} == {"s3cret"}
    assert b"s3cret" not in b"".join(reply.getvalue() for reply in replies)
    assert "s3cret" not in str([vars(record) for record in caplog.records])


def test_a_refused_key_is_not_retried_or_shown(pubmed, run, settings, caplog):
    settings.NCBI_API_KEY = "s3cret"
    pubmed.fault = lambda _: (400, '{"error":"API key invalid","api-key":"s3cret"}')
    job = run(11)
    assert "NCBI_API_KEY" in job.problem
    assert len(pubmed.calls) == 1
    assert "s3cret" not in job.problem + job.documents.get().reason + caplog.text


def test_when_pubmed_is_unreachable_the_page_says_so_and_a_retry_finishes_the_job(
    pubmed, run, work, settings, owner, browse
):
    run(11)
    settings.EUTILS_URL = NOWHERE
    job = run(11, 12)
    page = browse(owner).get(job.get_absolute_url()).text
    assert outcomes(job) == [("11", "annotated"), ("12", "failed")]
    assert "PubMed could not be reached." in page
    assert ">Retry<" in page

    settings.EUTILS_URL = pubmed.url
    browse(owner).post(f"{job.get_absolute_url()}retry/")
    work()
    job.refresh_from_db()
    assert (job.status, job.annotated, job.failed, job.problem) == ("done", 2, 0, "")


def test_a_job_that_pubmed_fails_gives_up_once_not_once_a_chunk(pubmed, run):
    pubmed.fault = lambda _: (503, "")
    job = run(*range(100, 700))
    assert (job.status, job.failed, len(pubmed.calls)) == ("failed", 600, 2)


def test_a_search_past_the_cap_is_split_by_date(pubmed, unthrottled):
    pubmed.hits["gout"] = {str(n): TODAY - datetime.timedelta(n % 900) for n in range(1, 25_001)}
    assert eutils.pubmed().search("gout", 25_000) == [str(n) for n in range(25_000, 0, -1)]
    assert len(pubmed.calls) < 30


def test_a_search_that_cannot_be_listed_whole_fails_rather_than_lose_hits(pubmed, unthrottled):
    pubmed.hits["gout"] = dict.fromkeys(map(str, range(1, 10_002)), TODAY)
    with pytest.raises(PubMedError, match=f"on {TODAY}"):
        eutils.pubmed().search("gout", 25_000)


def test_a_search_with_no_hits_is_done_and_one_with_too_many_has_failed(pubmed, search, settings):
    settings.MAX_JOB_DOCUMENTS = 1
    pubmed.hits["gout"] = {"11": TODAY, "12": TODAY}
    none, many = search("qzxv"), search("gout")
    assert (none.status, none.total, none.name) == ("done", 0, "qzxv")
    assert (many.status, many.problem[:23]) == ("failed", "PubMed finds 2 articles")


def test_a_failed_search_can_be_retried(pubmed, search, work, unthrottled):
    pubmed.hits["gout"] = {"11": TODAY, "12": TODAY}
    pubmed.fault = dict.fromkeys((1, 2), (503, "")).get
    job = search("gout")
    assert job.status == "failed"
    chunks.retry(job)
    work()
    assert outcomes(job) == [("12", "annotated"), ("11", "annotated")]


def test_a_search_outlives_its_worker_and_is_stored_once(pubmed, owner, work):
    pubmed.hits["gout"] = {"11": TODAY}
    job = submit(owner, [], query="gout")
    stalled = chunks.claim(Chunk.Step.FETCH)
    Chunk.objects.update(available=Now() - datetime.timedelta(seconds=60))  # its lease lapses
    work()
    with pytest.raises(LeaseLostError):
        fetch_chunk(stalled)
    assert outcomes(job) == [("11", "annotated")]
