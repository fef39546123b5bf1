import hashlib

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db.models.functions import Now

from annotator.documents import Document
from dictionaries.medic import read_medic
from portal.audit.models import Event
from portal.jobs.submission import submit
from portal.operations import running
from portal.operations.models import Operation
from portal.queue import Queue
from portal.releases import importing
from portal.releases.managing import activate
from portal.releases.models import Concept, Release
from tests.portal.shortcuts import concepts_of, upload
from tests.samples import medic_tsv, taxdump_tables, zipped

MEDIC = {"source_name": "medic", "accept_terms": True}


def active():
    return Release.objects.get(type="disease", active=True)


def test_a_release_gives_back_the_vocabulary_of_its_file(medic_file):
    assert active().vocabulary() == read_medic(medic_file)


def test_an_upload_is_imported_once_with_its_date_checksum_and_terms(
    operate, keeper, newer_medic, django_capture_on_commit_callbacks
):
    content = newer_medic.read_bytes()
    with django_capture_on_commit_callbacks(execute=True):
        first, again = (operate("releases/", **MEDIC, file=upload(n, content)) for n in "ab")
    release = keeper.get(f"/api/v1/releases/{first['result_id']}/").json()
    assert (release["date"], release["active"]) == ("2021-01-04", False)
    assert release["checksum"] == hashlib.sha256(content).hexdigest()
    assert "must cite CTD" in release["terms"]
    assert (again["result_id"], again["message"][:30]) == (
        release["id"],
        "This file was imported already",
    )
    assert not any(default_storage.exists(o.uploads[0][1]) for o in Operation.objects.all())


def test_medic_is_not_imported_until_its_terms_are_shown_and_accepted(browse, admin):
    page = browse(admin).post("/dictionaries/import/medic/", {"official": ""}).text
    assert "must cite CTD" in page
    assert "once its terms are accepted" in page
    assert not Operation.objects.exists()


def test_the_official_button_ignores_a_file_that_was_chosen(browse, admin):
    fields = {"official": "", "file": upload("mine.zip", "not this one")}
    browse(admin).post("/dictionaries/import/taxdump/", fields)
    assert Operation.objects.get().title == "Import NCBI Taxonomy from its official address"


def test_the_official_release_is_downloaded(operate, mirror):
    mirror |= {"taxdump.tar.gz": "/moved.zip", "moved.zip": zipped(taxdump_tables())}
    done = operate("releases/", source_name="taxdump")
    assert done["message"] == "Imported NCBI Taxonomy (2020-09-13), with 7 concepts."


@pytest.mark.parametrize(
    ("served", "cause"),
    [(None, "HTTP 404"), ("http://127.0.0.1:9/", "another site"), (b"<html>", "not a taxdump")],
)
def test_a_failed_download_says_why(operate, mirror, served, cause):
    mirror["taxdump.tar.gz"] = served
    failed = operate("releases/", source_name="taxdump")
    assert (failed["status"], cause in failed["message"]) == ("failed", True)


def test_a_cut_file_is_refused_with_its_line(operate):
    failed = operate("releases/", **MEDIC, file=upload("cut", medic_tsv()[:-30]))
    assert (failed["status"], failed["message"][:11]) == ("failed", "Line 17 has")
    assert Release.objects.count() == 2


def test_an_import_that_breaks_half_way_leaves_nothing(operate, newer_medic, monkeypatch):
    def breaking(model, rows):
        insert_rows(model, [next(rows)])
        raise OSError("No space left on device")

    insert_rows, before = importing.insert_rows, Concept.objects.count()
    monkeypatch.setattr(importing, "insert_rows", breaking)
    failed = operate("releases/", **MEDIC, file=upload("a", newer_medic.read_bytes()))
    assert failed["message"] == "No space left on device"
    assert (Release.objects.count(), Concept.objects.count()) == (2, before)


def test_an_import_whose_worker_dies_is_taken_up_again_but_only_thrice(keeper):
    keeper.post("/api/v1/releases/", MEDIC)
    for _ in range(3):
        assert running.claim(Queue.ADMIN)
        assert running.claim(Queue.ADMIN) is None
        Operation.objects.update(available=Now())
    assert running.claim(Queue.ADMIN) is None
    assert Operation.objects.get().status == "failed"


def test_the_command_imports_and_activates_or_says_what_is_wrong(newer_medic, taxdump_file):
    with pytest.raises(CommandError, match="not a MEDIC file"):
        call_command("import_release", "medic", taxdump_file)
    call_command("import_release", "medic", newer_medic, "--activate")
    assert active().file_name == "newer.tsv"


def test_activation_is_reversible_and_leaves_jobs_on_their_release(newer, owner, linked, keeper):
    older, waiting = active(), submit(owner, [Document("1", "Two had gout.")])
    keeper.post(f"/api/v1/releases/{newer.pk}/activate/")
    assert linked("Two had gout.") == [("gout", "MESH:D999999")]
    keeper.post(f"/api/v1/releases/{older.pk}/activate/")
    assert linked("Two had gout.") == concepts_of(waiting) == [("gout", "MESH:D006073")]
    assert [(str(e.user), e.action, e.subject) for e in Event.objects.order_by("-pk")[:2]] == [
        ("keeper", "activated", "MEDIC (2020-03-03)"),
        ("keeper", "activated", "MEDIC (2021-01-04)"),
    ]


def test_only_a_release_that_is_inactive_and_unused_can_be_deleted(newer, linked, keeper):
    older = active()
    linked("Two had gout.")
    activate(newer)
    replies = [keeper.delete(f"/api/v1/releases/{release.pk}/") for release in (older, newer)]
    assert "results of jobs refer to it" in replies[0].json()["detail"]
    assert "is the active release" in replies[1].json()["detail"]
    activate(older)
    assert keeper.delete(f"/api/v1/releases/{newer.pk}/").status_code == 204
    assert not Concept.objects.filter(release=newer.pk).exists()


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("SJÖGREN", ["Sjogren's Syndrome"]),
        ("α-thal", ["alpha-Thalassemia"]),
        ("cancer lu", ["Lung Neoplasms"]),
        ("cancer", ["Neoplasms", "Lung Neoplasms", "Ovarian Neoplasms", "Stomach Neoplasms"]),
        ("d006073", ["Gout"]),
        ("omim:600807", ["Asthma"]),
        ("DOID:13189", ["Gout"]),
        ("%_\0", []),
    ],
)
def test_search_ignores_accents_and_case_and_resolves_old_ids(call, owner, query, names):
    found = call(owner).get(f"/api/v1/releases/{active().pk}/concepts/", {"q": query}).json()
    assert [concept["name"] for concept in found["results"]] == names


def test_a_concepts_page_has_its_synonyms_definition_relatives_and_ctd(browse, owner):
    page = browse(owner).get(f"/dictionaries/{active().pk}/concepts/MESH:D009369/").text
    for shown in (
        "Tumor",
        "What Neoplasms is.",
        ">Diseases<",
        ">Lung Neoplasms<",
        "acc=MESH:D009369",
    ):
        assert shown in page


def test_a_merged_id_opens_its_concept(call, owner):
    plants = Release.objects.get(type="plant")
    concept = call(owner).get(f"/api/v1/releases/{plants.pk}/concepts/NCBITaxon:999001/").json()
    assert (concept["id"], concept["parents"]) == ("NCBITaxon:4682", ["NCBITaxon:4678"])
