"""The shipped models, through the commands, by the reference scorer that comes with the data."""

import gzip
import json
import lzma
import random
import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from lxml import etree

from annotator.abbreviations import find_definitions
from annotator.documents import Document
from annotator.entity_types import ENTITY_TYPES
from annotator.evaluation.metrics import Comparison, Counts
from annotator.formats.readers import read_records
from annotator.training.data import CORPORA, MEDIC
from nomena.cli import app
from nomena.local import load_annotator

METHODS = (Path(__file__).parents[1] / "docs" / "methods.md").read_text()
RECORDED = re.findall(r"^\| (\w[\w ]*) \| (starter|MEDIC 2017) \|(.*)\|$", METHODS, re.MULTILINE)
COLUMNS = ("mention_f1", "linked_f1", "document_f1", "top1", "top5", "unseen_top1")
LEEWAY = 0.4  # processors that multiply in 16 bits round differently from those that do not
IDS = {"disease": MEDIC, "plant": "taxonomy/taxdump-2024-composite.tar.gz"}


@pytest.fixture
def score(data, tmp_path):
    def score(command, corpus, entity_type, medic=True, seen=()):
        gold, predicted = data / "corpora" / corpus, tmp_path / "predicted.jsonl"
        options = ["--types", entity_type, "--threads", 1, *(["--medic", data / MEDIC] * medic)]
        app(list(map(str, [command, gold, "--output", predicted, *options])), standalone_mode=False)
        mode = "links" if command == "link" else "spans"
        scorer = [sys.executable, data.parent / "tools" / "score.py", mode, gold, predicted]
        options = ["--type", entity_type, "--ids", data / IDS[entity_type], "--seen"]
        options += [data / "corpora" / split for split in seen]
        return json.loads(subprocess.check_output([*scorer, *options]))

    return score


def test_the_manual_records_six_rows_of_figures():
    assert len(RECORDED) == 6


@pytest.mark.parametrize(("name", "dictionary", "cells"), RECORDED, ids=lambda value: value[:12])
def test_the_figures_in_the_manual_hold(score, name, dictionary, cells):
    [corpus] = (corpus for corpus in CORPORA.values() if corpus.name == name)
    *seen, test = map(corpus.files.format, corpus.words)
    entity_type, medic = "plant" if "plants" in test else "disease", dictionary != "starter"
    scores = score("annotate", test, entity_type, medic)
    if entity_type == "disease":
        scores |= score("link", test, entity_type, medic, seen)
    for column, cell in zip(COLUMNS, cells.split("|"), strict=True):
        for recorded in cell.split()[:1]:
            assert scores[column] >= float(recorded) - LEEWAY * (1 + (column == "unseen_top1"))


def test_abbreviations_are_found_as_well_as_by_ab3p(data):
    gold, found = set(), set()
    with gzip.open(data / "abbreviations" / "Ab3P_bioc_gold.xml.gz") as file:
        for number, document in enumerate(etree.parse(file).iter("document")):
            text = " ".join(passage.findtext("text") for passage in document.iter("passage"))
            found |= {(number, d.short, d.long) for d in find_definitions(text)}
            for pair in document.iter("relation"):
                forms = {
                    a.get("id"): a.findtext("text") for a in pair.getparent().iter("annotation")
                }
                roles = {node.get("role"): forms[node.get("refid")] for node in pair.iter("node")}
                gold.add((number, roles["ShortForm"], roles["LongForm"]))
    assert Counts.of(gold, found).f1 >= 89.8


def test_every_awkward_case_holds(data, annotator):
    cases = list(map(json.loads, (data.parent / "cases" / "mentions.jsonl").open()))
    results = annotator.annotate(Document(case["id"], case["text"]) for case in cases)
    for case, result in zip(cases, results, strict=True):
        own = [m for m in result.mentions if m.type == case["type"]]
        found = [(m.start, m.end, set(m.link.concepts)) for m in own]
        assert found == [(e["start"], e["end"], set(e["concepts"])) for e in case["expected"]]


def test_results_depend_on_neither_order_nor_batch_nor_processes(data, tmp_path):
    def annotated(documents, threads):
        (tmp_path / "in").write_text("".join(documents))
        command = [
            sys.executable,
            "-m",
            "nomena",
            "annotate",
            tmp_path / "in",
            "--threads",
            threads,
        ]
        return subprocess.check_output(command).splitlines()

    lines = []
    for name in ("plants", "medicine-1"):
        with lzma.open(data / "unlabeled" / f"{name}.jsonl.xz", "rt") as file:
            lines += islice(file, 500)
    order = random.Random(1).sample(range(len(lines)), len(lines))
    alone = annotated(lines, "1")
    assert annotated([lines[at] for at in order], "2") == [alone[at] for at in order]


def test_our_metrics_equal_the_reference_scorers(score, data, annotator):
    corpus = "s1000/plants-dev.pubtator"
    with (data / "corpora" / corpus).open("rb") as file:
        results = list(annotator.annotate(read_records(file, corpus)))
    vocabulary = annotator.stages["plant"].vocabulary
    ours = Comparison(results, ENTITY_TYPES["plant"], vocabulary).span_scores()
    assert ours.items() <= score("annotate", corpus, "plant", medic=False).items()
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
