import datetime
import io
import re
from html import unescape

import pytest
from python_calamine import CalamineWorkbook

from portal.jobs.models import Job
from portal.jobs.setups import is_outdated
from portal.jobs.submission import rerun
from portal.registry.models import StoredModel
from portal.submissions import naming
from tests.documents import FILES
from tests.portal.shortcuts import concepts_of, upload
from tests.samples import workbook
from worker import tasks

JOBS = "/api/v1/jobs/"
GOUT = {"documents": [{"text": "Garlic eased gout."}]}


@pytest.fixture
def api(call, owner):
    return call(owner)


@pytest.fixture
def browser(browse, owner):
    return browse(owner)


@pytest.fixture
def answering(monkeypatch):
    """The interactive worker, in this process."""
    monkeypatch.setattr(naming, "ask", lambda task, *args: getattr(tasks, task)(*args))


def words(reply):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def test_pasted_pmids_are_reported_before_and_after_they_are_submitted(browser, api):
    pasted = "My list\n11, 12, PMID: 11\nPMC5"
    report = "Read 2 PMIDs. 1 repeat was left out. 1 entry was not understood."
    assert (
        words(browser.post("/pmids/", {"pmids": pasted}))
        == f"{report} PMC5 This is a PMCID, not a PMID."
    )
    assert report in words(browser.post("/", {"kind": "pmids", "pmids": pasted}, follow=True))
    assert api.post("/api/v1/pubmed/pmids/", {"text": pasted}).json() == {
        "pmids": ["11", "12"],
        "repeats": 1,
        "unreadable": 1,
        "examples": [{"id": "PMC5", "reason": "This is a PMCID, not a PMID."}],
    }


def test_a_search_runs_only_once_its_count_has_been_seen(browser, pubmed, work):
    pubmed.hits["gout"] = dict.fromkeys(["11", "12"], datetime.date.today())
    for fields in ({"kind": "query"}, {"counted": "an earlier search"}):
        assert "Annotate 2 articles" in browser.post("/", {"query": "gout", **fields}).text
    assert not Job.objects.exists()
    browser.post("/", {"query": "gout", "counted": "gout", "text": "Left in another box."})
    work()
    assert Job.objects.values_list("name", "status", "annotated").get() == ("gout", "done", 2)


def test_the_api_counts_and_runs_a_query(api, pubmed, work):
    pubmed.hits["gout"] = {"11": datetime.date.today()}
    assert api.post("/api/v1/pubmed/count/", {"query": "qzxv"}).json() == {
        "count": 0,
        "translation": "qzxv[All Fields]",
        "not_found": ["qzxv"],
    }
    job = api.post(JOBS, {"query": "gout"}).json()
    work()
    assert api.get(f"{JOBS}{job['id']}/").json()["counts"]["annotated"] == 1


def test_too_wide_a_search_is_refused_on_the_page(browser, pubmed, settings):
    settings.MAX_JOB_DOCUMENTS = 1
    pubmed.hits["gout"] = dict.fromkeys(["11", "12"], datetime.date.today())
    assert "Narrow the search" in browser.post("/", {"query": "gout"}).text


def test_several_files_make_one_job_and_a_bad_one_is_named(browser):
    files = [upload("a.ris", FILES["ris"]), upload("b.nbib", FILES["medline"])]
    browser.post("/", {"kind": "file", "file": files})
    job = Job.objects.get()
    assert (job.name, [row.year for row in job.documents.all()]) == ("a.ris and 1 more", [1999] * 2)
    page = browser.post("/", {"file": [upload("a.txt", "Gout."), upload("b.pdf", "%PDF")]})
    assert "b.pdf: This is a PDF" in page.text
    assert Job.objects.count() == 1


def test_a_job_past_the_limit_leaves_nothing_behind(api, settings):
    settings.MAX_JOB_DOCUMENTS = 2
    reply = api.post(JOBS, {"pmids": ["1 2 3"]})
    assert (reply.status_code, reply.json()["detail"]) == (400, "A job holds at most 2 documents.")
    assert not Job.objects.exists()


def test_a_key_makes_one_job_for_one_user_and_one_body(api, call, editor):
    def post(client, body):
        return client.post(JOBS, body, HTTP_IDEMPOTENCY_KEY="night run")

    assert post(api, {"documents": []}).status_code == 400  # which does not use the key up
    first, again, other = post(api, GOUT), post(api, GOUT), post(call(editor), GOUT)
    assert [reply.status_code for reply in (first, again, other)] == [201, 200, 201]
    assert first.json()["id"] == again.json()["id"] != other.json()["id"]
    assert post(api, {"pmids": [1]}).status_code == 422


def test_a_page_sent_twice_makes_one_job_unless_its_file_has_changed(browser):
    def post(content):
        fields = {"key": "k", "types": ["plant"], "file": upload("a.txt", content)}
        return browser.post("/", fields).url

    assert post("Gout.") == post("Gout.") != post("Rash.")


def test_only_editors_and_owners_submit_to_a_project(call, browse, owner, editor, viewer, outsider):
    project, users = owner.project.pk, (editor, viewer, outsider)
    replies = [call(user).post(JOBS, GOUT | {"project": project}) for user in users]
    assert [reply.status_code for reply in replies] == [201, 403, 404]
    replies = [browse(user).post("/", {"text": "Gout.", "project": project}) for user in users]
    assert [reply.status_code for reply in replies] == [302, 200, 200]
    assert set(Job.objects.values_list("owner", "project")) == {(editor.pk, project)}
    assert f'value="{project}" selected' in browse(editor).get(f"/?project={project}").text


def test_a_job_keeps_its_choices_when_it_is_run_again(api, owner, newer, work):
    api.post(JOBS, GOUT | {"types": ["disease"], "releases": [newer.pk]})
    work()
    job = Job.objects.get()
    again = rerun(job, owner)
    work()
    assert concepts_of(job) == concepts_of(again) == [("gout", "MESH:D999999")]
    assert not is_outdated(job)


def test_the_page_offers_other_releases_and_models(browser, newer):
    model = StoredModel.objects.create(name="Other", type="plant", role="recognizer", card={})
    assert f'<option value="{model.pk}">{model}' in browser.get("/").text
    chosen = {"disease_dictionary": newer.pk, "plant_recognizer": model.pk}
    browser.post("/", {"text": "Gout.", "types": ["disease", "plant"], **chosen})
    disease, plant = Job.objects.get().setups.order_by("release__type")
    assert (disease.release, plant.recognizer, plant.release.active) == (newer, model, True)


def test_a_choice_that_cannot_be_used_is_refused(api, newer):
    for choice in ({"models": [10**9]}, {"types": ["plant"], "releases": [newer.pk]}):
        assert api.post(JOBS, GOUT | choice).status_code == 400


def downloaded(browser, page):
    sent_again = dict(re.findall(r'type="hidden" name="(names|column)" value="([^"]*)"', page.text))
    fields = {name: unescape(value) for name, value in sent_again.items()}
    fields |= {"types": ["disease", "plant"], "format": "xlsx"}
    download = browser.post("/names/", fields).getvalue()
    book = CalamineWorkbook.from_filelike(io.BytesIO(download))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.mark.parametrize("header", ["", "Name\n", "Name\t1\n"])
def test_a_download_has_the_names_that_the_page_showed(browser, answering, header):
    page = browser.post("/names/", {"names": f"{header}garlic\t12\nonion\t13", "types": ["plant"]})
    assert [row[:4] for row in downloaded(browser, page)[1:]] == [
        ["garlic", "12", "plant", "NCBITaxon:4682"],
        ["onion", "13", "plant", "NCBITaxon:4679"],
    ]


def test_a_column_of_names_comes_back_with_concepts_and_downloads(browser, answering):
    sheet = workbook([["Code", "Name"], ["=A", "podagra"], ['B "b"', "garlic"], ["C", "<b>qzxv"]])
    types = ["disease", "plant"]
    page = browser.post("/names/", {"file": upload("a.xlsx", sheet), "types": types})
    assert "podagra Gout MESH:D006073 disease" in words(page)
    assert "<b>" not in page.text

    assert [row[:4] for row in downloaded(browser, page)[1:]] == [
        ["=A", "podagra", "disease", "MESH:D006073"],
        ['B "b"', "garlic", "plant", "NCBITaxon:4682"],
        ["C", "<b>qzxv", "", ""],
    ]


def test_the_api_links_names_from_a_list_or_a_file(api, answering):
    listed = api.post("/api/v1/normalize/", {"names": ["garlic", "gout"]}).json()["results"]
    assert [(r["text"], r["type"]) for r in listed] == [("garlic", "plant"), ("gout", "disease")]
    fields = {"file": upload("a.csv", "A,B\nward,podagra\n"), "column": "B", "type": "disease"}
    table = api.post("/api/v1/normalize/export/csv/", fields, format="multipart").getvalue()
    assert table.splitlines()[1].startswith(b"ward,podagra,disease,MESH:D006073,Gout,")


def test_names_with_no_worker_keep_what_was_typed(browser):
    page = browser.post("/names/", {"names": "podagra", "types": ["disease"]}).text
    assert "No worker answered" in page
    assert "podagra" in page
