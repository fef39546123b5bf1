"""Training, on a corpus small enough to learn in seconds."""

import dataclasses
import json
import lzma
import random

import pytest
import torch
from msgspec.structs import replace

from annotator.documents import Document, Span
from annotator.entity_types import ENTITY_TYPES
from annotator.methods import METHODS
from annotator.models import Model
from annotator.recognition.network import Shape
from annotator.training.common_names import mine_common_names
from annotator.training.data import DataFolder
from annotator.training.distant import label_plants
from annotator.training.examples import Noise
from annotator.training.names import EncoderSettings
from annotator.training.ranker import RankerSettings
from annotator.training.recipes import RECIPES
from annotator.training.run import train_model
from annotator.training.swaps import NameSwapper
from annotator.training.tagger import TaggerSettings
from dictionaries.files import InputError
from dictionaries.medic import read_medic
from dictionaries.taxdump import read_taxdump
from tests.samples import toy_corpus

TAGGER = TaggerSettings(Shape(8, 16), 12, Noise(0.4, 0.5, 0.2), learning_rate=0.02)
SMALL = dataclasses.replace(
    RECIPES["disease"],
    teachers=(replace(TAGGER, shape=Shape(8, 16, recurrent=True)),),
    tagger=replace(TAGGER, unlabeled=2, sequence_epochs=2),
    encoder=EncoderSettings(buckets=500, width=16, steps=20, synonyms=True, tuning_steps=5),
    ranker=RankerSettings(folds=2, listed=40, steps=200),
)


@pytest.fixture
def materials(tmp_path, medic_file, monkeypatch):
    monkeypatch.setitem(RECIPES, "disease", SMALL)
    for folder in ("corpora/ncbi", "unlabeled"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "corpora/ncbi/NCBItrainset_corpus.txt").write_text(toy_corpus(range(64)))
    (tmp_path / "corpora/ncbi/NCBIdevelopset_corpus.txt").write_text(toy_corpus(range(64, 80)))
    lines = [{"title": "We treated gout, and most of them had asthma or lung cancer last year."}]
    lines += [{"title": "restricted", "source": "ohsumed"}]
    with lzma.open(tmp_path / "unlabeled" / "all.jsonl.xz", "wt") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines * 9)
    inputs = ENTITY_TYPES["disease"], ["ncbi"], [read_medic(medic_file)], torch.device("cpu")
    return DataFolder(tmp_path).materials(*inputs, tmp_path / "work")


def trained(method, materials):
    return train_model(METHODS[method], materials, materials.work / method, "a test")


@pytest.mark.parametrize("method", [m for m in METHODS if not m.startswith("mcnn-no")])
def test_each_method_makes_a_model_that_has_learned_the_corpus(materials, method):
    model = trained(method, materials)
    scores = model.card.scores["NCBI Disease tuning"]
    assert scores["mention_f1" if model.card.role == "recognizer" else "top1"] == 100
    assert "restricted" not in str(model.words())


@pytest.mark.parametrize(
    ("method", "step", "resumed_at"),
    [("default-recognizer", "Teacher 1", 7), ("mcnn-no-mls", "MCNN", 6)],
)
def test_an_interrupted_run_goes_on_from_its_checkpoint(materials, method, step, resumed_at):
    def crash(point):
        if point.step.startswith(step) and point.epoch == 6:
            raise MemoryError

    with pytest.raises(MemoryError):
        trained(method, dataclasses.replace(materials, report=crash))
    points = []
    trained(method, dataclasses.replace(materials, report=points.append))
    assert next(point.epoch for point in points if point.epoch) == resumed_at


def test_swapped_mentions_keep_their_offsets(medic_file):
    spans = (Span(0, 7, "disease"), Span(17, 24, "disease"))
    document = Document("1", "Rickets rose, or rickets fell.", spans=spans)
    swapped = NameSwapper(read_medic(medic_file)).swap(document, 1, random.Random(1))
    first, second = (swapped.text[span.start : span.end] for span in swapped.spans)
    assert swapped.text == f"{first} rose, or {second} fell."
    assert first.lower() == second.lower() != "rickets"


def test_the_taxonomy_labels_species_and_leaves_doubtful_words_without_loss(taxdump_file):
    text = "Allium cepa and garlic grew; A. cepa and Bacillus cereus did not."
    [document] = label_plants([text], [], read_taxdump(taxdump_file), [], [], 1)
    assert [(text[span.start : span.end], span.label) for span in document.spans] == [
        *(("Allium cepa", "plant"), ("A. cepa", "plant"), ("garlic", "unsure"))
    ]


def test_common_names_are_read_from_beside_latin_ones(taxdump_file):
    text = "A crop (Allium cepa), stinking rose (Allium sativum), using garlic (Allium sativum)."
    texts = [text, "Garlic (Allium sativum) grew."] * 3 + ["A crop."] * 99
    mined = mine_common_names(texts, read_taxdump(taxdump_file))
    assert [(name, concept) for name, concept, _ in mined] == [("stinking rose", "NCBITaxon:4682")]


def test_a_refit_trains_on_the_tuning_documents_too(materials):
    assert (len(materials.refitted().train), materials.refitted().dev) == (80, [])


def test_a_model_of_a_newer_format_is_refused(tmp_path):
    card = replace(Model.shipped("plant", "recognizer").card, format=2)
    with pytest.raises(InputError, match="newer release"):
        _ = Model.save(tmp_path, card, {}, []).card
