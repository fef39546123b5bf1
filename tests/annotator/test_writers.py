import csv
import io
import json
from functools import partial
from itertools import count, islice

import bconv
import bioc
import pytest
from bioc import biocjson, biocxml, pubtator
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from python_calamine import CalamineWorkbook

from annotator.documents import AnnotatedDocument, Candidate, Document, Link, Mention
from annotator.formats import tables
from annotator.formats.writers import TABLE_WRITERS, WRITERS
from tests.documents import read

GOUT = Link("exact", ("MESH:D006073",), (Candidate("MESH:D006073", "Gout", "Gout", 1.0),))
BOTH = Link("corrected", ("MESH:D1", "OMIM:2"), ())
NEITHER = Link("none", (), ())
PROVENANCE = {"disease_release": 'MEDIC <"2017">, sha256 5d41', "nomena": "1.0"}
TITLE = "β-thalassemia & Sjögren’s 🌿 disease."
TEXT = f"{TITLE} In 5 µg, <garlic> eased gout."
WORDS = ["β-thalassemia", "Sjögren’s 🌿 disease", "gout"]
RESULT = AnnotatedDocument(
    Document("7", TEXT, TITLE, year=1999),
    (),
    tuple(
        Mention(TEXT.index(words), TEXT.index(words) + len(words), "disease", link)
        for words, link in zip(WORDS, (BOTH, NEITHER, GOUT), strict=True)
    ),
)
SPANS = [(mention.start, mention.end) for mention in RESULT.mentions]
WITH_TEXT = [name for name in WRITERS if name not in TABLE_WRITERS]


def written(format_name, *results):
    return b"".join(WRITERS[format_name].write(iter(results), PROVENANCE))


def sheets(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheet = partial(book.get_sheet_by_name, load_merged_cells=False)
    return {name: sheet(name).to_python() for name in book.sheet_names}


@st.composite
def results(draw):
    characters = st.characters(codec="utf-8", exclude_characters="\0\ufffe\uffff")
    title, abstract = (draw(st.text(characters).map(str.strip)) for _ in range(2))
    document = Document.from_parts(str(draw(st.integers(1, 99))), title, f"x{abstract}x")
    places = st.integers(0, len(document.text))
    spans = draw(st.lists(st.tuples(places, places).filter(lambda s: s[0] < s[1]), unique=True))
    mentions = (
        Mention(*span, "plant", draw(st.sampled_from([GOUT, BOTH, NEITHER])))
        for span in sorted(spans)
    )
    return AnnotatedDocument(document, (), tuple(mentions))


@pytest.mark.parametrize("format_name", WITH_TEXT)
@settings(max_examples=40)
@given(st.lists(results(), min_size=1, max_size=3))
def test_our_readers_get_back_what_our_writers_wrote(format_name, results):
    for document, result in zip(read(written(format_name, *results)), results, strict=True):
        assert document.id == result.document.id
        assert [(s.start, s.end, s.label.lower(), s.ids) for s in document.spans] == [
            (m.start, m.end, m.type, m.link.concepts) for m in result.mentions
        ]
        # PubTator and XML have a space for a character that they cannot hold.
        for back, given_ in zip(document.text, result.document.text, strict=True):
            lossy = format_name in ("pubtator", "bioc-xml") and not given_.isprintable()
            assert back == given_ or (lossy and back == " ")


@pytest.mark.parametrize("format_name", ["jsonl", "bioc-xml", "bioc-json", "pubannotation"])
def test_the_title_and_the_year_come_back(format_name):
    [document] = read(written(format_name, RESULT))
    assert (document.title, document.year) == (TITLE, 1999)


@pytest.mark.parametrize(
    ("format_name", "module"), [("bioc-xml", biocxml), ("bioc-json", biocjson)]
)
def test_the_bioc_library_reads_and_validates_bioc(format_name, module):
    collection = module.load(io.BytesIO(written(format_name, RESULT, RESULT)))
    bioc.validate(collection)
    annotations = [a for passage in collection.documents[1].passages for a in passage.annotations]
    assert [(a.total_span.offset, a.total_span.end) for a in annotations] == SPANS
    assert collection.infons == {"offsets": "code points", **PROVENANCE}


def test_bioc_xml_follows_the_dtd(data):
    dtd = etree.DTD(str(data / "formats" / "bioc" / "BioC.dtd"))
    dtd.assertValid(etree.fromstring(written("bioc-xml", RESULT)))


def test_the_bioc_library_reads_pubtator():
    first, second = pubtator.loads(written("pubtator", RESULT, RESULT).decode())
    assert [TEXT[a.start : a.end] for a in second.annotations] == WORDS
    assert (len(first.relations), second.relations) == (1, [])


@pytest.mark.parametrize(
    ("format_name", "theirs", "options"),
    [
        ("bioc-xml", "bioc_xml", {"byte_offsets": False}),
        ("bioc-json", "bioc_json", {"byte_offsets": False}),
        ("pubtator", "pubtator", {}),
        ("pubannotation", "pubanno_json", {}),
    ],
)
def test_bconv_finds_the_right_spans(format_name, theirs, options, tmp_path):
    (tmp_path / "file").write_bytes(written(format_name, RESULT))
    entities = list(bconv.load(str(tmp_path / "file"), theirs, **options).iter_entities())
    assert [((e.start, e.end), e.text) for e in entities] == list(zip(SPANS, WORDS, strict=True))


@pytest.mark.parametrize("format_name", WRITERS)
def test_every_format_states_its_provenance(format_name):
    content = written(format_name, RESULT)
    assert "sha256 5d41" in (str(sheets(content)) if format_name == "xlsx" else content.decode())


@pytest.mark.parametrize("format_name", [name for name in WRITERS if name != "xlsx"])
def test_a_writer_streams(format_name):
    endless = (RESULT for _ in count())
    assert len(list(islice(WRITERS[format_name].write(endless, PROVENANCE), 5))) == 5


def test_an_export_of_nothing_is_still_valid():
    assert (
        json.loads(written("bioc-json"))["documents"] == json.loads(written("pubannotation")) == []
    )
    assert etree.fromstring(written("bioc-xml")).tag == "collection"
    assert sheets(written("xlsx"))["Results"] == [list(tables.MENTION_COLUMNS)]


def test_jsonl_is_one_line_a_document_whatever_its_text_holds():
    result = AnnotatedDocument(Document("7", "a\n\x85\u2028\u2029b"), (), ())
    assert len(written("jsonl", result, result).decode().splitlines()) == 2


def test_a_table_has_a_row_for_each_mention():
    header, *rows = csv.reader(io.StringIO(written("csv", RESULT).decode("utf-8-sig")))
    assert header == [*tables.MENTION_COLUMNS, "provenance"]
    assert rows[0][3:9] == [WORDS[0], "disease", "MESH:D1|OMIM:2", "", "", "corrected"]
    assert rows[2][3:] == ["gout", "disease", "MESH:D006073", "Gout", "1.0", "exact", ""]


def test_text_stays_text_in_a_spreadsheet():
    cells = ["=1+1", " @gout", "-x", "\tx", "007", "http://example.org", "<r>=1</r>", "{=A1}", -1]
    in_csv, in_excel = (
        b"".join(TABLE_WRITERS[name].write([cells] * 2)) for name in ("csv", "xlsx")
    )
    assert list(csv.reader(io.StringIO(in_csv.decode())))[1] == [
        *(
            "'=1+1",
            "' @gout",
            "'-x",
            "'\tx",
            "007",
            "http://example.org",
            "<r>=1</r>",
            "{=A1}",
            "-1",
        )
    ]
    assert sheets(in_excel) == {"Results": [cells] * 2}


def test_excel_goes_on_in_another_sheet_and_cuts_a_cell_at_its_limit(monkeypatch):
    monkeypatch.setattr(tables, "SHEET_ROWS", 3)
    book = sheets(b"".join(TABLE_WRITERS["xlsx"].write([["n"], [1], [2], ["x" * 40_000]])))
    assert book == {"Results": [["n"], [1], [2]], "Results 2": [["n"], ["x" * 32_766 + "…"]]}
