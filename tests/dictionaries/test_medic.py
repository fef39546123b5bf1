import csv
import datetime
import gzip
import io

import pytest

from dictionaries.files import InputError
from dictionaries.medic import read_medic
from dictionaries.vocabulary import Concept
from tests.samples import DISEASES, MEDIC_COLUMNS, medic_rows, medic_tsv


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "any-name"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_medic(path)

    return read


def as_csv(separator, columns=MEDIC_COLUMNS, quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([columns, *medic_rows()])
    return text.getvalue()


def test_a_concept_has_its_synonyms_parents_and_alternative_ids(read):
    vocabulary = read(medic_tsv())
    assert vocabulary.date == datetime.date(2020, 3, 3)
    assert vocabulary.get("DO:DOID:13189") == Concept(
        "MESH:D006073",
        "Gout",
        ("Podagra", "Gouts"),
        ("MESH:C",),
        ("DO:DOID:13189",),
        "What Gout is.",
    )


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(medic_tsv().encode(), mtime=0),
        "\ufeff" + medic_tsv().replace("\n", "\r\n"),
        medic_tsv().replace("\n", "\n\t\t\n\n"),
        medic_tsv().rstrip("\n"),
        "# " + as_csv(","),
        "My copy of MEDIC\n\n" + as_csv(";"),
        as_csv(",", [column.upper() for column in MEDIC_COLUMNS], csv.QUOTE_ALL),
    ],
    ids=["gzip", "windows", "empty rows", "no last newline", "csv", "titled", "quoted capitals"],
)
def test_the_way_it_was_saved_makes_no_difference(read, content):
    assert read(content).concepts == read(medic_tsv()).concepts


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a MEDIC file"),
        ("<html>Not found</html>", "not a MEDIC file"),
        (medic_tsv([]), "no concepts"),
        (medic_tsv() + "Rickets\tMESH:D01", "Line 18 has 2 columns"),
        (medic_tsv().replace("MESH:D008288", "8288"), "Line 9 needs a MESH"),
        (medic_tsv().replace("ParentIDs", "Others"), "lacks the column ParentIDs"),
        (medic_tsv([*DISEASES, ("Ague", "MESH:D008288", "", "", "")]), "second, different"),
        (gzip.compress(medic_tsv().encode(), mtime=0)[:-30], "cut short"),
        (medic_tsv().encode() + "中文字符测试".encode("gbk") + b"\x81", "not UTF-8"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_wrong_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_columns_may_come_in_any_order(read):
    rows = ("\t".join(reversed(row)) + "\n" for row in [MEDIC_COLUMNS, *medic_rows()])
    assert read("".join(rows)).concepts == read(medic_tsv()).concepts


def test_a_stray_quote_in_a_tsv_swallows_nothing(read):
    vocabulary = read(medic_tsv().replace("What Gout", '"What Gout'))
    assert vocabulary.concepts == read(medic_tsv()).concepts


def test_a_file_cut_in_its_last_column_is_known_by_its_missing_parents(read):
    orphans = [(f"Ill {n}", f"MESH:D{n}", "", f"MESH:D9{n:03}", "Sick") for n in range(60)]
    with pytest.raises(InputError, match="cut short in line 65"):
        read(medic_tsv(orphans)[:-3])


@pytest.mark.parametrize(
    ("name", "count", "date"),
    [("2017-06-06.tsv.gz", 11_865, "2017-06-06"), ("2026-04-30.csv.gz", 13_321, "2026-04-30")],
)
def test_real_releases_are_read_whole(data, name, count, date):
    vocabulary = read_medic(data / "medic" / f"CTD_diseases-{name}")
    assert (len(vocabulary.concepts), str(vocabulary.date)) == (count, date)
