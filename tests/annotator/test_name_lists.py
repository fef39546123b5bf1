import io

import pytest

from annotator.formats.name_lists import MAX_NAMES, read_names
from dictionaries.files import InputError
from tests.samples import workbook

NAMES = ["gout", "Asthma, Bronchial", "disease"]
BOTH = ("disease", "plant")


def read(content, name="", types=BOTH, column=""):
    content = content if isinstance(content, bytes) else content.encode()
    return read_names(io.BytesIO(content), name, types, column)


@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        ("gout\n\n Asthma, Bronchial \ndisease\n", "", {}),
        ("Name\ngout\nAsthma, Bronchial\ndisease\n", "list.csv", {}),
        ("1\tgout\n2\tAsthma, Bronchial\n3\tdisease\n", "", {}),
        ("Name\t\ngout\t1\nAsthma, Bronchial\t2\ndisease\t3\n", "", {}),
        ("Name\t1\ngout\t4\nAsthma, Bronchial\t5\ndisease\t6\n", "", {"column": "1"}),
        ("My list\nCode;Diagnosis\nA;gout\nB;Asthma, Bronchial\nC;disease\n", "list.csv", {}),
        (
            workbook([["Plant", "Disease"], *(["leek", n] for n in NAMES)]),
            "",
            {"types": ["disease"]},
        ),
        (
            workbook([["Site", "Complaint"], *(["Ward", n] for n in NAMES)]),
            "",
            {"column": "complaint"},
        ),
        (workbook([["Site", "Complaint"], *(["Ward", n] for n in NAMES)]), "", {"column": "2"}),
    ],
    ids=[
        *("pasted", "one column", "no header", "one heading", "numbers as headings"),
        *("titled", "by type", "by heading", "by number"),
    ],
)
def test_the_column_of_names_is_found(content, name, options):
    assert read(content, name, **options).names == NAMES


@pytest.mark.parametrize(
    ("content", "column", "cause"),
    [
        ("Plant\tDisease\nleek\tgout", "", "Say which column"),
        ("Site\tComplaint\nWard\tgout", "", "“Site”, “Complaint”"),
        ("Site\tComplaint\nWard\tgout", "Notes", "no column “Notes”"),
        ("Name\n", "", "holds no names"),
        ("x" * 1001, "", "over 1,000 characters"),
        ("gout\n" * 2 * MAX_NAMES, "", "at most 10,000 names"),
    ],
    ids=lambda value: value[:12],
)
def test_an_unclear_list_is_refused_with_its_cause(content, column, cause):
    with pytest.raises(InputError, match=cause):
        read(content, column=column)


def test_concepts_stand_beside_the_lists_own_columns(annotator):
    listed = read("code\tname\n1\tgarlic\n2\t\n3\tgout\n4\tqzxv wjk")
    links = {type_: annotator.normalize(listed.names, type_) for type_ in BOTH}
    assert [row[:4] for row in listed.beside(links)] == [
        ("code", "name", "type", "concepts"),
        ("1", "garlic", "plant", "NCBITaxon:4682"),
        ("2", "", "", ""),
        ("3", "gout", "disease", "MESH:D006073"),
        ("4", "qzxv wjk", "", ""),
    ]
