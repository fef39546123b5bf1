import pytest
from django.core.management import call_command

from annotator.documents import Document
from portal.jobs.submission import submit
from portal.localnames.models import StoredLocalName
from portal.releases.managing import activate
from tests.portal.shortcuts import concepts_of, upload
from tests.samples import workbook

NAMES, TEXT, GOUT = "/api/v1/local-names/", "The report spoke of velvet.", "MESH:D006073"


@pytest.fixture
def add(keeper):
    def add(name, concept_id="", action="synonym"):
        fields = {"type": "disease", "action": action, "name": name, "concept_id": concept_id}
        return keeper.post(NAMES, fields).json()

    return add


def listed(keeper, query=""):
    return [(n["name"], n["concept_id"]) for n in keeper.get(NAMES + query).json()["results"]]


def test_a_synonym_carries_over_to_a_new_release_and_follows_a_merged_id(add, linked, newer):
    add("velvet", "d006073")
    assert linked(TEXT) == [("velvet", GOUT)]
    activate(newer)
    assert linked(TEXT) == [("velvet", "MESH:D999999")]


def test_a_job_keeps_the_version_that_it_started_with(add, owner, keeper, linked):
    add("velvet", GOUT)
    waiting = submit(owner, [Document("1", TEXT)])
    keeper.delete(f"{NAMES}{StoredLocalName.objects.get().pk}/")
    assert linked(TEXT) == []
    assert concepts_of(waiting) == [("velvet", GOUT)]
    assert (listed(keeper), listed(keeper, "?version=1")) == ([], [("velvet", GOUT)])


def test_a_local_concepts_id_is_never_used_again(add, keeper, linked):
    add("Satin", action="concept")
    keeper.delete(f"{NAMES}{StoredLocalName.objects.get().pk}/")
    add("Velvet", action="concept")
    assert linked(TEXT) == [("velvet", "LOCAL:2")]


def test_a_concept_is_not_removed_from_under_its_synonyms(add, keeper):
    add("Velvet", action="concept")
    add("plush", "local:1")
    reply = keeper.delete(f"{NAMES}{StoredLocalName.objects.get(name='Velvet').pk}/")
    assert "“plush” is a synonym of LOCAL:1" in reply.json()["detail"]
    assert len(listed(keeper)) == 2


@pytest.mark.parametrize(
    ("name", "concept", "action", "cause"),
    [
        ("velvet", "", "synonym", "needs its concept's id"),
        ("velvet", "NCBITaxon:4682", "synonym", "No release has"),
        ("velvet", GOUT, "concept", "is a concept already"),
        ("???", "", "block", "needs a letter"),
    ],
)
def test_a_bad_name_is_refused(add, name, concept, action, cause):
    assert cause in add(name, concept, action)["detail"]


def test_a_spreadsheet_is_one_version_and_its_export_reads_back(keeper, browse, admin, tmp_path):
    rows = [("Our names",), ("Name", "ID", "Action"), ("=plush", GOUT), ("Satin", "", "Concept")]
    sheet = upload("names.xlsx", workbook([*rows, ("asthma", "", "BLOCK")]))
    keeper.post(NAMES, {"type": "disease", "file": sheet}, format="multipart")
    assert sorted(listed(keeper)) == [("=plush", GOUT), ("Satin", "LOCAL:1"), ("asthma", "")]

    export = browse(admin).get("/dictionaries/local/disease/export/").getvalue()
    (tmp_path / "export.csv").write_bytes(export)
    assert b"'=plush" in export
    assert "Nothing changed" in call_command(
        "import_local_names", "disease", tmp_path / "export.csv"
    )
    assert StoredLocalName.objects.all().version() == 1


def test_one_bad_row_refuses_the_whole_spreadsheet(keeper):
    sheet = upload("names.csv", f"name,concept\nvelvet,{GOUT}\n\nVelvet,MESH:D001249\n")
    reply = keeper.post(NAMES, {"type": "disease", "file": sheet}, format="multipart")
    assert reply.json()["detail"].startswith("Row 4: “Velvet” is listed twice")
    assert listed(keeper) == []
