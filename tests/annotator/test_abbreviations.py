import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.abbreviations import find_definitions
from annotator.passages import Passage


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("Mice with metastatic melanoma (MM) died.", {"MM": "metastatic melanoma"}),
        ("CD (celiac disease) was ruled out.", {"CD": "celiac disease"}),
        ("We saw heart failure (HF; n = 3) twice.", {"HF": "heart failure"}),
        ("In heart failure [HF, 12%] too.", {"HF": "heart failure"}),
        ("Cases of adrenoleukodystrophy (ALD) rose.", {"ALD": "adrenoleukodystrophy"}),
        ("They took 6-mercaptopurine (6-MP).", {"6-MP": "6-mercaptopurine"}),
        ("A lower quality of life (QoL) followed.", {"QoL": "quality of life"}),
        ("Signs of myotonic dystrophy (DM) appear.", {"DM": "myotonic dystrophy"}),
        ("Rats got 2,4-dinitrophenol (DNP).", {"DNP": "2,4-dinitrophenol"}),
        ("Peak airflow in 1 s (PAF(1)) fell.", {"PAF(1)": "Peak airflow in 1 s"}),
        ("Serum cortisol (C) rose.", {"C": "cortisol"}),
        (
            "It hit the bowel (inflammatory bowel disease, IBD).",
            {"IBD": "inflammatory bowel disease"},
        ),
        (
            "Non-insulin-dependent diabetes (NIDDM) rose.",
            {"NIDDM": "Non-insulin-dependent diabetes"},
        ),
        ("We made the bromide (3b) next.", {}),
        ("Most workers smoked (Marsh et al., 1999).", {}),
        ("Plots differed (P < 0.05) in yield (2019).", {}),
        ("Cats fell ill. Two fleas (CF) were found.", {}),
    ],
)
def test_definitions(text, pairs):
    assert {d.short: d.long for d in find_definitions(text)} == pairs


def expanded(text, part):
    start = text.rindex(part)
    return Passage.of(text).expand(start, start + len(part))


def test_a_short_form_is_expanded_inside_a_longer_name():
    assert expanded("In heart failure (HF), acute HF is rare.", "acute HF") == "acute heart failure"


def test_a_lone_letter_is_defined_but_never_expanded():
    assert expanded("Adrenaline (A) did not help hepatitis A.", "hepatitis A") == "hepatitis A"


def test_a_plural_definition_covers_the_singular():
    assert expanded("Brain tumors (BTs) vary. One BT grew.", "BT") == "Brain tumors"


def test_a_long_form_may_hold_another_short_form():
    text = "Heart failure (HF) and acute HF (AHF) differ. AHF kills."
    assert expanded(text, "AHF") == "acute Heart failure"


def test_an_abbreviated_genus_takes_the_genus_of_its_own_species():
    text = "Allium cepa and Avena sativa grew. A. cepa wilted."
    assert expanded(text, "A. cepa") == "Allium cepa"


@given(st.lists(st.sampled_from(["(", ")", "[", "AB", "a b", "A. bcd", "Abc bcd", " ", "2", ";"])))
def test_uses_are_in_order_and_definitions_fit_the_text(pieces):
    passage = Passage.of("".join(pieces))
    bounds = [at for use in passage.uses for at in (use.start, use.end)]
    assert bounds == sorted(bounds)
    assert all(passage.text[d.start : d.end] == d.long for d in passage.definitions)
