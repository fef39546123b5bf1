import itertools
from collections import Counter
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.devices import choose_device
from annotator.documents import Document
from annotator.pipeline import Annotator
from dictionaries.files import InputError
from nomena.local import load_annotator
from portal.jobs.example import EXAMPLE

TEXTS = [
    EXAMPLE.text,
    "Wheat and barley were sown early.",
    "Six children had asthma",
    "malaria was common in the village.",
]


def mentions(annotator, text):
    [result] = annotator.annotate([Document("1", text)])
    return [(text[m.start : m.end], m.type, *m.link.concepts) for m in result.mentions]


def test_diseases_and_plants_are_found_and_linked(annotator):
    assert mentions(annotator, "Garlic eased gout.") == [
        ("Garlic", "plant", "NCBITaxon:4682"),
        ("gout", "disease", "MESH:D006073"),
    ]


def test_a_defined_abbreviation_is_found_wherever_it_is_used(annotator):
    text = "We treated adults with ulcerative colitis (UC). UC relapsed in nine."
    assert mentions(annotator, text) == [
        (name, "disease", "MESH:D003093") for name in ("ulcerative colitis", "UC", "UC")
    ]


def test_an_abbreviated_genus_links_to_its_species_and_the_authority_is_left_out(annotator):
    text = "Leaves of Mentha spicata L. were dried. Later M. spicata was milled."
    assert mentions(annotator, text) == [
        (name, "plant", "NCBITaxon:29719") for name in ("Mentha spicata", "M. spicata")
    ]


def test_the_initial_of_an_abbreviated_genus_is_no_mention(annotator):
    text = "Mycobacterium tuberculosis was cultured. A mutant of M. tuberculosis grew slowly."
    assert all(len(name) > 1 for name, *_ in mentions(annotator, text))


def test_the_troubles_of_plants_are_not_diseases(annotator):
    text = (
        "Transgenic seedlings resisted dehydration, and leaf senescence was delayed in the mutant."
    )
    assert mentions(annotator, text) == []


@pytest.mark.parametrize(
    ("text", "plants"),
    [
        ("Plants were inoculated with Cucumber mosaic virus in May.", []),
        ("Danio rerio was kept in tanks. D. rerio grew well.", []),
        ("Blood pressure rose in the second week.", []),
        ("Mice were given Radix Astragali for a week.", ["Radix Astragali"]),
    ],
)
def test_a_plants_name_needs_its_context(annotator, text, plants):
    assert [name for name, kind, *_ in mentions(annotator, text) if kind == "plant"] == plants


def test_a_result_does_not_depend_on_its_batch(annotator):
    documents = [Document(str(number), text) for number, text in enumerate(TEXTS)]
    alone = [result for document in documents for result in annotator.annotate([document])]
    assert list(annotator.annotate(reversed(documents))) == alone[::-1]


@settings(max_examples=40)
@given(st.lists(st.text() | st.sampled_from(TEXTS[1:]), max_size=4).map(" ".join))
def test_any_text_comes_back_unchanged_with_mentions_inside_it(annotator, text):
    [result] = annotator.annotate([Document("1", text)])
    assert result.document.text == text
    assert all(0 <= m.start < m.end <= len(text) for m in result.mentions)
    assert all(a.start <= b.start for a, b in itertools.pairwise(result.mentions))


def test_a_text_past_the_longest_run_is_read_in_parts(annotator):
    text = "We treated adults with ulcerative colitis (UC). " + "Some had gout in May. " * 9000
    found = Counter(name for name, *_ in mentions(annotator, text))
    assert found == {"ulcerative colitis": 1, "UC": 1, "gout": 9000}


@pytest.mark.parametrize("piece", ["a", "(", "(a", "(AB) ", "A. ", "a (A), ", "-", "1,"])
def test_half_a_megabyte_of_one_thing_is_annotated(annotator, piece):
    text = "Some had gout. " + piece * (500_000 // len(piece))
    assert mentions(annotator, text)[0][0] == "gout"


def test_a_batch_that_runs_out_of_memory_is_halved(annotator, monkeypatch):
    def recognize(passages):
        if len(passages) > 1:
            raise torch.OutOfMemoryError
        return unlimited(passages)

    documents = [Document(str(number), text) for number, text in enumerate(TEXTS[:3])]
    expected, recognizer = list(annotator.annotate(documents)), annotator.stages["plant"].recognizer
    unlimited = recognizer.recognize
    monkeypatch.setattr(recognizer, "recognize", recognize)
    assert list(annotator.annotate(documents)) == expected


def test_the_schedule_for_a_gpu_gives_the_same_results(annotator):
    def as_if_on_cuda(stage):
        parts = {name: getattr(stage, name) for name in ("type", "recognizer", "normalizer")}
        return SimpleNamespace(device=torch.device("cuda"), **parts)

    documents = [Document(str(number), text) for number, text in enumerate(TEXTS)]
    overlapped = Annotator(map(as_if_on_cuda, annotator.stages.values()))
    assert list(overlapped.annotate(documents)) == list(annotator.annotate(documents))


def test_the_device_is_cuda_where_there_is_one_and_the_results_agree(annotator):
    if torch.cuda.is_available():
        assert choose_device().type == "cuda"
    else:
        with pytest.raises(InputError, match="no CUDA device"):
            choose_device("cuda")
    chosen = load_annotator(device="auto")
    assert [mentions(chosen, text) for text in TEXTS] == [mentions(annotator, t) for t in TEXTS]
