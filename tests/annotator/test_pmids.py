import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats import pmids
from annotator.formats.readers import read_pasted
from annotator.formats.records import Reference
from annotator.formats.tally import Tally
from dictionaries.files import InputError
from tests.documents import read

SPELLINGS = [
    *("{}", "PMID: {}", "pmid{}", "PubMed ID {}", "{}.0", "0{}", '"{}"', "[{}]", "{}[pmid] OR"),
    *("https://pubmed.ncbi.nlm.nih.gov/{}/?from=x", "www.ncbi.nlm.nih.gov/pubmed/{}"),
]


def understood(text):
    return [r.id for r in pmids.read_list(text.splitlines()) if isinstance(r, Reference)]


@given(
    st.lists(
        st.tuples(
            st.integers(1000, 999_999_999),
            st.sampled_from(SPELLINGS),
            st.sampled_from([" ", ",", ", ", ";", "\t", "\n", "\r\n", " | ", "\xa0", "，"]),
        ),
        min_size=1,
    )
)
def test_any_spelling_and_any_separator_give_the_pmids(entries):
    pasted = "".join(spelling.format(number) + gap for number, spelling, gap in entries)
    assert read(pasted) == [Reference(str(number)) for number, *_ in entries]


@pytest.mark.parametrize(
    "pasted",
    [
        "Included studies\n23220749",
        "Rows:,1\nExported in 2020\nPMID\n23220749",
        "1. 23220749",
        "12) PMID: 23220749",
        "23,220,749",
        "2.3220749E+07",
        "２３２２０７４９",
    ],
)
def test_what_surrounds_a_pmid_is_no_entry_of_its_own(pasted):
    assert list(pmids.read_list(pasted.splitlines())) == [Reference("23220749")]


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ("PMC123", "PMCID"),
        ("PMCID: 123", "PMCID"),
        ("https://pmc.ncbi.nlm.nih.gov/articles/PMC123/", "PMCID"),
        ("10.1000/123", "DOI"),
        ("doi: 10.1000/12345678", "DOI"),
        ("2.32E+07", "rounded"),
        ("Papers of 2020", "not a PMID"),
        ("0", "not a PMID"),
        ("1.5", "not a PMID"),
    ],
)
def test_other_numbers_are_never_taken_for_pmids(other, reason):
    [record] = pmids.read([other])
    assert reason in record.reason


def test_what_is_not_a_pmid_does_not_take_its_neighbours_along():
    pasted = "11 PMC22, abc, 12\nsee also 23220749\nRoe J, Gout today, 2020, 395, PMID: 10030778."
    assert understood(pasted) == ["11", "12", "23220749", "10030778"]


def test_a_tally_counts_each_pmid_once_and_refuses_too_many():
    tally = Tally(3)
    assert len(list(tally.of(pmids.read(["1 2 1 x5"])))) == 3
    assert (list(tally.pmids), tally.repeats, tally.unreadable) == (["1", "2"], 1, 1)
    with pytest.raises(InputError, match="at most 3 documents"):
        list(tally.of(pmids.read(["3"])))
    with pytest.raises(InputError, match="at most 15 repeats"):
        list(tally.of(pmids.read(["1"] * 20)))


def test_a_file_of_dois_is_reported_and_not_annotated_as_text():
    assert {record.reason for record in read("10.1000/a1\n10.1000/b2\n")} == {
        "This is a DOI, not a PMID."
    }


def test_pasted_columns_give_only_their_pmids():
    assert list(read_pasted("PMID\tYear\n23220749\t2019\n")) == [Reference("23220749")]
