"""Anyone signed in may read what is shared. Only admins change it, or see who did."""

import io

import pytest
from msgspec.structs import replace

from annotator.local_names import LocalName
from annotator.models import Model
from portal.abbreviations.editing import import_table
from portal.audit.models import Event
from portal.corpora.importing import import_corpus
from portal.evaluations.evaluating import start_evaluation
from portal.localnames.editing import add_names
from portal.localnames.models import StoredLocalName
from portal.previews.previewing import start_preview
from portal.registry.managing import add_model
from portal.releases.models import Release
from portal.training.starting import start_training
from portal.unlabeled.models import Collection
from tests.portal.shortcuts import upload
from tests.samples import pubtator

READ = [
    "/dictionaries/",
    "/dictionaries/{release}/",
    "/dictionaries/{release}/?q=b",
    "/dictionaries/{release}/concepts/MESH:D006073/",
    "/dictionaries/local/disease/?history",
    "/dictionaries/local/disease/export/",
    "/corpora/",
    "/corpora/{corpus}/",
    "/corpora/{corpus}/documents/",
    "/corpora/unlabeled/",
    "/abbreviations/",
    "/abbreviations/{table}/",
    "/abbreviations/{table}/export/csv/",
    "/models/",
    "/models/{model}/",
    "/evaluations/",
    "/evaluations/dashboard/?run={evaluation}",
    "/evaluations/{evaluation}/mistakes/?kind=spurious",
    "/evaluations/{evaluation}/mistakes/{mistake}/",
    "/api/v1/models/",
    "/api/v1/evaluations/{evaluation}/mistakes/",
    "/api/v1/releases/",
    "/api/v1/releases/{release}/concepts/MESH:C/children/",
    "/api/v1/local-names/",
    "/api/v1/corpora/{corpus}/documents/",
    "/api/v1/collections/",
    "/api/v1/abbreviation-tables/{table}/entries/",
]
ADMINS_READ = [
    "/audit/",
    "/operations/{operation}/",
    "/dictionaries/import/medic/",
    "/dictionaries/{release}/preview/",
    "/abbreviations/{table}/entries/new/",
    "/abbreviations/{table}/entries/{entry}/",
    "/models/{model}/download/",
    "/models/training/new/",
    "/models/training/{training}/",
    "/evaluations/new/",
    "/api/v1/models/{model}/download/",
    "/api/v1/operations/{training}/curve/",
    "/api/v1/audit/",
    "/api/v1/operations/",
    "/api/v1/releases/{release}/preview/",
    "/api/v1/releases/{release}/differences/",
    "/api/v1/releases/{release}/impact/",
]
# With the action that each leaves in the audit, if it needs no body to succeed.
CHANGES = [
    ("post", "/dictionaries/import/taxdump/", None),
    ("post", "/dictionaries/{release}/activate/", "activated"),
    ("post", "/dictionaries/{release}/delete/", "deleted"),
    ("post", "/dictionaries/{release}/preview/", None),
    ("post", "/dictionaries/local/disease/add/", None),
    ("post", "/dictionaries/local/disease/import/", None),
    ("post", "/dictionaries/local/disease/{name}/remove/", "removed"),
    ("post", "/corpora/import/", None),
    ("post", "/corpora/{corpus}/delete/", "deleted"),
    ("post", "/corpora/unlabeled/import/", None),
    ("post", "/corpora/unlabeled/{collection}/delete/", "deleted"),
    ("post", "/abbreviations/import/", None),
    ("post", "/abbreviations/{table}/entries/{entry}/", None),
    ("post", "/abbreviations/{table}/delete/", "deleted"),
    ("post", "/models/upload/", None),
    ("post", "/models/{model}/promote/", "promoted"),
    ("post", "/models/{model}/delete/", "deleted"),
    ("post", "/models/training/new/", None),
    ("post", "/models/training/{training}/cancel/", "cancelled"),
    ("post", "/evaluations/new/", None),
    ("post", "/evaluations/{evaluation}/delete/", "deleted"),
    ("post", "/api/v1/models/", None),
    ("post", "/api/v1/models/train/", None),
    ("post", "/api/v1/models/{model}/promote/", "promoted"),
    ("delete", "/api/v1/models/{model}/", "deleted"),
    ("post", "/api/v1/operations/{training}/cancel/", "cancelled"),
    ("post", "/api/v1/evaluations/", None),
    ("delete", "/api/v1/evaluations/{evaluation}/", "deleted"),
    ("post", "/api/v1/releases/", None),
    ("post", "/api/v1/releases/{release}/activate/", "activated"),
    ("post", "/api/v1/releases/{release}/preview/", None),
    ("delete", "/api/v1/releases/{release}/", "deleted"),
    ("post", "/api/v1/local-names/", None),
    ("delete", "/api/v1/local-names/{name}/", "removed"),
    ("post", "/api/v1/corpora/", None),
    ("delete", "/api/v1/corpora/{corpus}/", "deleted"),
    ("post", "/api/v1/collections/", None),
    ("delete", "/api/v1/collections/{collection}/", "deleted"),
    ("post", "/api/v1/abbreviation-tables/", None),
    ("delete", "/api/v1/abbreviation-tables/{table}/", "deleted"),
    ("post", "/api/v1/abbreviation-tables/{table}/entries/", None),
    ("put", "/api/v1/abbreviation-tables/{table}/entries/{entry}/", None),
    ("delete", "/api/v1/abbreviation-tables/{table}/entries/{entry}/", "removed"),
]


@pytest.fixture
def ask(newer, admin, tmp_path, work, browse, call, client):
    """One of everything, each with markup in its name."""
    (tmp_path / "train").write_text(pubtator("<b>", "<b>gout", ("gout", "<b>", "<b>")))
    table = import_table("<b>", io.BytesIO(b"<b>\t<b>\n<b>\t<b>x"), admin)
    add_names("disease", [(0, LocalName("concept", "<b>"))], admin)
    ids = {
        "release": newer.pk,
        "operation": start_preview(newer, admin).operation_id,
        "name": StoredLocalName.objects.get().pk,
        "corpus": import_corpus([tmp_path / "train"], "<b>")[0].pk,
        "collection": Collection.objects.create(name="<b>").pk,
        "table": table.pk,
        "entry": table.entries.get().pk,
    }
    (tmp_path / "dev").write_text(pubtator("<b>", "<b>gout", ("gout", "Disease", "<b>")))
    scored, release = (
        import_corpus([tmp_path / "dev"], "<b>2")[0],
        Release.objects.get(type="disease", active=True),
    )
    predictions = upload("<b>", pubtator("<b>", "<b>gout", ("<b>", "Disease", "<b>")))
    evaluation = start_evaluation(
        admin, corpus=scored, split="dev", release=release, predictions=predictions
    )
    work()
    card = replace(Model.shipped("disease", "normalizer").card, command="<b>")
    ids |= {
        "evaluation": evaluation.pk,
        "mistake": evaluation.mistakes.first().pk,
        "model": add_model(Model.save(tmp_path, card, {}, []), "<b>", admin).pk,
        "training": start_training(
            admin, method="dnorm", release=release, corpora=[scored], splits=["dev"]
        ).pk,
    }

    def ask(user, path, method="get"):
        asker = client if user is None else (call if path.startswith("/api/") else browse)(user)
        return getattr(asker, method)(path.format(**ids))

    return ask


def is_turned_away(reply):
    return reply.status_code == 401 or reply.get("Location", "").startswith("/account/sign-in/")


def test_who_may_read_and_markup_stays_text(ask, owner, admin):
    for path in READ + ADMINS_READ:
        assert is_turned_away(ask(None, path)), path
        assert ask(owner, path).status_code == (200 if path in READ else 403), path
        reply = ask(admin, path)
        assert reply.status_code == 200, path
        assert "html" not in reply["Content-Type"] or "<b>" not in reply.text, path


@pytest.mark.parametrize(("method", "path", "action"), CHANGES)
def test_only_an_admin_changes_anything_and_it_is_audited(ask, owner, admin, method, path, action):
    before = Event.objects.latest("pk").pk
    assert is_turned_away(ask(None, path, method))
    assert ask(owner, path, method).status_code == 403
    assert ask(admin, path, method).status_code <= 400
    recorded = Event.objects.filter(pk__gt=before).values_list("user", "action")
    assert list(recorded) == ([(admin.pk, action)] if action else [])
