import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.documents import AnnotatedDocument, Candidate, Document, Link, Mention, Span
from annotator.formats import pmids
from annotator.formats.readers import read_records
from annotator.formats.records import MAX_CHARACTERS, BadRecord, Reference
from annotator.formats.writers import WRITERS
from dictionaries.files import InputError
from tests.samples import article_set, article_xml

TITLE, ABSTRACT = "Sjögren and gout.", "Garlic eased gout."
EXPECTED = Document("7", f"{TITLE} {ABSTRACT}", TITLE)
FIELDS = {"pmid": 7, "title": TITLE, "abstract": ABSTRACT, "journal": "None"}
PUBTATOR = f"7|t|{TITLE}\n7|a|{ABSTRACT}\n"
GOUT = Link("exact", ("MESH:D006073",), (Candidate("MESH:D006073", "Gout", "Gout", 1.0),))


def read(content, name="upload", **options):
    content = content if isinstance(content, bytes) else content.encode()
    return list(read_records(io.BytesIO(content), name, **options))


def written(format_name, document, *mentions):
    return b"".join(
        WRITERS[format_name].write([AnnotatedDocument(document, (), mentions)])
    ).decode()


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: (text + "\n\n\n").encode(),
    ],
    ids=["plain", "gzip", "windows", "blank lines"],
)
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(FIELDS) + "\n",
        json.dumps(FIELDS, indent=2),
        json.dumps([FIELDS]),
        PUBTATOR,
        "My abstracts\n\n" + PUBTATOR,
        article_set(article_xml(7, TITLE, ABSTRACT)),
    ],
    ids=["jsonl", "json", "json list", "pubtator", "titled pubtator", "pubmed"],
)
def test_formats_are_told_apart_by_content(content, save):
    assert read(save(content)) == [EXPECTED]


def test_plain_text_is_one_untouched_document_named_after_its_file():
    text = "  [Gout] rose by 12%,\r\n\r\n then fell in 2019. "
    assert read(text, "notes.txt") == [Document("notes", text)]


def test_a_bad_jsonl_line_is_reported_with_its_place_and_the_rest_go_on():
    lines = ['{"id": "a"', '{"text": "Gout."}', "[1]", '{"id": "d", "text": 5}', '{"id": "e"}']
    first, good, *others = read("\n".join(lines))
    assert good == Document("2", "Gout.")
    assert [(bad.id, bad.reason[:6]) for bad in (first, *others)] == [
        *(("1", "Line 1"), ("3", "Line 3"), ("d", "Line 4"), ("e", "Line 5"))
    ]


def test_pubtator_keeps_spans_passes_over_relations_and_isolates_a_bad_record():
    good = PUBTATOR + "7\t12\t16\tgout\tModifier\tD006073| D1\n7\tCID\tD1\tD2\n"
    bad, document = read(f"6|t|A title\nwrapped here\n\n{good}")
    assert bad == BadRecord("6", "Line 2 is not a title, an abstract or one of its mentions.")
    assert document.spans == (Span(12, 16, "Modifier", ("D006073", "D1"), "gout"),)


@pytest.mark.parametrize("start", [31, 32], ids=["added later", "counted in the offsets"])
def test_a_space_after_a_pubtator_title_shifts_no_mention(start):
    [document] = read(f"7|t|{TITLE} \n7|a|{ABSTRACT}\n7\t{start}\t{start + 4}\tgout\tDisease\t\n")
    assert document.text[start : start + 4] == "gout"


def test_pubmed_xml_keeps_italics_labels_and_books():
    article = """<PubmedArticle><MedlineCitation><PMID>1</PMID><Article>
      <ArticleTitle>On <i>Zea mays</i>.</ArticleTitle><Abstract>
      <AbstractText Label="AIM">CO<sub>2</sub> uptake.</AbstractText>
      <AbstractText Label="">It rose.</AbstractText>
      <CopyrightInformation>Ours.</CopyrightInformation></Abstract></Article></MedlineCitation>
    </PubmedArticle>"""
    book = """<PubmedBookArticle><BookDocument><PMID>2</PMID>
      <Book><BookTitle>Herbs</BookTitle></Book></BookDocument></PubmedBookArticle>"""
    assert [document.text for document in read(article_set(article, book))] == [
        "On Zea mays. AIM: CO2 uptake. It rose.",
        "Herbs",
    ]


def test_xml_resolves_no_outside_entity(tmp_path):
    (tmp_path / "private").write_text("hidden")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    article = article_xml(1, "Gout ENTITY").replace("ENTITY", "&e;")
    [document] = read(f"{doctype}<PubmedArticleSet>{article}</PubmedArticleSet>")
    assert "hidden" not in document.text


@pytest.mark.parametrize("extra", [0, 1], ids=["code points", "bytes"])
def test_bioc_offsets_may_count_code_points_or_bytes(extra):
    def passage(kind, offset, text, start):
        return (
            f'<passage><infon key="type">{kind}</infon><offset>{offset}</offset><text>{text}</text>'
            f'<annotation><infon key="type">Disease</infon><location offset="{start}" length="4"/>'
            "<text>gout</text></annotation></passage>"
        )

    passages = (
        passage("title", 0, TITLE, 12 + extra),
        passage("abstract", 18 + extra, ABSTRACT, 31 + extra),
    )
    [document] = read(
        f"<collection><document><id>7</id>{''.join(passages)}</document></collection>"
    )
    assert document == Document(
        "7",
        EXPECTED.text,
        TITLE,
        (Span(12, 16, "Disease", (), "gout"), Span(31, 35, "Disease", (), "gout")),
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b"%PDF-1.4", "a PDF"),
        (b"<!DOCTYPE html><html>", "HTML"),
        (article_set().encode(), "no documents"),
        (article_set(article_xml(7, TITLE)).encode()[:-9], "cut short"),
        (gzip.compress(PUBTATOR.encode(), mtime=0)[:-9], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_bioc_annotations_hold_where_a_passages_own_offset_is_wrong():
    marked = {"text": "gout", "locations": [{"offset": 31, "length": 4}]}
    passages = [
        {"offset": 0, "text": TITLE},
        {"offset": 23, "text": ABSTRACT, "annotations": [marked]},
    ]
    [document] = read(json.dumps({"documents": [{"id": "7", "passages": passages}]}))
    assert (document.text, document.spans) == (EXPECTED.text, (Span(31, 35, "", (), "gout"),))


def test_limits_on_length_and_unpacked_size():
    assert read("a" * (MAX_CHARACTERS + 1))[0].reason == "It is longer than 1,000,000 characters."
    with pytest.raises(InputError, match="larger than 1 MB"):
        read(gzip.compress(b"a" * 2**21), max_bytes=2**20)


def test_pmids_are_read_as_people_paste_them():
    pasted = "PMID\n1, 2;3\t4 5\nPMID: 6 pmid7\n8.0\nhttps://pubmed.ncbi.nlm.nih.gov/9/?from=x\n010"
    assert read(pasted) == [Reference(str(number)) for number in range(1, 11)]


@pytest.mark.parametrize(
    "other", ["PMC123", "PMCID: 123", "10.1000/123", "Papers of 2020", "0", "1.5"]
)
def test_other_numbers_are_never_taken_for_pmids(other):
    assert [type(record) for record in pmids.read([other])] == [BadRecord]


def test_what_is_not_a_pmid_does_not_take_its_neighbours_along():
    records = pmids.read(["11 PMC22", "see also 23220749"])
    assert [r.id for r in records if isinstance(r, Reference)] == ["11", "23220749"]


@given(st.text(st.characters(exclude_characters="\0", codec="utf-8"), min_size=1).filter(str.strip))
def test_jsonl_gives_back_any_text(text):
    line = written("jsonl", Document("7", text))
    assert len(line.splitlines()) == 1
    assert read(line) == [Document("7", text)]


def test_pubtator_gives_back_the_offsets_of_a_text_with_line_breaks():
    [document] = read(
        written("pubtator", Document("7", "Bad\r\ngout"), Mention(5, 9, "disease", GOUT))
    )
    assert (document.text, document.spans) == (
        "Bad  gout",
        (Span(5, 9, "Disease", GOUT.concepts, "gout"),),
    )


def test_text_stays_text_in_a_spreadsheet():
    table = written("csv", Document("=1+1", "@gout"), Mention(0, 5, "disease", GOUT))
    assert list(csv.reader(io.StringIO(table)))[1] == [
        *("'=1+1", "0", "5", "'@gout", "disease", "MESH:D006073", "Gout", "1.0", "exact")
    ]


def test_real_pubmed_files_are_read_whole(data):
    files = [*(data / "formats" / "efetch").iterdir(), *(data / "formats" / "baseline").iterdir()]
    records = [record for file in files for record in read(file.read_bytes())]
    assert len(records) == 724
    assert all(isinstance(r, Document) and r.title and "\n" not in r.text for r in records)


def test_real_bioc_and_pubtator_forms_of_a_corpus_agree(data):
    def spans(name):
        documents = read((data / "corpora" / "cdr" / name).read_bytes())
        return {(d.id, d.text, s.start, s.end, s.ids) for d in documents for s in d.spans}

    assert spans("CDR_DevelopmentSet.BioC.xml.gz") == spans("CDR_DevelopmentSet.PubTator.txt")
