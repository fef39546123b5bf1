import io
import zipfile

import pytest
from django.conf import settings
from django.db.models.functions import Now
from msgspec.structs import replace

from annotator.models import Model
from portal.corpora.importing import import_corpus
from portal.operations.models import Operation
from portal.registry.managing import adopt_shipped
from portal.registry.models import StoredModel
from portal.releases.models import Release
from portal.unlabeled.importing import import_collection
from tests.portal.shortcuts import upload
from tests.samples import pubtator, toy_corpus, zipped
from worker import tasks, training

HELD_OUT = pubtator(7654321, "A secret ague.", ("secret ague", "Disease", "D008288"))
ODD = pubtator(1, "Velvet toe.", ("Velvet toe", "Disease", "D006073"))


@pytest.fixture
def asked(tmp_path):
    """A test document is in the train split too."""
    splits = {"train": toy_corpus(range(2, 40)) + ODD + HELD_OUT, "dev": toy_corpus(range(40, 49))}
    for name, text in (splits | {"test": HELD_OUT}).items():
        (tmp_path / name).write_text(text)
    corpus, _ = import_corpus([tmp_path / name for name in ("train", "dev", "test")], "Toy")
    return {"release": Release.objects.get(type="disease").pk, "corpora": [corpus.pk]}


@pytest.fixture
def model(operate, asked):
    done = operate("models/train/", method="priority-lookup", name="Ours", **asked)
    return StoredModel.objects.get(pk=done["result_id"])


def test_training_gives_a_model_with_its_card_and_a_curve(operate, asked, keeper):
    done = operate("models/train/", method="mcnn-no-mls", quick=True, **asked)
    card = keeper.get(f"/api/v1/models/{done['result_id']}/").json()["card"]
    assert card["scores"]["Toy tuning"]["mention_f1"] > 80
    assert card["trained_on"][0] == "Toy, 39 documents"
    *_, last = keeper.get(f"/api/v1/operations/{done['id']}/curve/").json()["results"]
    assert (last["epoch"], last["loss"] < 0.5, last["score"] > 80) == (10, True, True)
    assert not (settings.HOME.cache / "training" / str(done["id"])).exists()


def test_a_test_split_is_refused(keeper, asked, tmp_path):
    only_test = import_corpus([tmp_path / "test"], "Held out")[0]
    for changed in ({"splits": ["train", "test"]}, {"corpora": [only_test.pk]}):
        reply = keeper.post("/api/v1/models/train/", asked | changed | {"method": "dnorm"})
        assert (reply.status_code, "test split" in reply.json()["detail"]) == (400, True)


def test_a_test_document_reaches_neither_the_labels_nor_the_word_vectors(operate, asked, tmp_path):
    (tmp_path / "texts").write_text('{"text": "A secret  ague"}\n{"text": "Marshes and gout."}\n')
    collection, _ = import_collection("Texts", [tmp_path / "texts"])
    done = operate(
        "models/train/", method="ssl-all-abstracts", collections=[collection.pk], **asked
    )
    words = StoredModel.objects.get(pk=done["result_id"]).fetch().words()
    assert ("marshes" in words, "secret" in words) == (True, False)


def test_a_cancelled_run_stops_at_its_next_report_and_makes_no_model(
    operate, asked, keeper, monkeypatch
):
    def cancelling(operation, point):
        if point.step.startswith("MCNN") and point.epoch == 2:
            keeper.post(f"/api/v1/operations/{operation.pk}/cancel/")
        report(operation, point)

    report = training._report
    monkeypatch.setattr(training, "_report", cancelling)
    ended = operate("models/train/", method="mcnn-no-mls", **asked)
    assert ended["status"] == "cancelled"
    assert Operation.objects.get().curve.filter(step__startswith="MCNN").count() == 1
    assert not StoredModel.objects.filter(shipped=False).exists()


def test_after_a_crash_training_resumes_from_its_checkpoint(asked, keeper, work, monkeypatch):
    def dying(operation, point):
        if point.step.startswith("MCNN"):
            epochs.append(point.epoch)
            if len(epochs) == 7:
                raise SystemExit
        report(operation, point)

    report, epochs = training._report, []
    monkeypatch.setattr(training, "_report", dying)
    keeper.post("/api/v1/models/train/", asked | {"method": "mcnn-no-mls", "quick": True})
    with pytest.raises(SystemExit):
        tasks.run_training_operation()
    Operation.objects.update(available=Now())
    work()
    assert epochs == [*range(1, 8), *range(6, 11)]
    assert Operation.objects.get().status == "done"


def test_a_promoted_model_serves_new_jobs_until_the_earlier_one_is_promoted(model, keeper, linked):
    earlier, text = (
        StoredModel.objects.get(type="disease", role="normalizer", active=True),
        "Two had lung carcinoma.",
    )
    assert linked(text) == [("lung carcinoma", "MESH:D008175")]
    keeper.post(f"/api/v1/models/{model.pk}/promote/")
    assert linked(text) == [("lung carcinoma",)]
    keeper.post(f"/api/v1/models/{earlier.pk}/promote/")
    assert linked(text) == [("lung carcinoma", "MESH:D008175")]
    assert "used by results" in keeper.delete(f"/api/v1/models/{model.pk}/").json()["detail"]


def test_a_newly_shipped_model_does_not_replace_a_promoted_one(model, keeper, tmp_path):
    keeper.post(f"/api/v1/models/{model.pk}/promote/")
    card = replace(Model.shipped("disease", "normalizer").card, command="a later release")
    adopt_shipped(Model.save(tmp_path / "later", card, {}, []))
    assert StoredModel.objects.get(type="disease", role="normalizer", active=True) == model


def test_a_downloaded_model_can_be_uploaded(model, keeper, operate):
    archive = keeper.get(f"/api/v1/models/{model.pk}/download/").getvalue()
    assert keeper.delete(f"/api/v1/models/{model.pk}/").status_code == 204
    done = operate("models/", file=upload("again.zip", archive))
    assert StoredModel.objects.get(pk=done["result_id"]).checksum == model.checksum


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"card.json": None}, "it has no card.json"),
        ({"card.json": '{"format": 2}'}, "newer release"),
        ({"words.json": "[[1]]"}, "not a model that Nomena can run"),
    ],
)
def test_a_bad_upload_is_refused(model, keeper, operate, changed, cause):
    archive = zipfile.ZipFile(
        io.BytesIO(keeper.get(f"/api/v1/models/{model.pk}/download/").getvalue())
    )
    files = {name: archive.read(name) for name in archive.namelist()} | changed
    failed = operate("models/", file=upload("a.zip", zipped({k: v for k, v in files.items() if v})))
    assert cause in failed["message"]
