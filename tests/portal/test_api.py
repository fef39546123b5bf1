import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from portal.corrections.models import CorrectedMention, Correction
from portal.jobs.models import JobDocument
from portal.overviews.models import Block, Postings

JOBS = "/api/v1/jobs/"


@pytest.fixture
def api(call, owner):
    return call(owner)


@pytest.fixture
def job(api, work):
    documents = [{"id": "a", "text": "Garlic eased gout."}, {"id": "b"}, 5, {"title": "Asthma."}]
    reply = api.post(JOBS, {"documents": documents})
    assert (reply.status_code, reply.json()["status"]) == (201, "queued")
    work()
    return f"{JOBS}{reply.json()['id']}/"


def test_counts_cover_every_document(api, job):
    reply = api.get(job).json()
    assert (reply["status"], reply["counts"]) == ("done", {"total": 4, "annotated": 2, "failed": 2})


def test_documents_come_in_pages_with_their_outcomes(api, job):
    first = api.get(f"{job}documents/?page_size=3").json()
    results = first["results"] + api.get(first["next"]).json()["results"]
    assert [(r["id"], r["status"]) for r in results] == [
        *(("a", "annotated"), ("b", "invalid"), ("3", "invalid"), ("4", "annotated"))
    ]


def test_an_export_streams_the_annotated_documents_only(api, job):
    reply = api.get(f"{job}export/jsonl/", HTTP_ACCEPT="application/x-ndjson")
    lines = list(map(json.loads, reply.streaming_content))
    assert [line["id"] for line in lines] == ["a", "4"]
    assert lines[0]["mentions"][-1]["concepts"] == ["MESH:D006073"]


def test_pmids_may_be_numbers_or_strings_and_a_bad_one_fails_alone(api, pubmed, work):
    job = api.post(JOBS, {"pmids": [11, "12", "PMC13"]}).json()
    work()
    results = api.get(f"{JOBS}{job['id']}/documents/").json()["results"]
    assert [result["status"] for result in results] == ["annotated", "annotated", "invalid"]


def test_a_file_is_sent_as_multipart(api):
    upload = SimpleUploadedFile("two.pubtator", b"1|t|Gout.\n\n2|t|Asthma.\n")
    job = api.post(JOBS, {"file": upload}, format="multipart").json()
    assert (job["name"], job["counts"]["total"]) == ("two.pubtator", 2)


def test_what_is_not_text_makes_only_its_own_document_invalid(api):
    documents = [
        *({"text": "a\0"}, {"text": "\ud800"}, {"id": "\ud800", "text": "a"}),
        *({"\ud800": 1, "text": "a"}, {"id": 1, "passages": [{"offset": "\ud800"}]}),
    ]
    body = json.dumps({"documents": documents})
    job = api.post(JOBS, body, content_type="application/json").json()
    assert (job["status"], job["counts"]["failed"]) == ("done", 5)


@pytest.mark.parametrize("path", ["", "documents/", "export/jsonl/"])
def test_a_job_is_visible_only_within_its_project(job, path, call, client, editor, outsider, admin):
    clients = [call(editor), call(outsider), call(admin), client]
    assert [c.get(job + path).status_code for c in clients] == [200, 404, 404, 401]


def test_an_outsider_can_neither_list_nor_retry_a_job(job, call, outsider):
    assert call(outsider).get(JOBS).json()["results"] == []
    assert call(outsider).post(f"{job}retry/").status_code == 404


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("jobs/", "{", 400),
        ("jobs/", "[]", 400),
        ("jobs/", "[" * 100_000, 400),
        ("jobs/", '{"pmids": []}', 400),
        ("jobs/", '{"pmids": "11"}', 400),
        ("jobs/", '{"pmids": [1], "documents": [{}]}', 400),
        ("jobs/nonsense/retry/", "{}", 404),
        ("annotate/", "{}", 400),
        ("annotate/", '{"text": "No worker is running."}', 503),
        ("normalize/", '{"names": ["gout"], "type": "gene"}', 400),
        ("nowhere/", "{}", 404),
        ("jobs", "{}", 404),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_are_json(api, path, body, status):
    reply = api.post(
        f"/api/v1/{path}", body, content_type="application/json", HTTP_ACCEPT="text/html"
    )
    assert (reply.status_code, reply.headers["Content-Type"]) == (status, "application/json")


def test_a_request_past_the_limit_is_refused(api, settings):
    settings.MAX_REQUEST_BYTES = 2**20
    reply = api.post(JOBS, {"documents": [{"text": "a" * 2**20}]})
    assert (reply.status_code, reply.json()["detail"][:29]) == (
        413,
        "A request holds at most 1 MB.",
    )


def test_the_schema_is_valid_and_has_no_warnings(client):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())
    assert "/api/v1/annotate/" in client.get("/api/v1/schema/").json()["paths"]


def test_a_job_is_renamed_and_then_counts_as_changed(api, job):
    before = api.get(job).json()["changed"]
    api.post(JOBS, {"documents": [{"text": "Gout."}]})
    since = api.get(JOBS).json()["results"][0]["changed"]
    assert api.get(JOBS, {"changed_since": since, "status": "done"}).json()["results"] == []
    assert api.patch(job, {"name": " Garlic,\n again"}).json()["name"] == "Garlic, again"
    [listed] = api.get(JOBS, {"changed_since": since, "status": "done"}).json()["results"]
    assert listed["changed"] > before


def test_a_cancelled_job_is_resumed_by_a_retry(api, work):
    job = f"{JOBS}{api.post(JOBS, {'documents': [{'text': 'Gout.'}]}).json()['id']}/"
    assert api.post(f"{job}cancel/").json()["status"] == "cancelled"
    assert len(api.get(f"{job}documents/?status=pending").json()["results"]) == 1
    api.post(f"{job}retry/")
    work()
    assert api.get(job).json()["counts"]["annotated"] == 1


def test_deleting_a_job_leaves_nothing_of_it_and_all_of_its_rerun(api, job, work):
    api.post(f"{job}corrections/", {"decision": "review", "position": 1})
    again = api.post(f"{job}rerun/").json()["id"]
    work()
    assert api.delete(job).status_code == 204
    connection.check_constraints()
    for model in (JobDocument, Block, Postings, Correction, CorrectedMention):
        assert {str(id_) for id_ in model.objects.values_list("job", flat=True)} == {again}
