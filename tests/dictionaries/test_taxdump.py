import datetime
import zipfile

import pytest

from dictionaries.files import InputError
from dictionaries.taxdump import read_taxdump
from dictionaries.vocabulary import Concept
from tests.samples import TAXA, tar_gz, taxdump_tables


def test_a_taxon_has_its_synonyms_parent_and_merged_ids_but_no_authority(taxdump_file):
    vocabulary = read_taxdump(taxdump_file)
    assert vocabulary.date == datetime.date(2020, 9, 13)
    assert vocabulary.get("NCBITaxon:999001") == Concept(
        "NCBITaxon:4682",
        "Allium sativum",
        synonyms=("garlic",),
        parents=("NCBITaxon:4678",),
        alternative_ids=("NCBITaxon:999001",),
        rank="species",
    )


def test_only_green_plants_are_kept(taxdump_file):
    names = {concept.name for concept in read_taxdump(taxdump_file).concepts}
    assert {taxon[3] for taxon in TAXA} - names == {"root", "Fungi", "Agaricus bisporus"}


def test_a_folder_and_a_zip_of_new_taxdump_read_like_the_tar(tmp_path, taxdump_file):
    with zipfile.ZipFile(tmp_path / "dump.zip", "w") as archive:
        for name, text in taxdump_tables(extra_columns=15).items():
            archive.writestr(f"new_taxdump/{name}", text)
            (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode())
    expected = read_taxdump(taxdump_file).concepts
    assert read_taxdump(tmp_path).concepts == expected
    assert read_taxdump(tmp_path / "dump.zip").concepts == expected


TABLES = taxdump_tables()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"DiseaseName", "not a taxdump"),
        (tar_gz(TABLES)[:-120], "cut short|not all of one"),
        (tar_gz({"names.dmp": TABLES["names.dmp"]}), "no nodes.dmp"),
        (tar_gz(TABLES | {"nodes.dmp": TABLES["nodes.dmp"] + "7\t|\t1"}), "Line 11 of nodes.dmp"),
        (tar_gz(TABLES | {"names.dmp": ""}), "no scientific name for taxon 4231"),
        (tar_gz(taxdump_tables(TAXA[:1])), "no Viridiplantae"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "dump").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_taxdump(tmp_path / "dump")


def test_the_real_dump_is_read_whole(data):
    vocabulary = read_taxdump(data / "taxonomy" / "taxdump-2013-viridiplantae.tar.gz")
    assert len(vocabulary.concepts) == 143_163
