"""Counts, filters and pairs. The mentions are given, so that no model decides the answers."""

import csv
import io
import json
import math
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.documents import Document
from portal.jobs.chunks import cancel
from portal.jobs.submission import submit
from portal.overviews.hierarchy import hierarchy_of
from portal.releases.models import Concept
from tests.portal.marked import (
    ALLIUM,
    ASTHMA,
    GARLIC,
    GOUT,
    LUNG,
    NEOPLASMS,
    ONION,
    OVARIAN,
    annotate,
    marked_job,
)

TEXTS = [
    "2001 Garlic eased gout. Garlic eased gout again.",
    "2005 Onion was eaten. Later they had gout and lung cancer.",
    "2010 Garlic and onion extracts slowed lung and ovarian cancer.",
    "Nobody with asthma or with Sjögren's flux was treated.",
    "2020 It rained.",
]


@pytest.fixture
def job(owner):
    return marked_job(owner, TEXTS)


@pytest.fixture
def get(job, call, viewer):
    client = call(viewer)
    return lambda path: client.get(f"/api/v1/jobs/{job.pk}/{path}")


def columns(reply, *names):
    return [tuple(row[name] for name in names) for row in reply.json()["results"]]


def test_concepts_are_ranked_by_their_documents(get):
    assert columns(get("concepts/"), "id", "documents", "mentions") == [
        *((GOUT, 2, 3), (LUNG, 2, 2), (ASTHMA, 1, 1), (OVARIAN, 1, 1)),
        *((GARLIC, 2, 3), (ONION, 2, 2)),
    ]


def test_a_roll_up_counts_a_document_once(get):
    reply = get("concepts/?disease_level=category&plant_level=genus")
    assert columns(reply, "name", "documents") == [
        *(("Gout", 2), ("Neoplasms", 2), ("Asthma", 1), ("Allium", 3))
    ]


def test_a_cycle_in_the_hierarchy_is_walked_once(job, get):
    hierarchy_of.cache_clear()
    Concept.objects.filter(identifier=NEOPLASMS).update(parents=["MESH:C", LUNG])
    try:
        reply = get(f"concepts/?type=disease&disease_level=category&concept={LUNG}")
        assert columns(reply, "id", "documents", "mentions") == [(NEOPLASMS, 2, 3)]
    finally:
        hierarchy_of.cache_clear()


def test_a_job_of_one_type_has_an_empty_map(owner, browse):
    job = submit(owner, [Document("1", "Gout.")], choices={"types": ["disease"]})
    page = browse(owner).get(f"{annotate(job).get_absolute_url()}map/?plant_level=genus")
    assert "The map needs both" in page.text


def test_a_concept_with_nothing_at_the_level_stays_as_it_is(get):
    assert columns(get("concepts/?type=plant&plant_level=order"), "id") == [(GARLIC,), (ONION,)]


def test_a_concept_filter_narrows_its_own_type_and_picks_documents_for_the_other(get):
    assert columns(get(f"concepts/?concept={NEOPLASMS}"), "id", "documents") == [
        *((LUNG, 2), (OVARIAN, 1), (ONION, 2), (GARLIC, 1))
    ]


@pytest.mark.parametrize(
    ("query", "positions"),
    [
        ("", [1, 2, 3, 4, 5]),
        (f"concept={NEOPLASMS}", [2, 3]),
        (f"concept={ALLIUM}&concept={GOUT}", [1, 2]),
        ("concept=NCBITaxon:999001", [1, 3]),  # merged into garlic
        ("concept=nothing", []),
        ("type=plant", [1, 2, 3]),
        (f"type=plant&concept={GOUT}", [1, 2]),
        ("min_score=0.6", [1, 2, 3]),
        (f"min_score=0.8&concept={NEOPLASMS}", [2]),
        ("year_from=2005", [2, 3, 5]),
        ("year_to=2005", [1, 2]),
        ("q=EXTRACT+slowing", [3]),
        ("q=sjogren", [4]),
        ("q=garlic+rained", []),
        ("q=2020", [5]),
        ("q=&type=&min_score=", [1, 2, 3, 4, 5]),
    ],
)
def test_filters_pick_the_same_documents_everywhere(job, get, browse, viewer, query, positions):
    assert [at for (at,) in columns(get(f"documents/?{query}"), "position")] == positions
    exported = get(f"export/jsonl/?{query}").streaming_content
    assert [int(json.loads(line)["id"]) for line in exported] == positions
    page = browse(viewer).get(f"{job.get_absolute_url()}?{query}")
    assert [card["row"].position for card in page.context["cards"]] == positions


def test_a_filtered_list_is_paged_by_cursor_both_ways(get, call, viewer):
    first = get("documents/?year_from=2002&page_size=2").json()
    second = call(viewer).get(first["next"])
    assert (columns(second, "position"), second.json()["next"]) == ([(5,)], None)
    assert call(viewer).get(second.json()["previous"]).json()["results"] == first["results"]


def test_an_export_leaves_out_the_mentions_that_a_filter_does_and_says_so(get):
    [line] = get("export/jsonl/?type=disease&min_score=0.8&q=eaten").streaming_content
    document = json.loads(line)
    assert [mention["text"] for mention in document["mentions"]] == ["gout", "lung cancer"]
    assert document["provenance"]["filter"] == "type=disease&min_score=0.8&q=eaten"
    assert document["provenance"]["disease_release"].startswith("MEDIC (2020-03-03), sha256 ")


@pytest.mark.parametrize("query", ["min_score=2", "year_to=soon", "type=gene", "q=%00"])
def test_a_bad_filter_is_named(job, get, browse, viewer, query):
    assert get(f"documents/?{query}").json()["detail"].startswith(query.partition("=")[0])
    assert browse(viewer).get(f"{job.get_absolute_url()}map/?{query}").status_code == 400


def test_a_pair_counts_documents_and_not_sentences(get):
    assert columns(get("pairs/?sort=plant"), "plant", "disease", "documents") == [
        *((ONION, LUNG, 1), (ONION, OVARIAN, 1)),
        *((GARLIC, GOUT, 1), (GARLIC, LUNG, 1), (GARLIC, OVARIAN, 1)),
    ]


def test_the_abstract_is_a_wider_scope(get):
    found = columns(get("pairs/?scope=abstract"), "plant", "disease", "documents", "association")
    assert found[0] == (ONION, LUNG, 2, round(math.log2(2.5 / (2 * 2 / 3 + 0.5)), 2))
    assert (ONION, GOUT) in [pair[:2] for pair in found]


def test_a_concept_filter_leaves_a_pairs_association_as_it_is(get):
    everything = get("pairs/?sort=association").json()["results"]
    narrowed = get(f"pairs/?sort=association&concept={GARLIC}").json()["results"]
    assert narrowed == [pair for pair in everything if pair["plant"] == GARLIC]
    assert narrowed[0]["disease"] == GOUT


@pytest.mark.parametrize(
    "view", ["", "scope=abstract", "scope=abstract&plant_level=genus&disease_level=category"]
)
def test_every_pair_has_as_many_documents_of_evidence_as_it_counts(get, view):
    for plant, disease, count in columns(get(f"pairs/?{view}"), "plant", "disease", "documents"):
        assert get(f"evidence/?{view}&plant={plant}&disease={disease}").json()["count"] == count


def test_too_many_pairs_are_refused(get, monkeypatch):
    monkeypatch.setattr("portal.overviews.pairs.MAX_MEETINGS", 6)
    assert get("pairs/").status_code == 200
    assert "count within sentences" in get("pairs/?scope=abstract").json()["detail"]


def test_evidence_is_the_sentences_that_have_the_pair(get):
    [found] = get(f"evidence/?plant={ONION}&disease={GOUT}&scope=abstract").json()["results"]
    assert [sentence["text"] for sentence in found["sentences"]] == [
        *("2005 Onion was eaten.", "Later they had gout and lung cancer.")
    ]


def test_evidence_follows_an_old_id(get):
    Concept.objects.filter(identifier=GOUT).update(alternative_ids=["OMIM:1"])
    assert columns(get(f"evidence/?plant={GARLIC}&disease=OMIM:1"), "position") == [(1,)]


@pytest.mark.parametrize("plant", ["NCBITaxon:0", "a%0Ab"])
def test_an_unknown_concept_has_no_evidence(job, get, browse, viewer, plant):
    asked = f"evidence/?plant={plant}&disease={GOUT}"
    assert get(asked).status_code == 404
    assert browse(viewer).get(f"{job.get_absolute_url()}map/{asked}").status_code == 404


def test_the_tables_are_spreadsheets(get):
    def rows(path):
        text = get(path).getvalue().decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    assert rows("concepts/export/csv/?type=plant&plant_level=genus")[0]["documents"] == "3"
    assert rows("pairs/export/csv/?scope=abstract")[0]["plant_name"] == "Allium cepa"
    assert get("pairs/export/xlsx/").getvalue().startswith(b"PK")
    assert get("pairs/export/jsonl/").status_code == 404


def test_a_concept_is_followed_through_its_project_and_no_other(job, get, owner, outsider):
    other = marked_job(owner, ["Allium sativum, or GARLIC."])
    marked_job(outsider, ["Garlic, allium sativum."])
    found = get(f"concepts/{GARLIC}/").json()
    assert [tuple(own.values()) for own in found["jobs"]] == [
        *((str(job.pk), 2, 3), (str(other.pk), 1, 2))
    ]
    assert [tuple(own.values()) for own in found["spellings"]] == [
        *(("Garlic", 4), ("Allium sativum", 1))
    ]


def test_a_dictionarys_concept_lists_only_the_visitors_own_jobs(job, browse, viewer, outsider):
    address = Concept.objects.get(identifier=ALLIUM).get_absolute_url()
    assert [job.name in browse(user).get(address).text for user in (viewer, outsider)] == [
        *(True, False)
    ]


def test_a_spelling_leads_to_its_mentions(job, browse, viewer):
    page = browse(viewer).get(f"{job.get_absolute_url()}concepts/{GARLIC}/").text
    address = re.search(r'href="([^"]+/alike/\d+/)"', page)[1]
    assert "3 like mentions in 2 documents" in browse(viewer).get(address).text


def test_a_typed_name_becomes_an_address_with_its_id(job, browse, viewer):
    address = f"{job.get_absolute_url()}overview/"
    assert browse(viewer).get(f"{address}?find=cancer&q=").url == f"{address}?concept={NEOPLASMS}"
    missing = browse(viewer).get(f"{address}?find=malaria", follow=True)
    assert "This job has no concept named “malaria”" in missing.text


def test_counts_grow_as_chunks_are_stored(owner, call):
    seen = []

    def look(job):
        address = f"/api/v1/jobs/{job.pk}/pairs/?q=eased"
        seen.append(columns(call(owner).get(address), "documents"))

    marked_job(owner, ["Garlic eased gout."] * 450, between=look)
    assert seen == [[(200,)], [(400,)], [(450,)]]


@pytest.mark.parametrize(
    "page", ["", "overview/", "map/", "review/", "corrections/", f"concepts/{GOUT}/"]
)
def test_a_page_makes_as_many_queries_for_a_larger_job(owner, browse, page):
    def queries(job):
        client = browse(owner)
        client.get(job.get_absolute_url() + page)
        with CaptureQueriesContext(connection) as made:
            assert client.get(job.get_absolute_url() + page).status_code == 200
        return len(made)

    assert queries(marked_job(owner, TEXTS)) == queries(marked_job(owner, TEXTS * 50))


@pytest.mark.parametrize("texts", [["It rained."], ["Garlic."], ["A flux."]])
def test_a_job_with_nothing_to_count_has_its_pages(owner, browse, texts):
    address = marked_job(owner, texts).get_absolute_url()
    evidence = f"map/evidence/?plant={GARLIC}&disease={GOUT}"
    for page in ("overview/", "map/", "review/", f"concepts/{GOUT}/", evidence):
        assert browse(owner).get(address + page).status_code == 200


@pytest.mark.parametrize("records", [[], [Document("1", "Gout.")]], ids=["search", "documents"])
def test_a_job_that_was_cancelled_before_it_began_has_every_view(owner, browse, call, records):
    cancel(job := submit(owner, records, query="gout"))
    filters = f"?concept={GOUT}&q=gout&reviewed=1&min_score=0.5&plant_level=genus"
    both = [f"concepts/{GOUT}/", "export/csv/", "corrections/"]
    pair = f"evidence/?plant={GARLIC}&disease={GOUT}"
    for client, address, views in (
        (
            browse(owner),
            job.get_absolute_url(),
            ["", "overview/", "map/", "review/", f"map/{pair}"],
        ),
        (
            call(owner),
            f"/api/v1/jobs/{job.pk}/",
            ["documents/", "concepts/", "pairs/", "queue/", pair],
        ),
    ):
        for view in (*both, *views):
            for asked in (view, view if "?" in view else view + filters):
                assert client.get(address + asked).status_code == 200, asked
