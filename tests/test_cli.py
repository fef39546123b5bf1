import datetime
import json
import subprocess
import sys

import pytest

from annotator.documents import Span
from dictionaries.files import InputError
from nomena.cli import app
from tests.documents import read
from tests.samples import article_xml


@pytest.fixture
def nomena(capfd, medic_file, taxdump_file):
    def nomena(command, *arguments):
        dictionaries = "--medic", medic_file, "--taxdump", taxdump_file
        app([command, *map(str, (*dictionaries, *arguments))], standalone_mode=False)
        return capfd.readouterr().out

    return nomena


def test_annotate_reads_a_pipe_with_no_server_and_no_options():
    command = [sys.executable, "-m", "nomena", "annotate", "-"]
    done = subprocess.run(command, input=b"Garlic eased gout.", capture_output=True, check=True)
    garlic, gout = json.loads(done.stdout)["mentions"]
    assert garlic["concepts"] == ["NCBITaxon:4682"]
    best = gout.pop("candidates")[0]
    assert 0.5 < best.pop("score") <= 1
    assert best == {"id": "MESH:D006073", "name": "Gout", "matched": "Gout"}
    assert gout == {
        "start": 13,
        "end": 17,
        "text": "gout",
        "type": "disease",
        "method": "exact",
        "concepts": ["MESH:D006073"],
    }


def test_link_keeps_spans_ignores_ids_and_passes_over_other_types(nomena, tmp_path):
    (tmp_path / "in").write_text(
        "1|t|Salt and podagra\n1\t0\t4\tSalt\tChemical\tD1\n1\t9\t16\tpodagra\tModifier\tD2\n"
    )
    [document] = read(nomena("link", tmp_path / "in", "--format", "pubtator"))
    assert document.spans == (Span(9, 16, "Disease", ("MESH:D006073",), "podagra"),)


def test_types_limits_what_is_found_and_the_outputs_ending_picks_the_format(nomena, tmp_path):
    (tmp_path / "in.txt").write_text("Garlic eased gout.")
    nomena("annotate", tmp_path / "in.txt", "--types", "disease", "--output", tmp_path / "out.csv")
    _, row = (tmp_path / "out.csv").read_text().splitlines()
    assert row.startswith("in,13,17,gout,disease,MESH:D006073,Gout,")


def test_pmids_and_a_search_are_fetched_in_order(nomena, tmp_path, standin, monkeypatch, capfd):
    monkeypatch.setenv("NOMENA_EUTILS_URL", standin.url)
    standin.reset()
    standin.articles = {id_: article_xml(id_, "Gout.") for id_ in ("11", "12", "13")}
    standin.hits["gout"] = dict.fromkeys(["11", "13"], datetime.date.today())
    (tmp_path / "in").write_text("PMID\n11\n99\n12\n11\n")
    with pytest.raises(InputError, match="Records skipped: 1"):
        nomena("annotate", tmp_path / "in", "--query", "gout")
    printed = capfd.readouterr()
    assert [document.id for document in read(printed.out)] == ["11", "12", "13"]
    assert "skipped 99. PubMed has no record" in printed.err
    assert "Repeated PMIDs left out: 2." in printed.err


def test_normalize_puts_concepts_beside_a_column(nomena, tmp_path):
    (tmp_path / "in.csv").write_text("Code,Name\n1,podagra\n2,garlic\n")
    rows = [line.split("\t")[:4] for line in nomena("normalize", tmp_path / "in.csv").splitlines()]
    assert rows[1:] == [
        ["1", "podagra", "disease", "MESH:D006073"],
        ["2", "garlic", "plant", "NCBITaxon:4682"],
    ]


def test_a_terminal_sees_progress(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    (tmp_path / "in").write_text('{"text": "Gout."}\n' * 3)
    app(["annotate", f"{tmp_path}/in", "--output", f"{tmp_path}/out"], standalone_mode=False)
    assert "3 documents" in capfd.readouterr().err


def test_a_bad_record_is_reported_and_the_rest_are_written(nomena, tmp_path, capfd):
    (tmp_path / "in").write_text('{"id": 1}\n{"id": 2, "text": "Gout."}\n')
    with pytest.raises(InputError, match="Records skipped: 1"):
        nomena("annotate", tmp_path / "in")
    printed = capfd.readouterr()
    assert json.loads(printed.out)["id"] == "2"
    assert "skipped 1. Line 1 has no" in printed.err


def test_a_bad_file_leaves_the_output_as_it_was(nomena, tmp_path):
    (tmp_path / "in").write_bytes(b"%PDF")
    (tmp_path / "out").write_text("earlier results")
    with pytest.raises(InputError, match="in: This is a PDF"):
        nomena("annotate", tmp_path / "in", "--output", tmp_path / "out")
    assert (tmp_path / "out").read_text() == "earlier results"


def test_help_loads_neither_torch_nor_django():
    code = "import sys, nomena.cli; print({'torch', 'django'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
