import json

import pytest

from portal.corpora.importing import import_corpus
from portal.registry.models import StoredModel
from portal.releases.models import Release
from tests.portal.shortcuts import upload
from tests.samples import pubtator, toy_corpus

TEXT = "Gout, asthma, lung cancer, malaria and rain."
GOLD = pubtator(
    1,
    TEXT,
    ("Gout", "Disease", "D006073"),
    ("asthma", "Disease", "OMIM:600807"),
    ("lung cancer", "Disease", "D008175"),
    ("malaria", "Disease", "D008288"),
)
PREDICTED = pubtator(
    1,
    TEXT,
    ("Gout", "Disease", "D008288"),
    ("asthma", "Disease", "D001249"),
    ("cancer", "Disease", "D009369"),
    ("rain", "Disease", "-1"),
    ("and", "Chemical", "D1"),
)


@pytest.fixture
def evaluate(operate, keeper, tmp_path):
    def evaluate(gold, train="", **fields):
        (tmp_path / "test").write_bytes(gold if isinstance(gold, bytes) else gold.encode())
        (tmp_path / "train").write_text(train or toy_corpus([0]))
        corpus, _ = import_corpus([tmp_path / "train", tmp_path / "test"], "Gold")
        release = Release.objects.get(type="disease").pk
        done = operate("evaluations/", corpus=corpus.pk, split="test", release=release, **fields)
        if done["status"] == "failed":
            return done["message"]
        return keeper.get(f"/api/v1/evaluations/{done['result_id']}/").json()

    return evaluate


def test_predictions_are_scored_and_their_mistakes_sorted(evaluate, keeper):
    run = evaluate(GOLD, predictions=upload("other tool", PREDICTED))
    scores = [run["scores"][f"{measure}_f1"] for measure in ("mention", "linked", "document")]
    assert scores == [50, 28.57, 57.14]
    mistakes = keeper.get(f"/api/v1/evaluations/{run['id']}/mistakes/").json()["results"]
    assert {m["kind"]: (m["gold_text"], m["predicted_text"]) for m in mistakes} == {
        "missed": ("malaria", ""),
        "spurious": ("", "rain"),
        "wrong_boundary": ("lung cancer", "cancer"),
        "wrong_concept": ("Gout", "Gout"),
    }


def test_nomenas_own_jsonl_is_read_as_predictions(evaluate):
    mention = {"start": 0, "end": 4, "type": "disease", "concepts": ["D006073"]}
    line = json.dumps({"id": 1, "mentions": [mention]})
    assert evaluate(GOLD, predictions=upload("a", line))["scores"]["linked_f1"] == 40


@pytest.mark.parametrize(
    ("predicted", "cause"),
    [
        (pubtator(2, TEXT), "None of its documents"),
        (pubtator(1, f"A {TEXT}", ("Gout", "Disease", "")), "do not fit the corpus's text"),
    ],
)
def test_predictions_for_other_text_are_refused(evaluate, predicted, cause):
    assert cause in evaluate(GOLD, predictions=upload("a", predicted))


def test_models_are_scored_with_intervals_curves_and_with_and_without_abbreviations(evaluate):
    text = "Most had gastric cancer (GC)."
    marks = [(name, "Disease", "D013274") for name in ("gastric cancer", "GC")]
    run = evaluate(toy_corpus(range(1, 19)) + pubtator(50, text, *marks))
    scores = run["scores"]
    assert (scores["top1"], scores["top1_no_abbreviations"]) == (100, 95)
    assert (scores["seen_top1"], scores["unseen_top1"]) == (100, 100)
    low, high = run["intervals"]["mention_f1"]
    assert low <= scores["mention_f1"] <= high
    assert run["curves"]["top_k"] == [100] * 10
    assert len(run["curves"]["rank_f1_no_abbreviations"]) == 10


def test_a_model_of_another_kind_is_refused(keeper, evaluate):
    run = evaluate(GOLD)
    plants = StoredModel.objects.get(type="plant", role="recognizer").pk
    fields = {key: run[key] for key in ("corpus", "split", "release")} | {"recognizer": plants}
    assert (
        "not a disease recognizer" in keeper.post("/api/v1/evaluations/", fields).json()["detail"]
    )
    assert (
        "Evaluations refer" in keeper.delete(f"/api/v1/corpora/{run['corpus']}/").json()["detail"]
    )


def test_the_cdr_sample_gives_its_known_counts(evaluate, data):
    gold, dnorm = (
        (data / "corpora" / "cdr" / f"CDR_sample.{part}.PubTator").read_bytes()
        for part in ("gold", "test.DNER")
    )
    scores = evaluate(gold, predictions=upload("DNorm", dnorm))["scores"]
    assert [scores[f"mentions_{k}"] for k in ("right", "spurious", "missed")] == [303, 105, 121]


def test_a_new_installation_shows_the_shipped_models_test_scores(browse, owner):
    assert "BC5CDR test" in browse(owner).get("/evaluations/").text
