import io

import pytest

from annotator.abbreviation_table import AbbreviationTable, TableEntry
from annotator.documents import Abbreviation, Document
from annotator.formats.abbreviation_tables import read_entries
from annotator.pipeline import Annotator
from dictionaries.files import InputError
from tests.samples import workbook

ENTRIES = [TableEntry("123", "XG", "gout, acute"), TableEntry("45", "SjS", "Sjögren")]


def read(content):
    file = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    return [entry for _, entry in read_entries(file)]


@pytest.mark.parametrize(
    "content",
    [
        "123\tXG\tgout, acute\n45\tSjS\tSjögren\n",
        '0123\tXG\t"gout, acute\r\n\r\n45\tSjS\tSjögren\r',
        '\ufeffPMID,Short form,Long form\n123,XG,"gout, acute"\n,,\n45, SjS, Sjögren',
        "My table\n\nLONG FORM;Note;abbreviation;pmid\ngout, acute;a;XG;123.0\nSjögren;;SjS;45",
        "My table\n123\tXG\tgout, acute\t\n45\tSjS\tSjögren\t\n",
        '123,XG,"gout,\nacute"\n45,SjS,Sjögren\n',
        workbook([(123, "XG", "gout, acute"), (), (45, "SjS", "Sjögren")], first_row=2),
    ],
    ids=["tsv", "unclosed quote", "csv", "other order", "titled", "wrapped cell", "excel"],
)
def test_the_way_it_was_saved_makes_no_difference(content):
    assert read(content) == ENTRIES


def test_two_columns_hold_for_all_documents():
    assert read("XG\tgout, acute\n") == [TableEntry("", "XG", "gout, acute")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "empty"),
        ("XG\tgout\nYG\n", "Row 2: Expected a short and a long form"),
        ("1\tXG\tgout\n2\tYG\n", "Row 2: Expected a short and a long form"),
        ("XG,gout, acute\n", "Row 1: “XG” is not a PMID"),
        ("short\tlong\nXG\t\n", "Row 2: Both"),
        (workbook([("XG", "gout"), ("YG",)], first_row=3), "Row 5"),
        (b"PK\x03\x04 cut", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_table_is_refused_with_its_row(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(("name", "rows"), [("dnorm.tsv", 907), ("taggerone.tsv", 4115)])
def test_real_tables_are_read_whole(data, name, rows):
    assert len(read((data / "abbreviations" / name).read_bytes())) == rows


@pytest.mark.parametrize(
    ("id_", "text", "long", "concept"),
    [
        ("1", "Two had UC.", "gout", "MESH:D006073"),
        ("7", "Two had UC.", "malaria", "MESH:D008288"),
        ("7", "Two had ulcerative colitis (UC).", "ulcerative colitis", "MESH:D003093"),
    ],
    ids=["for all documents", "for its PMID", "in the text"],
)
def test_the_nearest_definition_wins(annotator, id_, text, long, concept):
    table = AbbreviationTable([TableEntry("", "UC", "gout"), TableEntry("7", "UC", "malaria")])
    [result] = Annotator(annotator.stages.values(), table).annotate([Document(id_, text)])
    last = result.mentions[-1]
    assert result.abbreviations == (Abbreviation("UC", long),)
    assert (text[last.start : last.end], last.link.concepts) == ("UC", (concept,))
