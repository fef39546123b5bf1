import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.keys import name_key
from annotator.tokens import split_words, tokenize


@given(st.text())
def test_offsets_point_into_the_untouched_text(text):
    tokens = tokenize(text)
    assert [text[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)] == tokens.words
    assert tokens.words == split_words(text)


def test_combining_accents_and_soft_hyphens_stay_inside_a_word():
    assert split_words("Sjo\u0308gren \u200c mala\u00adria SCA3") == [
        *("Sjo\u0308gren", "mala\u00adria", "SCA", "3")
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Sjögren’s syndrome", "SJOGREN SYNDROME"),
        ("α-thalassaemia", "alpha thalassemia"),
        ("Type II diabetes", "type 2 diabetes"),
        ("brain tumours", "Brain Tumor"),
        ("neuropathies", "neuropathy"),
        ("potatoes", "potato"),
        ("headaches", "headache"),
        ("cystic\nfibrosis", "cystic fibrosis"),
        ("Mentha × piperita", "Mentha x piperita"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("α-thalassemia", "β-thalassemia"),
        ("type I diabetes", "type II diabetes"),
        ("protein S deficiency", "protein deficiency"),
        ("AIDS", "AID"),
    ],
)
def test_different_names_keep_different_keys(one, other):
    assert name_key(one) != name_key(other)
