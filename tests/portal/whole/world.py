"""One of everything. Each name has markup in it, and each private one has the word PRIVATE too."""

import io

from msgspec.structs import replace

from annotator.documents import Document
from annotator.local_names import LocalName
from annotator.models import Model
from dictionaries.sources import SOURCES
from portal.abbreviations.editing import import_table
from portal.accounts.models import Role
from portal.accounts.users import issue_token
from portal.corpora.importing import import_corpus
from portal.corpora.models import Corpus
from portal.corrections.deciding import decide
from portal.corrections.saving import save_corpus
from portal.evaluations.evaluating import start_evaluation
from portal.jobs.submission import rerun, submit
from portal.localnames.editing import add_names
from portal.localnames.models import StoredLocalName
from portal.overviews.blocks import like_key
from portal.previews.previewing import start_preview
from portal.projects.invitations import invite
from portal.registry.managing import add_model
from portal.releases.importing import import_release
from portal.releases.models import Release
from portal.training.starting import start_training
from portal.unlabeled.models import Collection
from tests.portal.shortcuts import upload
from tests.samples import DISEASES, medic_tsv, pubtator

GARLIC = "NCBITaxon:4682"
MARKUP = "<b>"
PRIVATE = "hush"
_SECRET = f'{PRIVATE}">{MARKUP}{"long" * 15}'  # a name with no spaces must wrap too


def shared_things(admin, folder, work):
    """What admins keep for everyone, as the ids that addresses take."""
    moved = [(f"Gout{MARKUP}", "MESH:D999999", "MESH:D006073", "MESH:C", f"Gout|{MARKUP}")]
    diseases = moved + [row for row in DISEASES if row[0] != "Gout"]
    (folder / MARKUP).write_text(medic_tsv(diseases, "Mon Jan 04 10:00:00 EST 2021"))
    release = Release.objects.get(type="disease", active=True)
    table = import_table(MARKUP, io.BytesIO(b"<b>\t<b>\n<b>\t<b>x"), admin)
    add_names("disease", [(0, LocalName("concept", f"lab{MARKUP}"))], admin)
    corpora = {}
    for split, label in (("train", MARKUP), ("dev", "Disease")):
        (folder / split).write_text(pubtator(MARKUP, f"{MARKUP}gout", ("gout", label, MARKUP)))
        corpora[split] = import_corpus([folder / split], f"{MARKUP}{split}")[0]
    predictions = upload(MARKUP, pubtator(MARKUP, f"{MARKUP}gout", (MARKUP, "Disease", MARKUP)))
    evaluation = start_evaluation(
        admin, corpus=corpora["dev"], split="dev", release=release, predictions=predictions
    )
    work()
    card = replace(Model.shipped("disease", "normalizer").card, command=MARKUP)
    return {
        "admin": admin.pk,
        "release": import_release(SOURCES["medic"], folder / MARKUP)[0].pk,
        "name": StoredLocalName.objects.get().pk,
        "corpus": corpora["train"].pk,
        "collection": Collection.objects.create(name=MARKUP).pk,
        "table": table.pk,
        "entry": table.entries.get().pk,
        "evaluation": evaluation.pk,
        "mistake": evaluation.mistakes.first().pk,
        "model": add_model(Model.save(folder, card, {}, []), MARKUP, admin).pk,
    }


def private_things(owner, work):
    """What the owner's project holds."""
    project = owner.project
    project.name = _SECRET
    project.save()
    text = f"Garlic eased gout. {_SECRET} {MARKUP} ({_SECRET})."
    job = submit(owner, [Document(_SECRET, text)], _SECRET)
    work()
    job.refresh_from_db()
    correction = decide(job, owner, "accept", 1, type="disease", start=13)
    decide(job, owner, "add", 1, type="plant", start=19, end=19 + len(_SECRET), concepts=[GARLIC])
    decide(job, owner, "review", 1)
    corpus = save_corpus(job, owner, _SECRET, "dev")
    again = rerun(job, owner)
    work()
    issue_token(owner, _SECRET)
    return {
        "project": project.pk,
        "owner": owner.pk,
        "token": owner.tokens.latest("pk").pk,
        "invitation": invite(owner, project, Role.VIEWER, _SECRET)[0].pk,
        "job": job.pk,
        "rerun": again.pk,
        "like": like_key("disease", "gout", ["MESH:D006073"]),
        "correction": correction.pk,
        "own_corpus": corpus.pk,
    }


def operations(admin, ids, work):
    """A preview and an evaluation that have read private things, and a queued training run."""
    corpus = Corpus.objects.get(pk=ids["own_corpus"])
    release = Release.objects.get(type="plant", active=True)
    evaluation = start_evaluation(admin, corpus=corpus, split="dev", release=release, name=_SECRET)
    preview = start_preview(Release.objects.get(pk=ids["release"]), admin)
    work()
    training = start_training(
        admin,
        method="dnorm",
        release=Release.objects.get(type="disease", active=True),
        corpora=Corpus.objects.filter(name=f"{MARKUP}dev"),
        splits=["dev"],
    )
    secret = invite(admin, admin.project, Role.VIEWER)[1].split("/")[-2]
    return {
        "operation": preview.operation_id,
        "training": training.pk,
        "secret": secret,
        "own_evaluation": evaluation.pk,
        "own_mistake": evaluation.mistakes.first().pk,
        "own_operation": evaluation.operation_id,
    }
