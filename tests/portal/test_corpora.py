import io

import pytest
from django.core.management import call_command

from dictionaries.sources import SOURCES
from portal.corpora.importing import import_corpus
from portal.corpora.models import Corpus
from portal.corpora.reports import report
from portal.releases.importing import import_release
from tests.portal.shortcuts import upload
from tests.samples import pubtator, zipped

TRAIN = pubtator(
    1234567,
    "Garlic, mice, salt, gout and flu.",
    ("Garlic", "Species", "999001"),
    ("mice", "Species", "10090"),
    ("salt", "Chemical", "D1"),
    ("gout", "Modifier", "D006073"),
    ("flu", "Disease", "D007251"),
)


def counts(found, entity_type):
    return [(row["documents"], row["mentions"][entity_type]) for row in found["splits"]]


def findings(found):
    return {
        f["kind"]: [row["subject"] for row in f["rows"]] for f in found["findings"] if f["count"]
    }


@pytest.fixture
def imported(operate, keeper):
    def imported(**fields):
        done = operate("corpora/", **fields)
        assert done["status"] == "done", done["message"]
        return keeper.get(f"/api/v1/corpora/{done['result_id']}/report/").json()

    return imported


def test_labels_become_types_and_ids_that_the_release_lacks_are_reported(imported):
    found = imported(file=upload("train.txt", TRAIN))
    assert found["splits"] == [
        {"split": "train", "documents": 1, "mentions": {"disease": 2, "plant": 1, "other": 2}}
    ]
    assert findings(found) == {"unknown_id": ["MESH:D007251"]}


@pytest.mark.parametrize(
    "twin",
    [TRAIN.replace("1234567", "7"), TRAIN.replace("flu.", "flu too.")],
    ids=["same text", "same PMID"],
)
def test_a_document_in_another_corpuss_test_split_is_reported_on_both(imported, twin):
    imported(name="First", file=upload("train.txt", TRAIN))
    assert "shared" in findings(imported(name="Second", file=upload("b", twin), split="test"))
    assert findings(report(Corpus.objects.get(name="First")))["shared"] == ["1234567"]


def test_the_same_files_make_one_corpus_and_others_cannot_take_its_name(operate):
    contents = (TRAIN, TRAIN, TRAIN.replace("salt", "zinc"))
    ends = [operate("corpora/", name="Ours", file=upload("train", c)) for c in contents]
    assert [end["status"] for end in ends] == ["done", "done", "failed"]
    assert Corpus.objects.get().documents.count() == 1


def test_gold_annotations_are_browsed(imported, browse, owner):
    imported(file=upload("train.txt", TRAIN))
    address = f"{Corpus.objects.get().get_absolute_url()}documents/"
    page = browse(owner).get(address, {"split": "train", "q": "GOUT"}).text
    assert 'title="Species · Allium sativum NCBITaxon:999001">Garlic<' in page
    assert "No document fits" in browse(owner).get(address, {"split": "test"}).text


def test_ncbi_disease_from_its_official_archives(imported, mirror, data):
    for path in (data / "corpora" / "ncbi").glob("NCBI*.txt"):
        mirror[f"{path.stem}.zip"] = zipped({path.name: path.read_bytes()})
    found = imported(public="ncbi")
    assert counts(found, "disease") == [(592, 5134), (100, 787), (100, 960)]
    assert findings(found)["duplicate"] == ["8528200"]
    assert len(findings(found)["offsets"]) == 1


def test_bc5cdr_from_its_official_archive_which_holds_it_twice(imported, mirror, data):
    files = {f"CDR_Data/{p.name}": p.read_bytes() for p in (data / "corpora" / "cdr").iterdir()}
    mirror["CDR_Data.zip"] = zipped(files)
    found = imported(public="bc5cdr")
    assert counts(found, "disease") == [(500, 4182), (500, 4244), (500, 4424)]
    assert findings(found).keys() == {"unknown_id"}


def test_s1000_from_its_official_archive(imported, mirror, data):
    import_release(SOURCES["taxdump"], data / "taxonomy" / "taxdump-2024-composite.tar.gz")
    mirror["S1000-corpus.tar.gz"] = (
        data / "corpora" / "s1000" / "S1000-corpus.tar.gz"
    ).read_bytes()
    assert counts(imported(public="s1000"), "plant") == [(700, 468), (100, 66), (200, 145)]


@pytest.mark.parametrize(
    ("pattern", "entity_type", "expected"),
    [
        ("cdr/*BioC*", "disease", [(500, 4244)]),
        ("biored/*", "disease", [(256, 2342)]),
        ("ppr/*", "plant", [(400, 3752), (100, 934), (100, 968)]),
    ],
)
def test_other_real_corpora(data, pattern, entity_type, expected):
    corpus, _ = import_corpus(sorted((data / "corpora").glob(pattern)))
    assert counts(report(corpus), entity_type) == expected


def test_the_command_prints_the_report(tmp_path):
    (tmp_path / "gold").write_text(TRAIN)
    printed = io.StringIO()
    call_command("import_corpus", "Ours", tmp_path / "gold", "--split", "dev", stdout=printed)
    assert "dev: 1 documents; mentions: 2 disease, 1 plant, 2 other" in printed.getvalue()
