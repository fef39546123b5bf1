import pytest
from django.core.management import call_command

from annotator.documents import Document
from portal.abbreviations.models import Table
from portal.jobs.models import Job
from portal.jobs.submission import submit
from tests.portal.shortcuts import concepts_of, upload

TABLES, TEXT = "/api/v1/abbreviation-tables/", "The chart said QZ."
ROWS = "QZ\tgout\nQZ\tGout\nQZ\tasthma\n12\tQZ\tmalaria\n=QY\t+gout\n"


@pytest.fixture
def table(keeper):
    reply = keeper.post(TABLES, {"name": "Ours", "file": upload("t", ROWS)}, format="multipart")
    return Table.objects.get(pk=reply.json()["id"])


def test_duplicates_and_conflicts_are_reported(table):
    assert table.report["added"] == 3
    assert [row["row"] for row in table.report["duplicates"]["rows"]] == [2]
    assert table.report["conflicts"]["rows"] == [
        {"row": 3, "pmid": "", "short": "QZ", "long": "asthma", "kept": "gout"}
    ]


def test_a_bad_file_makes_no_table(keeper):
    reply = keeper.post(
        TABLES, {"name": "Ours", "file": upload("t", "A\tb\nC")}, format="multipart"
    )
    assert reply.json()["detail"].startswith("Row 2")
    assert not Table.objects.exists()


def test_a_job_chooses_a_table_or_none_on_the_page_and_in_the_api(table, browse, call, owner, work):
    browse(owner).post("/", {"kind": "text", "text": TEXT, "table": table.pk})
    for choice in (table.pk, None):
        call(owner).post(
            "/api/v1/jobs/", {"documents": [{"text": TEXT}], "abbreviation_table": choice}
        )
    work()
    with_table, again, without = map(concepts_of, Job.objects.order_by("created"))
    assert with_table == again == [("QZ", "MESH:D006073")] != without


def test_an_edit_holds_for_new_jobs_only(table, keeper, owner, linked):
    waiting = submit(owner, [Document("1", TEXT)], table=table)
    entries = f"{TABLES}{table.pk}/entries/"
    [entry] = keeper.get(entries, {"q": "qz GOUT"}).json()["results"]
    assert "stands for “gout” already" in keeper.post(entries, entry).json()["detail"]
    keeper.put(f"{entries}{entry['id']}/", entry | {"long": "asthma"})
    assert linked(TEXT, table) == [("QZ", "MESH:D001249")]
    assert concepts_of(waiting) == [("QZ", "MESH:D006073")]
    assert "jobs refer to it" in keeper.delete(f"{TABLES}{table.pk}/").json()["detail"]


@pytest.mark.parametrize("ending", ["tsv", "csv", "xlsx"])
def test_an_export_keeps_text_as_text_and_reads_back(table, keeper, tmp_path, ending):
    export = keeper.get(f"{TABLES}{table.pk}/export/{ending}/").getvalue()
    (tmp_path / "export").write_bytes(export)
    call_command("import_abbreviations", "Copy", tmp_path / "export")
    assert ending == "xlsx" or b"'=QY" in export
    assert Table.objects.get(name="Copy").entries.plain() == table.entries.plain()
