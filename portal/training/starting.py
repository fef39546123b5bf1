"""Starting and cancelling a training run."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from annotator.methods import METHODS
from dictionaries.files import InputError
from portal.accounts.models import Role, User
from portal.audit.models import record
from portal.corpora.models import Corpus
from portal.operations import running
from portal.operations.models import Operation
from portal.releases.models import Release
from portal.unlabeled.models import Collection


def trainable_corpora(user: User) -> QuerySet[Corpus]:
    """A model is everyone's and holds its corpus's mentions, so training on a corpus shares it."""
    return Corpus.objects.filter(Q(project=None) | Q(project__in=user.projects_as(Role.OWNER)))


def start_training(
    user: User,
    *,
    method: str,
    release: Release,
    corpora: Sequence[Corpus],
    collections: Sequence[Collection] = (),
    splits: Sequence[str] = ("train",),
    name: str = "",
    quick: bool = False,
) -> Operation:
    """The release says which entity type is learned. A dev split not trained on gives the curve."""
    if "test" in splits:
        raise InputError("A test split cannot be trained on.")
    for corpus in corpora:
        if not corpus.documents.filter(split__in=splits).exists():
            raise InputError(
                f"{corpus} has no {' or '.join(splits)} split. A test split is never used."
            )
    if METHODS[method].needs_text and not collections:
        raise InputError(f"{METHODS[method].title} needs a collection of unlabeled text.")
    name = name or f"{METHODS[method].title} on {' and '.join(map(str, corpora))}"[:100]
    arguments = {
        "method": method,
        "release": release.pk,
        "corpora": [corpus.pk for corpus in corpora],
        "collections": [collection.pk for collection in collections],
        "splits": list(splits),
        "name": name,
        "quick": quick,
    }
    record(user, "started", f"training “{name}”")
    return running.start(Operation.Kind.TRAINING, f"Train {name}", user, arguments)


def cancel_training(operation: Operation, user: User) -> None:
    if operation.kind != Operation.Kind.TRAINING or operation.finished:
        raise InputError("Only a training run that has not ended can be cancelled.")
    running.cancel(operation)
    record(user, "cancelled", f"training “{operation.arguments['name']}”")
