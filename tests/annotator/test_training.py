"""The training command's whole path, on a corpus small enough to learn in seconds."""

import dataclasses
import json
import lzma
import random

import pytest
import torch
from msgspec.structs import replace

from annotator.documents import Document, Span
from annotator.entity_types import ENTITY_TYPES
from annotator.models import Model
from annotator.recognition.network import Shape
from annotator.training import run
from annotator.training.data import Corpus, DataFolder
from annotator.training.distant import label_plants
from annotator.training.names import EncoderSettings
from annotator.training.recipes import RECIPES
from annotator.training.swaps import NameSwapper
from annotator.training.tagger import TaggerSettings
from dictionaries.files import InputError
from dictionaries.medic import read_medic
from dictionaries.taxdump import read_taxdump

NAMES = {"gout": "D006073", "asthma": "D001249", "lung cancer": "D008175"}
RECIPE = dataclasses.replace(
    RECIPES["disease"],
    corpora=(Corpus("Toy", "train", "dev"),),
    with_medic=False,
    tagger=TaggerSettings(Shape(8, 16), epochs=12, heads=(0,), learning_rate=0.02),
    encoder=EncoderSettings(buckets=500, width=16, steps=20, synonyms=True),
)


@pytest.fixture
def training(tmp_path, medic_file, monkeypatch):
    monkeypatch.setattr(run, "read_starter", lambda _: read_medic(medic_file))
    rng, blocks, texts = random.Random(1), [], []
    for number in range(80):
        name, start = rng.choice(list(NAMES)), rng.choice(["We treated ", "Most of them had "])
        texts.append(f"{start}{name} last year.")
        span = f"{len(start)}\t{len(start + name)}\t{name}\tDisease\t{NAMES[name]}"
        blocks.append(f"{number}|t|{texts[-1]}\n{number}\t{span}\n\n")
    for folder in ("corpora", "unlabeled"):
        (tmp_path / folder).mkdir()
    (tmp_path / "corpora" / "train").write_text("".join(blocks[:64]))
    (tmp_path / "corpora" / "dev").write_text("".join(blocks[64:]))
    with lzma.open(tmp_path / "unlabeled" / "all.jsonl.xz", "wt") as file:
        file.writelines(json.dumps({"title": text, "source": "toy"}) + "\n" for text in texts)
        file.writelines([json.dumps({"title": "restricted", "source": "ohsumed"}) + "\n"] * 9)
    inputs = ENTITY_TYPES["disease"], RECIPE, DataFolder(tmp_path)
    return run.Training(*inputs, tmp_path, torch.device("cpu"))


def test_training_makes_models_that_annotate_and_leaves_out_restricted_text(training):
    recognizer, normalizer = training.run()
    assert recognizer.card.scores["Toy tuning"]["linked_f1"] == 100
    assert normalizer.card.scores["Toy tuning"]["top1"] == 100
    assert "gout" in recognizer.words()
    assert "restricted" not in recognizer.words()


def test_an_interrupted_run_goes_on_from_its_checkpoint(training, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(run, "_mention_f1", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            training.recognizer()
    caplog.set_level("INFO", "annotator")
    training.recognizer()
    assert [m.split(":")[0] for m in caplog.messages] == [f"Epoch {n}" for n in range(2, 13)]


def test_swapped_mentions_keep_their_offsets(medic_file):
    spans = (Span(0, 7, "disease"), Span(17, 24, "disease"))
    document = Document("1", "Rickets rose, or rickets fell.", spans=spans)
    swapped = NameSwapper(read_medic(medic_file)).swap(document, 1, random.Random(1))
    first, second = (swapped.text[span.start : span.end] for span in swapped.spans)
    assert swapped.text == f"{first} rose, or {second} fell."
    assert first.lower() == second.lower() != "rickets"


def test_the_taxonomy_labels_species_and_leaves_doubtful_words_without_loss(taxdump_file):
    text = "Allium cepa and garlic grew; A. cepa and Bacillus cereus did not."
    [document] = label_plants([text], [], read_taxdump(taxdump_file), [], 1)
    assert [(text[span.start : span.end], span.label) for span in document.spans] == [
        *(("Allium cepa", "plant"), ("A. cepa", "plant"), ("garlic", "unsure"))
    ]


def test_a_model_of_a_newer_format_is_refused(tmp_path):
    card = replace(Model.shipped("plant", "recognizer").card, format=2)
    with pytest.raises(InputError, match="newer release"):
        _ = Model.save(tmp_path, card, {}, []).card
