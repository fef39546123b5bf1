"""Files that are damaged, or made to do harm."""

import gzip
import io
import json
import random
import resource
import subprocess
import sys
import tarfile
import zipfile
from contextlib import suppress

import pytest
import xlsxwriter

from annotator.documents import Document
from annotator.formats.abbreviation_tables import read_entries
from annotator.formats.local_name_tables import read_local_names
from annotator.formats.name_lists import read_names
from annotator.formats.records import MAX_CHARACTERS, checked
from dictionaries.files import InputError
from dictionaries.sources import SOURCES
from tests import samples
from tests.annotator.test_writers import RESULT, WITH_TEXT, written
from tests.documents import FILES, read
from tests.samples import article_xml, tar_gz, zipped

MB = 2**20
ROUNDS = 150
_PIECES = [
    *(bytes([byte]) for byte in b'\0\n\r\t"<>[]{}|,;:-&\\\xff\xc3'),
    *(b"9" * 30, b"9" * 5000, b"-1", b"null", b"1e999", b"\\ud800", b"\\u0000", "²٣".encode()),
]


def mutations(content, rounds):
    """The content with a few bytes cut, repeated or put in. The same ones on every run."""
    chance = random.Random(content)
    for _ in range(rounds):
        changed = content
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(changed) + 1)
            end = start + chance.choice([0, 1, 2, 8, 40, len(changed)])
            new = chance.choice([b"", changed[start:end] * 2, *chance.sample(_PIECES, 3)])
            changed = changed[:start] + new + changed[end:]
        yield changed


DOCUMENT_FILES = {kind: text.encode() for kind, text in FILES.items()} | {
    **{f"written {name}": written(name, RESULT, RESULT) for name in WITH_TEXT},
    "pmids": b"PMID\n1. 23220749, PMC12; 2.3220749E+07\nhttps://pubmed.gov/5\n",
    "zip": zipped({"a.ris": FILES["ris"], "b.txt": "Gout."}),
    "tar": gzip.decompress(tar_gz({"a.ris": FILES["ris"]}))[:1536],
    "gzip": gzip.compress(FILES["csv"].encode(), mtime=0),
}


@pytest.mark.parametrize("kind", DOCUMENT_FILES)
def test_a_damaged_file_gives_sound_records_or_a_clear_error(kind):
    for content in mutations(DOCUMENT_FILES[kind], ROUNDS):
        with suppress(InputError):
            for record in read(content):
                assert checked(record) == record
                shown = (
                    record.text if isinstance(record, Document) else getattr(record, "reason", "")
                )
                assert b"\0" not in shown.encode()  # so Postgres can store it
                assert not isinstance(record, Document) or record.text.startswith(record.title)


@pytest.mark.parametrize(
    ("content", "reader"),
    [
        (b'PMID,Short form,Long form\n1,RA,"arthritis, rheumatoid"\n', read_entries),
        (b"Action;Name;Concept\nsynonym;the gout;MESH:D006073\n", read_local_names),
        (b"Code,Name\n1,gout\n2,leek\n", lambda file: read_names(file, ".csv", ["plant"]).names),
    ],
    ids=["abbreviations", "local names", "names"],
)
def test_a_damaged_table_is_read_or_gives_a_clear_error(content, reader):
    assert list(reader(io.BytesIO(content)))
    for changed in mutations(content, ROUNDS):
        with suppress(InputError):
            assert "\\x00" not in repr(list(reader(io.BytesIO(changed))))


def _taxdump_mutations():
    tables = {name: text.encode() for name, text in samples.taxdump_tables().items()}
    for name, table in tables.items():
        yield from (zipped(tables | {name: changed}) for changed in mutations(table, ROUNDS // 3))
    yield from mutations(zipped(tables), ROUNDS)


@pytest.mark.parametrize("source", ["medic", "taxdump"])
def test_a_damaged_dictionary_is_read_or_gives_a_clear_error(source, tmp_path):
    medic = mutations(samples.medic_tsv().encode(), 2 * ROUNDS)
    for content in medic if source == "medic" else _taxdump_mutations():
        (tmp_path / "file").write_bytes(content)
        with suppress(InputError):
            concepts = SOURCES[source].read(tmp_path / "file").concepts
            assert not any("\0" in name for concept in concepts for name in concept.names)


def test_a_dictionary_with_an_impossible_date_has_none(tmp_path):
    (tmp_path / "medic").write_text(samples.medic_tsv(created="Tue Mar 43 10:00:00 EST 2020"))
    with zipfile.ZipFile(tmp_path / "taxdump", "w") as archive:
        for name, table in samples.taxdump_tables().items():
            archive.writestr(zipfile.ZipInfo(name, (1980, 0, 0, 0, 0, 0)), table)
    assert [SOURCES[name].read(tmp_path / name).date for name in ("medic", "taxdump")] == [None] * 2


def test_xml_resolves_no_outside_entity(tmp_path):
    (tmp_path / "private").write_text("hidden")
    (tmp_path / "outside.dtd").write_text('<!ENTITY d "hidden">')
    doctype = (
        f'<!DOCTYPE x SYSTEM "{(tmp_path / "outside.dtd").as_uri()}" '
        f'[<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    )
    article = article_xml(1, "Gout ENTITY").replace("ENTITY", "&e; &d;")
    [document] = read(f"{doctype}<PubmedArticleSet>{article}</PubmedArticleSet>")
    assert "hidden" not in document.text


def test_an_archive_writes_nothing_and_follows_no_link(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    (tmp_path / "private").write_text("hidden")
    monkeypatch.chdir(tmp_path / "inner")
    files = {"../up.txt": "Gout.", f"{tmp_path}/absolute.txt": "Rash."}
    packed = io.BytesIO(gzip.decompress(tar_gz(files)))
    with tarfile.open(fileobj=packed, mode="a") as tar:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private")
        tar.addfile(link)
    expected = [Document("up", "Gout."), Document("absolute", "Rash.")]
    assert read(zipped(files)) == read(packed.getvalue()) == expected
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inner", "private"]


def _sparse_workbook():
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "PMID")
        sheet.write(999_999, 90, "far")
    return packed.getvalue()


def _gzipped(start, repeated, megabytes):
    return gzip.compress(start) + gzip.compress(repeated * (MB // len(repeated))) * megabytes


def _laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    doctype = f'<!DOCTYPE x [<!ENTITY e0 "ha">{entities}]>'
    return f'{doctype}<collection><document><infon key="&e10;"/></document></collection>'.encode()


def _many_marks():
    marks = [{"text": "x", "locations": [{"offset": 9, "length": 900_000}]}] * 20_000
    passage = {"offset": 0, "text": "é" * MAX_CHARACTERS, "annotations": marks}
    return json.dumps({"documents": [{"id": 1, "passages": [passage]}]}).encode()


def _harmful_files():
    """Each file, and a part of what reading it gives."""
    yield _gzipped(b"", b"a", 2000), "larger than 64 MB"
    yield (
        zipped({"a.gz": _gzipped(b"", b"a", 60), "b.gz": _gzipped(b"", b"a", 60)}),
        "at most 64 MB",
    )
    yield _gzipped(b"", b"a", 60), "longer than 1,000,000 characters"
    yield _gzipped(b'{"text": "', b"a", 60), "more than 20 MB"
    yield _gzipped(b"<collection>", b"<a/>", 60), "more than 20 MB"
    yield _gzipped(b"TY  - JOUR\n", b"AB  - " + b"x" * 58, 60), "more than 20 MB"
    yield _gzipped(b"[{},", b"[],", 60), "10,000,000 values"
    yield b"PK\x03\x04" + b"PK\x01\x02" * 300_000, "at most 200,000 files"
    yield _sparse_workbook(), "too large"
    yield _laughs(), "damaged"
    yield b"<collection>" + b"<a>" * MB, "depth"
    yield b'[{"text":' + b"[" * MB, "nested too deeply"
    yield b'{"text":' + b"[" * MB, "not valid JSON"
    yield _many_marks(), "Document"
    yield b"id,text\n" + b'a","b\n' * 100_000, "Document"
    yield b"1," * (MB // 2), "Reference"
    for repeated in (
        b"a",
        b"[",
        b"(",
        b"<",
        b"<!",
        b'"',
        b"1",
        b"0",
        b"PMID ",
        b" ",
        b"a. ",
        b"\t|",
    ):
        yield b"x" + repeated * (MAX_CHARACTERS // len(repeated) - 1), "Document"
        yield b"23220749\n" * 5000 + repeated * (MB // len(repeated)), "Reference"


_READ_EACH = """
import sys
from annotator.formats.readers import read_records
from dictionaries.files import InputError
for path in sys.argv[1:]:
    try:
        first, *_ = read_records(open(path, "rb"), "file", 64 * 2**20)
        print(type(first).__name__, getattr(first, "reason", ""))
    except InputError as error:
        print(error)
"""


def test_a_file_past_a_limit_is_refused_and_nothing_is_quadratic(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1200 * MB, resource.RLIM_INFINITY))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    expected = {}
    for number, (content, outcome) in enumerate(_harmful_files()):
        (path := tmp_path / str(number)).write_bytes(content)
        expected[path] = outcome
    command = [sys.executable, "-c", _READ_EACH, *expected]
    printed = subprocess.check_output(command, preexec_fn=cap, text=True).splitlines()
    pairs = zip(expected.values(), printed, strict=True)
    assert [(wanted, got) for wanted, got in pairs if wanted not in got] == []
