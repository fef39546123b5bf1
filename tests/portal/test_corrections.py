import json
from collections import Counter

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.documents import Document
from annotator.entity_types import ENTITY_TYPES
from portal.corpora.models import Corpus
from portal.corrections.deciding import decide, undo
from portal.corrections.saving import save_corpus
from portal.jobs import results
from portal.jobs.submission import rerun, submit
from portal.overviews.counts import all_concept_counts
from portal.overviews.filters import Filters
from portal.overviews.selection import Selection
from portal.releases.managing import activate
from portal.releases.models import Release
from tests.portal.marked import (
    ASTHMA,
    GARLIC,
    GOUT,
    LUNG,
    MALARIA,
    ONION,
    WORDS,
    annotate,
    marked_job,
)
from tests.portal.shortcuts import concepts_of

TEXTS = [
    "Garlic eased gout, but not ague.",
    "Gout or asthma, 🌿 ague or plague.",
    "Ague and a flux.",
]
GOUT_IN_FIRST = {"position": 1, "type": "disease", "start": 13}
PREDICTED = [("Garlic", GARLIC), ("gout", GOUT), ("Gout", GOUT), ("asthma", ASTHMA), ("flux",)]


@pytest.fixture
def job(owner):
    return marked_job(owner, TEXTS)


@pytest.fixture
def api(job, call, editor):
    client = call(editor)

    def api(path, body=None):
        address = f"/api/v1/jobs/{job.pk}/{path}"
        return client.get(address) if body is None else client.post(address, body)

    return api


def counts(job):
    job.refresh_from_db()
    found = all_concept_counts(Selection(job, Filters()), dict.fromkeys(ENTITY_TYPES, ""))
    return {row.id: row.mentions for row in found}


def test_a_rejection_shows_in_counts_and_exports_and_leaves_the_prediction(job, api):
    made = api("corrections/", {"decision": "reject"} | GOUT_IN_FIRST).json()
    assert (made["user"], made["text"], made["count"]) == ("editor", "gout", 1)
    assert counts(job)[GOUT] == 1
    assert concepts_of(job) == [PREDICTED[0], *PREDICTED[2:]]
    assert len(results.load(results.rows_at(job, [1]))[0].mentions) == 2


def test_a_chosen_concept_comes_first_and_the_models_candidates_follow(api):
    api("corrections/", {"decision": "link", "concepts": [LUNG]} | GOUT_IN_FIRST)
    mention = json.loads(next(api("export/jsonl/").streaming_content))["mentions"][1]
    assert (mention["method"], mention["concepts"]) == ("corrected", [LUNG])
    assert [(c["id"], c["score"]) for c in mention["candidates"]] == [
        *((LUNG, 1), (GOUT, 0.9), (MALARIA, 0.01))
    ]


def test_one_decision_serves_every_like_mention_and_is_undone_as_one(job, api):
    made = api("corrections/", {"decision": "reject", "everywhere": True} | GOUT_IN_FIRST).json()
    assert (made["count"], GOUT in counts(job)) == (2, False)
    assert api(f"corrections/{made['id']}/undo/", {}).json()["undone_by"] == "editor"
    assert (counts(job)[GOUT], concepts_of(job)) == (2, PREDICTED)


def test_a_mention_that_was_decided_on_its_own_is_not_like_the_others(job, editor):
    decide(job, editor, "accept", 2, type="disease", start=0)
    decide(job, editor, "reject", **GOUT_IN_FIRST, everywhere=True)
    assert [found for found in concepts_of(job) if GOUT in found] == [("Gout", GOUT)]


def test_added_words_are_found_as_whole_words_throughout_the_job(job, editor):
    place = {"type": "disease", "start": 27, "end": 31}
    decide(job, editor, "add", 1, **place, concepts=[MALARIA], everywhere=True)
    assert [text for text, *ids in concepts_of(job) if MALARIA in ids] == ["ague", "ague", "Ague"]
    assert counts(job)[MALARIA] == 3


def test_an_added_mention_replaces_what_it_overlaps_of_its_own_type(job, editor):
    decide(job, editor, "add", 1, type="disease", start=0, end=17, concepts=[LUNG])
    assert concepts_of(job)[:2] == [("Garlic", GARLIC), ("Garlic eased gout", LUNG)]
    assert counts(job) == {LUNG: 1, GOUT: 1, ASTHMA: 1, GARLIC: 1}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"decision": "accept", "start": 14}, "no such mention"),
        ({"decision": "accept", "position": 9}, "no annotated document"),
        ({"decision": "link"}, "concepts: This decision needs it"),
        ({"decision": "link", "concepts": [ONION]}, "disease dictionary has no concept"),
        ({"decision": "add", "end": 99, "concepts": []}, "of its document's text"),
        ({"decision": "add", "end": 13, "concepts": []}, "of its document's text"),
    ],
)
def test_a_bad_decision_says_why_and_changes_nothing(job, api, body, cause):
    assert cause in api("corrections/", GOUT_IN_FIRST | body).json()["detail"]
    assert not job.corrections.exists()


def test_the_queue_starts_with_the_least_certain_and_loses_what_is_decided(job, api, editor):
    def queued(query=""):
        return [(i["text"].lower(), i["mentions"]) for i in api(f"queue/{query}").json()["results"]]

    assert queued() == [("asthma", 1), ("flux", 1), ("gout", 2), ("garlic", 1)]
    assert queued("?order=frequent&type=disease")[0] == ("gout", 2)
    decide(job, editor, "accept", **GOUT_IN_FIRST)
    decide(job, editor, "review", 3)
    assert queued() == [("asthma", 1), ("gout", 1), ("garlic", 1)]


def test_corrections_survive_a_rerun_that_predicts_otherwise(job, editor, newer):
    decide(job, editor, "reject", 2, type="disease", start=8)
    decide(job, editor, "review", 1)
    undo(decide(job, editor, "reject", 3, type="disease", start=11), editor)
    activate(newer)
    again = rerun(job, editor)
    assert counts(again) == {}
    annotate(again, WORDS | {"ague": WORDS["asthma"], "gout": WORDS["lung cancer"]})
    assert concepts_of(again) == [
        *(("Garlic", GARLIC), ("gout", "MESH:D999999")),  # reviewed, under the release's new id
        *(("Gout", LUNG), ("ague", ASTHMA), ("ague", ASTHMA), ("Ague", ASTHMA), ("flux",)),
    ]
    assert [c.user for c in again.corrections.all()] == [editor, editor]


def test_changed_since_gives_what_was_corrected_or_undone(job, api, editor, call):
    def changed(since):
        found = call(editor).get(f"/api/v1/jobs/{job.pk}/documents/", {"changed_since": since})
        return [document["position"] for document in found.json()["results"]]

    assert changed(job.created) == [1, 2, 3]
    first = decide(job, editor, "reject", **GOUT_IN_FIRST)
    since = api("").json()["changed"]
    assert changed(since) == []
    decide(job, editor, "review", 3)
    undo(first, editor)
    assert changed(since) == [1, 3]


def test_reviewed_documents_become_a_corpus_of_their_project(
    job, api, editor, viewer, outsider, admin, call, browse
):
    assert "marked as reviewed" in api("corpus/", {"name": "Ours"}).json()["detail"]
    decide(job, editor, "link", **GOUT_IN_FIRST, concepts=[LUNG])
    decide(job, editor, "review", 1)
    corpus = Corpus.objects.get(pk=api("corpus/", {"name": "Ours", "split": "test"}).json()["id"])
    vocabulary = Release.objects.get(type="disease").vocabulary()
    [document] = corpus.gold(["test"], ENTITY_TYPES["disease"], vocabulary)
    assert [(span.start, span.end, span.ids) for span in document.spans] == [(13, 17, (LUNG,))]

    address = f"/api/v1/corpora/{corpus.pk}/"
    seen = [
        call(user).get(f"{address}documents/").status_code for user in (viewer, outsider, admin)
    ]
    assert seen == [200, 404, 404]
    assert "Ours" not in browse(admin).get("/corpora/").text + browse(admin).get("/audit/").text
    assert [call(user).delete(address).status_code for user in (viewer, editor)] == [403, 204]


def test_documents_that_share_an_id_stay_apart_in_a_corpus(owner):
    texts = [*TEXTS, "Asthma."]
    job = annotate(submit(owner, map(Document, ["1", "1 (2)", "1", "1"], texts)))
    for position in range(1, 5):
        decide(job, owner, "review", position)
    saved = save_corpus(job, owner, "Ours", "test").documents.order_by("pk")
    assert [(row.identifier, row.text) for row in saved] == list(
        zip(["1", "1 (2)", "1 (3)", "1 (4)"], texts, strict=True)
    )


def test_only_an_owner_shares_a_corpus_with_everyone(job, api, owner, outsider, call):
    decide(job, owner, "review", 1)
    body = {"name": "For all", "shared": True}
    assert api("corpus/", body).status_code == 403
    call(owner).post(f"/api/v1/jobs/{job.pk}/corpus/", body)
    assert Corpus.objects.visible_to(outsider).get().name == "For all"


@pytest.mark.parametrize(
    ("query", "span"),
    [
        ("text=ague", (18, 22)),
        ("text=ague&near=28", (26, 32)),  # part of a word was selected
        ("text=or+++ASTHMA,", (5, 14)),
        ("text=quinine", None),
    ],
)
def test_selected_or_typed_words_are_found_in_the_text(job, browse, editor, query, span):
    page = browse(editor).get(f"{job.get_absolute_url()}documents/2/add/?{query}")
    assert page.context.get("span") == span


def test_a_viewer_is_offered_no_decision(job, browse, editor, viewer):
    address = f"{job.get_absolute_url()}documents/1/disease/13/"
    assert [b"/corrections/new/" in browse(u).get(address).content for u in (editor, viewer)] == [
        *(True, False)
    ]


STEPS = st.tuples(
    st.sampled_from(["accept", "reject", "link", "add", "review", "undo"]),
    st.integers(1, 3),
    st.integers(0, 30),
    st.booleans(),
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=4, max_size=8))
def test_counts_agree_with_exports_after_any_decisions_and_undoing_all_restores(editor, steps):
    with transaction.atomic():
        job, made = marked_job(editor, TEXTS), []
        for decision, position, number, everywhere in steps:
            [row] = results.rows_at(job, [position])
            marks = [mark for mark in results.marked([row])[0] if not mark.rejected]
            if decision == "undo" and made:
                undo(made[number % len(made)], editor)
            elif (
                decision == "add" and (text := row.text[number : number + 9]).strip() == text != ""
            ):
                place = {"type": "disease", "start": number, "end": number + len(text)}
                made.append(decide(job, editor, "add", position, **place, concepts=[LUNG, GOUT]))
            elif decision not in ("add", "undo") and marks:
                mention = marks[number % len(marks)].mention
                place = {"type": mention.type, "start": mention.start, "everywhere": everywhere}
                other = [ONION if mention.type == "plant" else MALARIA]
                made.append(decide(job, editor, decision, position, **place, concepts=other))
            assert counts(job) == Counter(id_ for _, *ids in concepts_of(job) for id_ in ids)
        for correction in made:
            undo(correction, editor)
        assert concepts_of(job) == PREDICTED
        transaction.set_rollback(True)
