import pytest

from annotator.documents import Document
from annotator.local_names import LocalName
from annotator.pipeline import Annotator
from annotator.stages import LocalStage

GOUT = "MESH:D006073"


@pytest.fixture
def found(annotator):
    def found(text, *names):
        stage = LocalStage(annotator.stages["disease"], map(LocalName._make, names))
        [result] = Annotator([stage]).annotate([Document("1", text)])
        return [(text[m.start : m.end], *m.link.concepts) for m in result.mentions]

    return found


def test_a_synonym_is_found_in_any_spelling_and_through_its_abbreviation(found):
    text = "Velvet-Toes (VT) are rare. VT fades."
    assert found(text, ("synonym", "velvet toe", GOUT)) == [
        *(("Velvet-Toes", GOUT), ("VT", GOUT), ("VT", GOUT))
    ]


def test_a_match_respects_sentences_and_the_case_of_an_acronym(found):
    names = ("synonym", "velvet toe", GOUT), ("synonym", "WAS", GOUT)
    assert found("The lining was velvet. Toes stayed warm.", *names) == []


def test_a_synonym_overrules_the_dictionary_but_not_a_longer_name_of_it(found):
    text = "Some had fever, and others had yellow fever."
    assert found(text, ("synonym", "fever", GOUT)) == [
        ("fever", GOUT),
        ("yellow fever", "MESH:D015004"),
    ]


def test_a_local_concept_has_synonyms_too(found):
    names = ("synonym", "soft toe", "LOCAL:1"), ("concept", "Velvet toe", "LOCAL:1")
    assert found("We saw soft toe.", *names) == [("soft toe", "LOCAL:1")]


def test_a_synonym_of_a_concept_that_the_release_lacks_is_idle(found):
    assert found("The lining was velvet.", ("synonym", "velvet", "MESH:D0")) == []


def test_a_blocked_name_and_its_abbreviation_are_not_mentions(found):
    text = "Adults with ulcerative colitis (UC) had gout."
    assert found(text, ("block", "Ulcerative Colitis", "")) == [("gout", GOUT)]
