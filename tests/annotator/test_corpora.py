import io

import pytest

from annotator.documents import Span
from annotator.evaluation.corpora import read_corpus
from dictionaries.files import InputError
from tests.samples import pubtator, tar_gz, zipped

GOUT = pubtator(1, "Bad gout.", ("gout", "Disease", "D006073"))


def read(files, split=""):
    contents = ((name, c if isinstance(c, bytes) else c.encode()) for name, c in files.items())
    return read_corpus([(name, io.BytesIO(content)) for name, content in contents], split)


def sizes(corpus):
    return {split: len(documents) for split, documents in corpus.splits.items() if documents}


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("NCBItrainset_corpus.txt", "train"),
        ("CDR_DevelopmentSet.BioC", "dev"),
        ("my-valid.txt", "dev"),
        ("TEST.PubTator", "test"),
        ("latest_training.txt", "train"),
    ],
)
def test_a_files_name_gives_its_split(name, split):
    assert sizes(read({name: GOUT})) == {split: 1}


@pytest.mark.parametrize("name", ["latest.txt", "train_and_test.txt"])
def test_a_split_is_never_guessed(name):
    with pytest.raises(InputError, match="Choose a split"):
        read({name: GOUT})
    assert sizes(read({name: GOUT}, "dev")) == {"dev": 1}


@pytest.mark.parametrize("pack", [zipped, tar_gz])
def test_brat_is_read_from_an_archive_by_its_folders(pack):
    marks = "T1\tSpecies 0 6\tGarlic\nN1\tReference T1 Taxonomy:4682\tx\n"
    marks += "T2\tDisease 8 12;19 23\tlung pain\n"
    files = {
        "c/test/9.txt": "Garlic\n\nlung, knee pain",
        "c/test/9.ann": marks,
        "c/README": "Ours.",
    }
    document = read({"corpus": pack(files | {"c/test/._9.ann": "\0"})}).splits["test"]["9"]
    assert document.title == "Garlic"
    assert document.spans == (
        Span(0, 6, "Species", ("NCBITaxon:4682",), "Garlic"),
        Span(8, 23, "Disease"),
    )


def test_faults_are_reported_and_the_rest_is_kept():
    misfit = "2|t|Bad gout.\n2\t4\t8\tflu\tDisease\tD1\n2\t4\t80\tgout\tDisease\tD1\n\n"
    corpus = read({"train": GOUT + GOUT + misfit + "3|t|Wrapped\ntitle\n"})
    assert [finding[:2] for finding in corpus.findings] == [
        *(("duplicate", "1"), ("offsets", "2"), ("offsets", "2"), ("unreadable", "3"))
    ]
    assert [len(document.spans) for document in corpus.splits["train"].values()] == [1, 1]


def test_text_with_no_annotations_is_no_corpus():
    with pytest.raises(InputError, match="No document has annotations"):
        read({"train.txt": "Only words."})
