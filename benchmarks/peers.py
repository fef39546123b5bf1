"""The systems that Nomena is measured beside, each as a function from a text to its spans."""

import logging
from collections.abc import Callable
from pathlib import Path

import torch

from dictionaries.vocabulary import Vocabulary

Finder = Callable[[str], set[tuple[int, int]]]
_BERT_PIECES = 300


def gilda(vocabulary: Vocabulary) -> Finder:
    from gilda import Grounder, Term, ner, process

    logging.getLogger("gilda").setLevel(logging.ERROR)
    terms = [
        Term(key, name, *c.id.split(":", 1), c.name, "synonym" if place else "name", "medic")
        for c in vocabulary.concepts
        for place, name in enumerate(c.names)
        if (key := process.normalize(name)).strip()
    ]
    grounder = Grounder(terms)
    grounder.gilda_disambiguators = {}  # else it downloads its models
    return lambda text: {(a.start, a.end) for a in ner.annotate(text, grounder=grounder)}


def oger(vocabulary: Vocabulary, scratch: Path) -> Finder:
    from oger.ctrl.parameters import ERParams
    from oger.er.entity_recognition import EntityRecognizer

    terms = scratch / "terms.tsv"
    rows = (
        ("-", "medic", c.id, n, c.name, "disease") for c in vocabulary.concepts for n in c.names
    )
    terms.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    recognizer = EntityRecognizer(ERParams(path=str(terms)))
    return lambda text: {span for span, _ in recognizer.recognize_entities(text)}


def bert_base() -> Finder:
    """A forward pass with random weights: the least that a BioBERT tagger costs."""
    layer = torch.nn.TransformerEncoderLayer(768, 12, 3072, activation="gelu", batch_first=True)
    encoder, pieces = (
        torch.nn.TransformerEncoder(layer, 12).eval(),
        torch.randn(1, _BERT_PIECES, 768),
    )

    def find(_: str) -> set[tuple[int, int]]:
        with torch.inference_mode():
            encoder(pieces)
        return set()

    return find
