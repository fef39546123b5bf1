"""The shipped models, through the commands, by the reference scorer that comes with the data."""

import json
import subprocess
import sys

import pytest

from annotator.entity_types import ENTITY_TYPES
from annotator.evaluation.metrics import Comparison
from annotator.formats.readers import read_records
from nomena.cli import app
from nomena.local import load_annotator

NCBI, CDR = "ncbi/NCBItestset_corpus.txt", "cdr/CDR_TestSet.PubTator.txt"
MEDIC = "medic/CTD_diseases-2017-06-06.tsv.gz"
IDS = {"disease": MEDIC, "plant": "taxonomy/taxdump-2013-viridiplantae.tar.gz"}


@pytest.fixture
def score(data, tmp_path):
    def score(command, corpus, entity_type):
        gold, predicted = data / "corpora" / corpus, tmp_path / "predicted.jsonl"
        options = ["--medic", data / MEDIC] if command == "link" else []
        app(list(map(str, [command, gold, "--output", predicted, *options])), standalone_mode=False)
        mode = "links" if command == "link" else "spans"
        scorer = [sys.executable, data.parent / "tools" / "score.py", mode, gold, predicted]
        options = ["--type", entity_type, "--ids", data / IDS[entity_type]]
        return json.loads(subprocess.check_output([*scorer, *options]))

    return score


@pytest.mark.parametrize(
    ("command", "corpus", "entity_type", "metric", "floor"),
    [
        ("annotate", NCBI, "disease", "mention_f1", 84),
        ("annotate", CDR, "disease", "mention_f1", 86),
        ("annotate", "s1000/plants-test.pubtator", "plant", "linked_f1", 70),
        ("link", NCBI, "disease", "top1", 87),
        ("link", CDR, "disease", "top1", 92),
    ],
)
def test_accuracy_holds(score, command, corpus, entity_type, metric, floor):
    assert score(command, corpus, entity_type)[metric] >= floor


def test_our_metrics_equal_the_reference_scorers(score, data, annotator):
    corpus = "s1000/plants-dev.pubtator"
    with (data / "corpora" / corpus).open("rb") as file:
        results = list(annotator.annotate(read_records(file, corpus)))
    vocabulary = annotator.stages["plant"].vocabulary
    ours = Comparison(results, ENTITY_TYPES["plant"], vocabulary).span_scores()
    assert ours.items() <= score("annotate", corpus, "plant").items()
    assert len(ours) == 9


def test_our_linking_metrics_equal_the_reference_scorers(score, data):
    corpus = "ncbi/NCBIdevelopset_corpus.txt"
    annotator = load_annotator(["disease"], medic=data / MEDIC)
    with (data / "corpora" / corpus).open("rb") as file:
        results = list(annotator.link(read_records(file, corpus)))
    vocabulary = annotator.stages["disease"].vocabulary
    ours = Comparison(results, ENTITY_TYPES["disease"], vocabulary).link_scores()
    theirs = score("link", corpus, "disease")
    for metric in ("top1", "top5", "exact_set", "unseen_top1"):
        assert ours[metric] == theirs[metric]
