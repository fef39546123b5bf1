import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from annotator.documents import Document, Span
from portal.highlights import highlight
from portal.jobs.models import Job
from portal.jobs.submission import submit

JOB_PAGES = [
    "",
    "?problems",
    "progress/",
    "export/jsonl/",
    "documents/1/",
    "documents/1/disease/13/",
]


@pytest.fixture
def job(owner, work):
    job = submit(owner, [Document("7", "Garlic eased gout.")], "Private work")
    work()
    return job


@pytest.mark.parametrize("page", JOB_PAGES)
def test_a_job_is_visible_only_within_its_project(
    job, page, browse, client, owner, editor, outsider, admin
):
    address = job.get_absolute_url() + page
    statuses = [browse(user).get(address).status_code for user in (owner, editor, outsider, admin)]
    assert statuses == [200, 200, 404, 404]
    assert client.get(address).url.startswith("/account/sign-in/")


@pytest.mark.parametrize("address", ["/", "/jobs/"])
def test_lists_leave_out_other_projects_jobs(job, address, browse, editor, outsider):
    assert "Private work" in browse(editor).get(address).text
    assert "No jobs yet" in browse(outsider).get(address).text


def test_an_outsider_cannot_retry(job, browse, outsider):
    assert browse(outsider).post(f"{job.get_absolute_url()}retry/").status_code == 404


def test_a_mention_shows_its_ranked_concepts_and_links_to_their_sources(job, browse, owner):
    address = f"{job.get_absolute_url()}documents/1/disease/13/"
    fragment = browse(owner).get(address, headers={"HX-Request": "true"}).text
    assert "https://meshb.nlm.nih.gov/record/ui?ui=D006073" in fragment
    assert "https://ctdbase.org/detail.go?type=disease&amp;acc=MESH:D006073" in fragment
    assert "<html" not in fragment


def test_markup_in_a_text_an_id_or_a_file_name_stays_text(browse, owner, work):
    line = b'{"id": "<b>id", "title": "<b>gout", "abstract": "<b>Six had gout."}'
    upload = SimpleUploadedFile("<b>.jsonl", line)
    address = browse(owner).post("/", {"kind": "file", "file": upload}).url
    work()
    page = browse(owner).get(address)
    assert "&lt;b&gt;Six had" in page.text
    assert "<b>" not in page.text + browse(owner).get("/").text
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "pmids", "pmids": "garlic, gout"}, "None of these is a PMID"),
        ({"kind": "text", "text": " "}, "It has no text"),
        ({"kind": "file"}, "Choose a file"),
        ({"kind": "file", "file": SimpleUploadedFile("a.pdf", b"%PDF")}, "a binary file"),
    ],
)
def test_bad_input_is_explained_and_what_was_typed_is_kept(browse, owner, fields, message):
    page = browse(owner).post("/", fields).text
    assert message in page
    assert fields.get("pmids", "") in page
    assert not Job.objects.exists()


def test_a_long_document_is_cut_in_the_list_and_whole_on_its_page(browse, owner, work):
    job = submit(owner, [Document("1", "It rained. " * 500 + "Then one had malaria.")])
    work()
    assert "malaria" not in browse(owner).get(job.get_absolute_url()).text
    assert ">malaria</a>" in browse(owner).get(f"{job.get_absolute_url()}documents/1/").text


def test_health_names_what_is_missing(client):
    reply = client.get("/healthz")
    assert reply.status_code == 503
    assert "No worker serves the bulk queue." in reply.json()["problems"]


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(1, 6))), st.integers(0, 25))
def test_highlighting_keeps_every_character_whatever_overlaps(places, title_length):
    text = "abcdefghijklmnopqrstuvwxyz"
    spans = [Span(start, start + length, "disease") for start, length in places]
    shown = highlight(text, text[:title_length], spans)
    pieces = [*shown.title, *shown.body]
    assert "".join(piece.text for piece in pieces) == text
    marked = {letter for piece in pieces if piece.mark for letter in piece.text}
    assert marked == {letter for span in spans for letter in text[span.start : span.end]}
