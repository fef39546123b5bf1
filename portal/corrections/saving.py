"""A job's reviewed documents as a gold corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator

from django.core.exceptions import PermissionDenied
from msgspec.structs import replace

from annotator.documents import AnnotatedDocument, Document, Span
from dictionaries.files import InputError
from portal.accounts.models import Role, User
from portal.corpora.importing import store_corpus
from portal.corpora.models import Corpus, fingerprint
from portal.corrections.models import reviewed_positions
from portal.jobs.models import Job
from portal.jobs.results import annotated_documents

_MIX = ("train", "train", "train", "dev", "test")


def can_share(user: User, job: Job) -> bool:
    return user.projects_as(Role.OWNER).filter(pk=job.project_id).exists()


def save_corpus(
    job: Job, user: User, name: str, split: str = "", *, shared: bool = False
) -> Corpus:
    """With no split given, a document's text decides, so a later save leaves it on its side."""
    if shared and not can_share(user, job):
        raise PermissionDenied("Only the project's owners can share its documents with everyone.")
    documents: dict[str, tuple[str, Document]] = {}
    for annotated in annotated_documents(job, reviewed_positions(job)):
        mark = fingerprint(annotated.document.text)
        documents[mark] = split or _MIX[int(mark, 16) % len(_MIX)], _as_gold(annotated)
    if not documents:
        raise InputError("No document of this job is marked as reviewed yet.")
    credit = "Predicted by Nomena, then reviewed in this portal."
    project = None if shared else job.project
    named_apart = list(_with_own_ids(documents.values()))
    return store_corpus(name, named_apart, user, project, credit=credit)[0]


def _with_own_ids(documents: Iterable[tuple[str, Document]]) -> Iterator[tuple[str, Document]]:
    """A job's files may repeat an id, but evaluations tell a split's documents apart by it."""
    seen = Counter[tuple[str, str]]()
    for split, document in documents:
        id_ = document.id
        while seen[split, id_]:
            seen[split, document.id] += 1
            id_ = f"{document.id} ({seen[split, document.id]})"
        seen[split, id_] = 1
        yield split, replace(document, id=id_)


def _as_gold(annotated: AnnotatedDocument) -> Document:
    spans = (Span(m.start, m.end, m.type, m.link.concepts) for m in annotated.mentions)
    return replace(annotated.document, spans=tuple(spans))
