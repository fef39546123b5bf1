import json
import subprocess
import sys

import pytest

from dictionaries.files import InputError
from nomena.cli import app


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
    assert gout.pop("candidates")[0] == {
        "id": "MESH:D006073",
        "name": "Gout",
        "matched": "Gout",
        "score": 1.0,
    }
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
    assert nomena("link", tmp_path / "in", "--format", "pubtator") == (
        "1|t|Salt and podagra\n1|a|\n1\t9\t16\tpodagra\tDisease\tMESH:D006073\n\n"
    )


def test_types_limits_what_is_found_and_the_outputs_ending_picks_the_format(nomena, tmp_path):
    (tmp_path / "in.txt").write_text("Garlic eased gout.")
    nomena("annotate", tmp_path / "in.txt", "--types", "disease", "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [
        "in,13,17,gout,disease,MESH:D006073,Gout,1.0,exact"
    ]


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
