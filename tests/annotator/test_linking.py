import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.documents import Document, Span
from annotator.normalization.search import DEPTH, Search
from nomena.local import load_annotator

GOUT, GARLIC = "MESH:D006073", "NCBITaxon:4682"


@pytest.fixture(scope="module")
def small(medic_file, taxdump_file):
    return load_annotator(medic=medic_file, taxdump=taxdump_file)


@pytest.fixture
def link(small):
    def link(text, name=None, label="Disease"):
        start = text.rindex(name or text)
        span = Span(start, start + len(name or text), label)
        [result] = small.link([Document("1", text, spans=(span,))])
        return result.mentions[0].link

    return link


def test_an_exact_match_says_which_name_matched(link):
    found = link("podagra")
    best = found.candidates[0]
    assert (found.method, found.concepts) == ("exact", (GOUT,))
    assert (best.id, best.name, best.matched) == (GOUT, "Gout", "Podagra")
    assert 0.5 < best.score <= sum(candidate.score for candidate in found.candidates) < 1.01


def test_candidates_are_up_to_ten_distinct_concepts_best_first(annotator):
    for found in annotator.normalize(
        ["cancer", "sore knees", "liver and kidney injury"], "disease"
    ):
        scores = [candidate.score for candidate in found.candidates]
        assert len({candidate.id for candidate in found.candidates}) == len(scores) == 10
        assert scores == sorted(scores, reverse=True)


def test_a_misspelling_is_linked_by_similarity(link):
    found = link("bronchial astma")
    assert (found.method, found.concepts) == ("vector", ("MESH:D001249",))


@pytest.mark.parametrize("name", ["stainless steel bracket", "???"])
def test_an_unrelated_name_has_no_concept(link, name):
    assert (link(name).method, link(name).concepts) == ("none", ())


def test_the_texts_own_definition_beats_the_dictionarys_acronym(link):
    assert link("GC").concepts == ("MESH:D005776",)
    defined = link("In gastric cancer (GC), GC spreads.", "GC")
    assert (defined.method, defined.concepts) == ("abbreviation", ("MESH:D013274",))


def test_a_composite_has_a_concept_for_each_part(link):
    found = link("gastric, ovarian or lung cancers")
    assert (found.method, found.concepts) == (
        "composite",
        ("MESH:D013274", "MESH:D010051", "MESH:D008175"),
    )


def test_learned_names_never_point_outside_the_release(small):
    [found] = small.normalize(["breast cancer"], "disease")
    assert all(small.stages["disease"].vocabulary.get(c.id) for c in found.candidates)


@pytest.mark.parametrize(
    ("text", "name", "concepts"),
    [
        ("Allium sativum was dried. A. sativum was milled.", "A. sativum", (GARLIC,)),
        ("A. sativum was milled.", "A. sativum", (GARLIC,)),
        ("Of all Helianthus, H. petiolaris is best.", "H. petiolaris", ("NCBITaxon:4234",)),
        ("Of all Hydrangea, H. petiolaris is best.", "H. petiolaris", ("NCBITaxon:23110",)),
        ("H. petiolaris is best.", "H. petiolaris", ()),
    ],
)
def test_an_abbreviated_genus_is_settled_by_the_text_or_left_open(link, text, name, concepts):
    assert link(text, name, "Plant").concepts == concepts


def test_a_species_that_the_release_lacks_does_not_take_a_relatives_id(link):
    assert link("Allium ursinum", label="Plant").concepts == ()


def test_a_corpuss_narrower_reading_needs_a_cue_in_the_text(annotator):
    def name(text):
        [result] = annotator.link([Document("1", text, spans=(Span(0, 9, "Disease"),))])
        return result.mentions[0].link.candidates[0].name

    assert name("Hepatitis spread through the wells.") == "Hepatitis"
    assert name("Hepatitis followed the drug.") == "Chemical and Drug Induced Liver Injury"


def test_a_corpuss_broader_reading_needs_no_cue(annotator):
    [found] = annotator.normalize(["anxiety"], "disease")
    assert found.concepts == ("MESH:D001008",)


@pytest.mark.parametrize(
    ("name", "taxon"),
    [
        ("Radix Astragali", "Astragalus"),
        ("Coptidis Rhizoma", "Coptis"),
        ("Radix Salviae Miltiorrhizae", "Salvia miltiorrhiza"),
        ("Mentha spicata L.", "Mentha spicata"),
        ("Rubus spp.", "Rubus"),
        ("Mentha \u00d7piperita", "Mentha x piperita"),
        ("Fragaria ananassa", "Fragaria x ananassa"),
        ("Brassica rapa ssp. pekinensis", "Brassica rapa subsp. pekinensis"),
        ("Allium cepa var. inventum", "Allium cepa"),
        ("aqueous extract of garlic bulbs", "Allium sativum"),
        ("Arabiopsis thaliana", "Arabidopsis thaliana"),
        ("pomegranate", "Punica granatum"),
        ("Tobacco mosaic virus", None),
        ("emerald ash borer", None),
    ],
)
def test_a_plant_is_found_in_the_ways_that_people_write_it(annotator, name, taxon):
    [found] = annotator.normalize([name], "plant")
    assert [candidate.name for candidate in found.chosen] == [taxon] * bool(taxon)


def test_an_extracts_abbreviation_is_linked_to_its_plant(link):
    text = "We gave Allium sativum bulb extract (ASE). ASE helped."
    assert link(text, "ASE", "Plant").concepts == (GARLIC,)


def test_an_initial_that_the_text_uses_for_another_genus_is_not_read_as_a_plants(link):
    text = "Aedes aegypti bit. A. aegypti and A. sativum flew."
    assert link(text, "A. sativum", "Plant").concepts == ()


def test_the_documents_other_names_raise_a_doubtful_candidate(annotator):
    def chance(*others):
        links = normalizer.normalize(["renal impairment", *others], ["a text"] * (1 + len(others)))
        return next(c.score for c in links[0].candidates if c.name == "Renal Insufficiency")

    normalizer = annotator.stages["disease"].normalizer
    assert chance("renal insufficiency") > chance()


@given(st.integers(1, 3000), st.integers(0, 99))
@settings(max_examples=15)
def test_the_search_finds_the_nearest_name_and_no_concept_twice(count, seed):
    rng = np.random.default_rng(seed)
    vectors = rng.choice(np.array([-1, 1], np.int8), (count, 64))
    concepts = np.sort(rng.integers(count // 3 + 1, size=count, dtype=np.int32))
    asked = rng.integers(count, size=3)
    found = Search(vectors, concepts, torch.device("cpu")).nearest(vectors[asked])
    assert found[:, 0].tolist() == asked.tolist()
    for names in found:
        assert len(set(concepts[names[names >= 0]])) == min(DEPTH, len(set(concepts)))
