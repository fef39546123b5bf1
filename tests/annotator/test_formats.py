import gzip
import json
import re

import pytest
from msgspec.structs import replace

from annotator.documents import Document, Span
from annotator.formats.records import BadRecord, Reference
from dictionaries.files import InputError
from tests.documents import ABSTRACT, FILES, TITLE, read
from tests.samples import article_set, article_xml, tar_gz, workbook, zipped

EXPECTED = Document("7", f"{TITLE} {ABSTRACT}", TITLE)
PUBTATOR = FILES["pubtator"]


def as_windows(encoding):
    # XML says how it is encoded, and an editor that recodes it says so too.
    declared = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    return lambda text: re.sub(r"<\?xml.*?>", declared, text).replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: zipped({"a/file": text, "__MACOSX/a/._file": b"\0"}),
        lambda text: tar_gz({"file": text}),
        *map(as_windows, ("utf-8-sig", "utf-16", "cp1252")),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: (text + "\n\n\n").encode(),
    ],
    ids=["plain", "gzip", "zip", "tar", "bom", "utf-16", "cp1252", "cr", "blank lines"],
)
@pytest.mark.parametrize("kind", FILES)
def test_formats_are_told_apart_by_content(kind, save):
    year = None if "pubtator" in kind else 1999
    assert read(save(FILES[kind])) == [replace(EXPECTED, year=year)]


def test_a_long_ascii_start_does_not_garble_the_rest():
    filler = json.dumps({"text": "gout " * 100_000}) + "\n"
    assert read(filler * 3 + '{"text": "Sjögren"}')[-1].text == "Sjögren"


@pytest.mark.parametrize(
    "text",
    [
        "Abstract\nGarlic eased gout.\n",
        "Title, authors and year are below.\nGarlic eased gout, they said.\n",
        "1. Introduction\n\nGout rose in 2019.\n",
        "ID - unknown\nTY is a drug.\n",
    ],
)
def test_prose_that_starts_like_a_format_is_plain_text(text):
    assert read(text) == [Document("upload", text)]


def test_medline_reports_a_record_with_no_pmid_and_goes_on():
    records = read("PMID- 1\nTI  - Gout.\n\nTI  - Lost.\n\nPMID- 3\nBTI - Herbs\nOAB - A book.\n")
    assert records == [
        Document("1", "Gout.", "Gout."),
        BadRecord("line 4", "The record at line 4 has no PMID."),
        Document("3", "Herbs A book.", "Herbs"),
    ]


@pytest.mark.parametrize(
    ("lines", "id_"),
    [
        ("AN  - 55\nDP  - NLM", "55"),
        ("N1  - PMID: 55", "55"),
        ("DB  - Scopus\nC2  - 55", "55"),
        ("L2  - https://example.org/9\nL2  - https://pubmed.ncbi.nlm.nih.gov/55/", "55"),
        ("DB  - Embase\nAN  - 55\nDO  - 10.1000/x", "10.1000/x"),
        ("KW  - gout", "1"),
    ],
)
def test_a_ris_record_is_known_by_its_pmid_wherever_that_is(lines, id_):
    assert read(f"TY  - JOUR\nT1  - Gout.\n{lines}\nER  -\n") == [Document(id_, "Gout.", "Gout.")]


def test_a_ris_record_that_is_cut_short_is_reported():
    whole, cut = read(FILES["ris"] + "TY  - JOUR\nTI  - Gout in")
    assert (whole.id, cut.reason) == ("7", "The record at line 8 is cut short: it has no ER.")


def test_pubmeds_text_export_falls_back_on_pmids_and_reports_a_cut_record():
    book = "2. Herbs.\n\nRoe J.\n\nIn: A shelf. 2020.\n\nPMID: 8\n\n"
    cut = "3. J Herb. 2001;1:2.\n\nGout.\n"
    records = read(f"{FILES['abstract text']}\n{book}{cut}")
    assert [type(record) for record in records] == [Document, Reference, BadRecord]
    assert read("1: Roe J. Gout. J Herb. 2001;1:2.\nPMID: 8; PMCID: PMC9.\n") == [Reference("8")]


def test_a_table_with_no_abstracts_stands_for_its_pmids():
    table = 'PMID,Title,Authors\n"12","Gout","Roe J"\n"23,220,749",Asthma,\n,Malaria,\nPMC5,Rash,\n'
    assert read(table) == [
        *(Reference("12"), Reference("23220749"), Document("3", "Malaria", "Malaria")),
        BadRecord("PMC5", "Row 5: This is a PMCID, not a PMID."),
    ]


def test_a_bad_row_is_reported_with_its_place_and_the_rest_go_on():
    records = read('id,text\na,"Gout\nb,Rash,and more\nc,"Asthma,\ntwice"\nd,\ne,Malaria\n')
    assert [r.id if isinstance(r, Document) else r.reason[:5] for r in records[:2]] == [
        "Row 2",
        "Row 3",
    ]
    assert records[-2:] == [
        BadRecord("d", "Row 6 has no PMID, title or abstract."),
        Document("e", "Malaria"),
    ]


def test_a_tab_separated_cell_may_span_lines_but_a_stray_quote_swallows_no_row():
    table = 'id\ttext\na\t"Gout\r\nagain"\nb\t"Rash\nc\tAsthma"\n'
    assert [(d.id, d.text) for d in read(table)] == [
        ("a", "Gout\nagain"),
        ("b", "Rash"),
        ("c", 'Asthma"'),
    ]


def test_a_table_holds_full_articles():
    documents = read("id,text\n" + f"a,{'gout ' * 100_000}\n" * 50)
    assert [len(document.text) for document in documents] == [499_999] * 50


def test_a_workbook_is_read_alone_or_in_a_zip():
    rows = [
        ["My papers"],
        [],
        ["PubMed ID", "Article Title", "Abstract", "Year"],
        [7, TITLE, ABSTRACT, 1999],
    ]
    assert read(workbook(rows)) == [replace(EXPECTED, year=1999)]
    assert read(zipped({"ids.xlsx": workbook([[11], [12]])})) == [Reference("11"), Reference("12")]


def test_a_bad_file_in_an_archive_is_one_bad_record():
    files = {"a.pdf": "%PDF", "b.txt.gz": gzip.compress(b"Gout."), "c.zip": zipped({"d": "Rash."})}
    pdf, text, nested = read(zipped(files))
    assert (pdf.id, text, nested.id) == ("a.pdf", Document("b", "Gout."), "c.zip")
    assert "inside an archive" in nested.reason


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
        (zipped({"word/document.xml": ""}), "Word"),
        (b"@article{roe,\n", "as RIS"),
        (workbook([["Author", "Journal"], ["Roe", "J Herb"]]), "No header names"),
        (b"document,start,end,text\n7,0,4,gout\n", "table of mentions"),
        (article_set().encode(), "no documents"),
        (article_set(article_xml(7, TITLE)).encode()[:-9], "cut short"),
        (gzip.compress(PUBTATOR.encode(), mtime=0)[:-9], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_bioc_document_with_a_blank_id_is_known_by_its_place():
    [document] = read('{"documents": [{"id": " ", "passages": [{"offset": 0, "text": "Gout."}]}]}')
    assert (document.id, document.text) == ("1", "Gout.")


def test_bioc_annotations_hold_where_a_passages_own_offset_is_wrong():
    marked = {"text": "gout", "locations": [{"offset": 31, "length": 4}]}
    passages = [
        {"offset": 0, "text": TITLE},
        {"offset": 23, "text": ABSTRACT, "annotations": [marked]},
    ]
    [document] = read(json.dumps({"documents": [{"id": "7", "passages": passages}]}))
    assert (document.text, document.spans) == (EXPECTED.text, (Span(31, 35, "", (), "gout"),))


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


@pytest.mark.parametrize(
    ("pattern", "count", "kind"),
    [
        ("abstract_text/*", 21, Document),
        ("medline/*", 56, Document),
        ("ris/*", 100, Document),
        ("pubtator3/*.json", 2, Document),
        ("csv/*", 10, Reference),
    ],
)
def test_real_exports_are_read_whole(data, pattern, count, kind):
    records = [r for file in (data / "formats").glob(pattern) for r in read(file.read_bytes())]
    assert [type(record) for record in records] == [kind] * count
    for document in records if kind is Document else ():
        assert document.title
        assert document.year
        assert not re.search("Author information|PMID:|Conflict of interest st", document.text)


def test_one_real_document_has_the_same_mentions_in_four_formats(data):
    files = (data / "formats" / "bconv_parallel").iterdir()
    documents = [document for file in files for document in read(file.read_bytes())]
    marked = [[(d.id, d.text[s.start : s.end], s.label) for s in d.spans] for d in documents]
    assert marked == [marked[0]] * 4
    assert len(marked[0]) == 6
