import json

import numpy as np
import pytest
import torch

from annotator.documents import Document, Span
from annotator.entity_types import ENTITY_TYPES
from annotator.evaluation.metrics import Counts
from annotator.evaluation.ranks import GoldName, rank_scores
from annotator.methods import METHODS
from annotator.papers.mcnn import PADDING, REACH, UNKNOWN, Inputs, Mcnn, McnnSettings, label_runs
from annotator.papers.normalizers import CosineScorer
from annotator.papers.ranking import Name, RankingNormalizer
from annotator.papers.text import folded, paper_tokens
from annotator.training.materials import Gold, Materials
from annotator.training.papers import sentences
from annotator.training.papers.glove import co_occurrences
from annotator.training.papers.sentences import Text, TrainingText
from dictionaries.medic import read_medic
from nomena.cli import app

GOUT, ASTHMA = "MESH:D006073", "MESH:D001249"


@pytest.fixture(scope="module")
def medic(medic_file):
    return read_medic(medic_file)


def test_numbers_are_folded_and_the_papers_separators_split():
    words = paper_tokens("164 cases (81.6 +/- 6.8) of BRCA1-type gout.").words
    assert " ".join(map(folded, words)) == "num cases ( num + / - num ) of brca1 - type gout ."


@pytest.mark.parametrize("layers", [3, 4])
def test_a_whole_text_scores_each_word_as_its_own_window_would(medic, layers):
    torch.manual_seed(1)
    words = [PADDING, UNKNOWN, "gout", "had"]
    network, inputs = Mcnn(McnnSettings(layers), len(words)).eval(), Inputs(words, medic)
    document = inputs.prepare(
        "Two of the men in the ward had gout for years. None had lung cancer."
    )
    whole = inputs.pack([document])
    scores = network(whole)
    for place in document.places:
        window = slice(place, place + 2 * REACH + 1)
        alone = whole._replace(
            **{k: getattr(whole, k)[window] for k in ("spelling", "words", "lexicon")}
        )
        torch.testing.assert_close(network(alone)[0], scores[place])
    second = document.places[document.tokens.words.index("None")]
    assert document.words[second - REACH : second + 1] == [PADDING] * REACH + ["None"]


def test_postprocessing_drops_a_run_that_starts_inside():
    labels = np.array(["OBI".index(letter) for letter in "OIBOBIBI"])
    assert list(label_runs(labels, legal_only=True)) == [(2, 3), (4, 6), (6, 8)]
    assert list(label_runs(labels, legal_only=False)) == [(1, 2), (2, 3), (4, 6), (6, 8)]


@pytest.fixture
def training_text(medic, tmp_path):
    document = Document("1", "Dry day. Men had podagra today.", spans=(Span(17, 24, "", (GOUT,)),))
    materials = Materials(
        ENTITY_TYPES["disease"],
        [Gold("Toy", [document], [])],
        {},
        [medic],
        torch.device("cpu"),
        tmp_path,
    )
    return lambda: list(map(" ".join, TrainingText(Text.CORPUS | Text.DICTIONARY, materials)))


def test_modified_sentences_use_synonyms_and_the_rest_of_the_dictionary_is_added(training_text):
    lines = training_text()
    assert set(lines[:4]) == {
        "dry day",
        *(f"men had {n} today" for n in ("podagra", "gout", "gouts")),
    }
    assert "marsh fever marsh_fever malaria" in lines


def test_a_mention_has_no_more_replacements_than_the_cap(training_text, monkeypatch):
    monkeypatch.setattr(sentences, "CAP_IN_CORPUS", 1)
    assert sum(line.startswith("men had") for line in training_text()) == 2


def test_the_rank_threshold_counts_names_and_an_exact_match_once(medic):
    names = [Name("sore toe", GOUT), Name("wheeze", ASTHMA), Name("podagra", GOUT)]
    table = np.array([[1, 0], [0, 1], [1, 1], [1, 0.5], [1, 0]], np.float32)
    scorer = CosineScorer(["sore_toe", "wheeze", "podagra", "pain", "toe"], table, names)
    normalizer = RankingNormalizer(medic, names, names, scorer)
    gold = [GoldName("toe pain", frozenset({GOUT})), GoldName("pain", frozenset({ASTHMA}))]
    gold.append(GoldName("Podagra", frozenset({GOUT})))
    assert rank_scores(normalizer, gold)[:3] == [Counts(2, 1, 1), Counts(3, 2, 1), Counts(4, 3, 0)]


def test_glove_weighs_a_pair_by_its_distance_within_a_line(tmp_path):
    (tmp_path / "text").write_text("a b c\nb a\n")
    words, counts = co_occurrences(tmp_path / "text", window=2)
    assert words == ["a", "b", "c"]
    assert counts.toarray().tolist() == [[0, 2, 0.5], [0, 0, 1], [0, 0, 0]]


def test_reproduce_runs_the_systems_asked_for_and_keeps_their_results(data, tmp_path, capfd):
    options = ["--quick", "--format", "jsonl", "--systems", "dnorm,priority-lookup"]
    command = ["reproduce", "--data", str(data), "--work", str(tmp_path), *options]
    app(command, standalone_mode=False)
    first = capfd.readouterr().out
    lines = list(map(json.loads, first.splitlines()))
    assert {line["system"] for line in lines} == {"dnorm", "priority-lookup"} <= METHODS.keys()
    assert lines[2].keys() == {"system", "type", "corpus", "metric", "score"}
    assert (lines[2]["metric"], lines[2]["score"] > 60) == ("rank1_f1", True)

    (tmp_path / "quick" / "models").rename(tmp_path / "elsewhere")
    app(command, standalone_mode=False)
    assert capfd.readouterr().out == first
    assert not (tmp_path / "quick" / "models").exists()
