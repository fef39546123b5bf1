import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotator.documents import Document
from annotator.formats.records import Reference
from portal.articles import eutils
from portal.articles.models import Article
from portal.jobs.submission import submit
from tests.samples import article_set, article_xml
from tests.servers import NOWHERE
from tests.standin import TOO_FAST


@pytest.fixture
def run(owner, work):
    def run(*pmids):
        job = submit(owner, [Reference(str(pmid)) for pmid in pmids])
        work()
        job.refresh_from_db()
        return job

    return run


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
    ],
    ids=["429", "502", "back end", "error in a 200", "empty", "html", "cut"],
)
def test_a_passing_fault_is_retried(pubmed, run, fault):
    pubmed.fault = {1: fault}.get
    assert outcomes(run(11)) == [("11", "annotated")]


def test_calls_from_all_threads_keep_to_three_a_second(pubmed):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(eutils.pubmed().fetch, [["11"]] * 4))
    assert len(pubmed.times) == 4
    assert all(b - a > 0.25 for a, b in itertools.pairwise(pubmed.times))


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
