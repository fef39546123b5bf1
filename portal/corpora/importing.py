"""Bringing a gold corpus in."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
from django.core.exceptions import PermissionDenied
from django.db import transaction

from annotator.documents import Document
from annotator.evaluation.corpora import PUBLIC_CORPORA, read_corpus
from dictionaries.files import InputError
from portal.accounts.models import Project, User
from portal.audit.models import record
from portal.bulk import insert_rows
from portal.corpora.models import Corpus, CorpusDocument, fingerprint
from portal.operations import running
from portal.operations.models import Operation


def start_import(
    user: User, *, public: str = "", uploads: Sequence[Any] = (), name: str = "", split: str = ""
) -> Operation:
    """Import uploads on a worker, or one of the public corpora from its official address."""
    title = name or (PUBLIC_CORPORA[public].name if public else uploads[0].name)
    return running.start(
        Operation.Kind.CORPUS,
        f"Import the corpus {title}",
        user,
        {"name": name, "split": split},
        uploads=uploads,
        downloads=PUBLIC_CORPORA[public].urls if public else (),
    )


def import_corpus(
    paths: Sequence[Path], name: str = "", split: str = "", user: User | None = None
) -> tuple[Corpus, str]:
    """All or nothing. Gives the corpus, and a line on what was done."""
    with ExitStack() as stack:
        gold = read_corpus([(p.name, stack.enter_context(p.open("rb"))) for p in paths], split)
    name = name.strip() or (gold.public.name if gold.public else paths[0].name[:100])
    documents = [(own, d) for own, part in gold.splits.items() for d in part.values()]
    public = {"public_name": gold.public.name, "credit": gold.public.credit} if gold.public else {}
    corpus, new = store_corpus(name, documents, user, None, findings=gold.findings, **public)
    if not new:
        return corpus, f"These files were imported already, as {corpus}."
    return corpus, f"Imported {corpus}, with {len(documents):,} documents."


@transaction.atomic
def store_corpus(
    name: str,
    documents: Sequence[tuple[str, Document]],
    user: User | None,
    project: Project | None,
    **columns: object,
) -> tuple[Corpus, bool]:
    """Each document comes after its split. Gives the corpus, and whether it is new."""
    if len(name) > 100:
        raise InputError("A corpus's name has at most 100 characters.")
    tallies = Counter((own, s.label, s.ids) for own, document in documents for s in document.spans)
    checksum = hashlib.sha256(msgspec.json.encode(documents)).hexdigest()
    counted = [(*key, count) for key, count in tallies.items()]
    defaults = {"checksum": checksum, "tallies": counted, "findings": [], **columns}
    corpus, new = Corpus.objects.get_or_create(project=project, name=name, defaults=defaults)
    if corpus.checksum != checksum:
        raise InputError(f"Another corpus is named “{name}”. Give this one a name of its own.")
    if new:
        insert_rows(CorpusDocument, (_row(corpus, *pair) for pair in documents))
        _record(user, "imported", corpus)
    return corpus, new


def _record(user: User | None, action: str, corpus: Corpus) -> None:
    """The audit log is for admins, and of what everyone shares."""
    if not corpus.project_id:
        record(user, action, f"the corpus “{corpus}”")


def _row(corpus: Corpus, split: str, document: Document) -> dict[str, object]:
    return {
        "corpus_id": corpus.pk,
        "split": split,
        "identifier": document.id,
        "fingerprint": fingerprint(document.text),
        "title": document.title,
        "text": document.text,
        "spans": document.spans,
    }


@transaction.atomic
def delete_corpus(corpus: Corpus, user: User) -> None:
    if not corpus.deletable_by(user):
        raise PermissionDenied("Only admins delete shared corpora, and only editors a project's.")
    if corpus.evaluations.exists():
        raise InputError(f"“{corpus}” cannot be deleted. Evaluations refer to it.")
    _record(user, "deleted", corpus)
    corpus.delete()
