import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["Gout fell.", "Did it rise?", "It did (see Fig. 2).", "mRNA was low."],
        ["Panax ginseng C.A. Mey. and Rosa spp. Linn were dried.", "A. sativum was not."],
        ["Doses rose, e.g. Twice a day vs. Once, by 0.5 mg. in all."],
        ['They said "no."', "β-thalassemia was rare."],
    ],
)
def test_a_stop_ends_a_sentence_unless_it_shortens_a_word(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_an_empty_line_ends_a_sentence_and_a_line_break_does_not():
    assert sentence_spans("Title\r\n\r\nCystic\nfibrosis") == [(0, 5), (9, 24)]


@given(st.text("aA.?) \n", max_size=30))
def test_sentences_leave_out_only_white_space(text):
    kept = "".join(text[start:end] for start, end in sentence_spans(text))
    assert "".join(kept.split()) == "".join(text.split())
