import pytest
from django.core.management import CommandError, call_command

from annotator.documents import Document
from dictionaries.medic import read_medic
from portal.jobs import results
from portal.jobs.submission import submit
from portal.releases.models import Release
from tests.samples import DISEASES, medic_tsv


@pytest.fixture
def newer(tmp_path):
    """Gout has a new id in it."""
    moved = [("Gout", "MESH:D999999", "MESH:D006073", "MESH:C", ""), *DISEASES[2:], DISEASES[0]]
    (tmp_path / "newer.tsv").write_text(medic_tsv(moved, "Mon Jan 04 10:00:00 EST 2021"))
    return tmp_path / "newer.tsv"


def test_a_release_gives_back_the_vocabulary_of_its_file(medic_file):
    assert Release.objects.get(type="disease").vocabulary() == read_medic(medic_file)


def test_the_same_file_twice_makes_one_release_which_is_not_active_unless_asked(newer):
    call_command("import_release", "medic", newer)
    call_command("import_release", "medic", newer)
    assert [release.active for release in Release.objects.filter(date__year=2021)] == [False]


def test_a_wrong_file_is_refused_and_leaves_nothing(taxdump_file):
    with pytest.raises(CommandError, match="not a MEDIC file"):
        call_command("import_release", "medic", taxdump_file)
    assert Release.objects.count() == 2


def test_a_job_keeps_the_release_that_it_started_with(newer, owner, work):
    before = submit(owner, [Document("1", "Two had gout.")])
    call_command("import_release", "medic", newer, "--activate")
    after = submit(owner, [Document("1", "Two had gout.")])
    work()
    linked = [next(results.annotated_documents(job)).mentions[0].link for job in (before, after)]
    assert [link.concepts for link in linked] == [("MESH:D006073",), ("MESH:D999999",)]
