"""Starting an evaluation, and storing what it finds."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction

from annotator.documents import AnnotatedDocument, Span
from annotator.evaluation.metrics import Comparison, Place
from annotator.evaluation.mistakes import mistakes
from dictionaries.files import InputError
from dictionaries.vocabulary import Vocabulary
from portal.abbreviations.models import Table
from portal.accounts.models import User
from portal.audit.models import record
from portal.bulk import insert_rows
from portal.corpora.models import Corpus
from portal.evaluations.models import Evaluation, Mistake, Prediction
from portal.jobs.setups import setup_of
from portal.operations import running
from portal.operations.models import Operation
from portal.registry.models import StoredModel
from portal.releases.models import Release


@transaction.atomic
def start_evaluation(
    user: User,
    *,
    corpus: Corpus,
    split: str,
    release: Release,
    recognizer: StoredModel | None = None,
    normalizer: StoredModel | None = None,
    abbreviation_table: Table | None = None,
    predictions: Any = None,
    name: str = "",
) -> Evaluation:
    """Score a file of predictions, or else the models given and the active ones for the rest."""
    if not corpus.documents.filter(split=split).exists():
        raise InputError(f"{corpus} has no {split} split.")
    if predictions and (recognizer or normalizer or abbreviation_table):
        raise InputError("Give either a file of predictions, or models and a table.")
    models = {m.role: m for m in StoredModel.objects.filter(type=release.type, active=True)}
    for role, model in (("recognizer", recognizer), ("normalizer", normalizer)):
        if model and (model.type, model.role) != (release.type, role):
            raise InputError(f"{model} is not a {release.type} {role}, which {release} needs.")
        models[role] = model or models[role]
    chosen = " and ".join(model.name for model in (recognizer, normalizer) if model)
    name = (name or (predictions.name if predictions else chosen or "The active models"))[:100]
    # Every admin reads the audit and the operations, so they name nothing of a project's.
    subject = "on a project's corpus" if corpus.project_id else f"“{name}” on {corpus}, {split}"
    title = f"Evaluate {subject}"
    record(user, "started", f"evaluating {subject}")
    uploads = [predictions] if predictions else []
    setup = None if predictions else setup_of(release, models["recognizer"], models["normalizer"])
    return Evaluation.objects.create(
        name=name,
        corpus=corpus,
        split=split,
        release=release,
        setup=setup,
        abbreviation_table=abbreviation_table,
        abbreviation_version=abbreviation_table.entries.version() if abbreviation_table else 0,
        operation=running.start(Operation.Kind.EVALUATION, title, user, {}, uploads=uploads),
    )


def store(
    evaluation: Evaluation,
    results: Sequence[AnnotatedDocument],
    comparison: Comparison,
    vocabulary: Vocabulary,
) -> None:
    """Save the evaluation's figures with its predictions and mistakes, if the lease still holds."""
    rows = dict(
        evaluation.corpus.documents.filter(split=evaluation.split).values_list("identifier", "pk")
    )
    predictions = (
        {
            "evaluation_id": evaluation.pk,
            "document_id": rows[result.document.id],
            "spans": [Span(m.start, m.end, m.type, m.link.concepts) for m in result.mentions],
        }
        for result in results
    )
    with evaluation.operation.still_held():
        for earlier in (evaluation.predictions, evaluation.mistakes):
            earlier.all().delete()
        insert_rows(Prediction, predictions)
        found = _mistakes(comparison, vocabulary, rows)
        insert_rows(Mistake, (row | {"evaluation_id": evaluation.pk} for row in found))
        evaluation.save(force_update=True)


def _mistakes(
    comparison: Comparison, vocabulary: Vocabulary, rows: Mapping[str, int]
) -> Iterator[dict[str, object]]:
    def side(
        name: str, place: Place | None, ids: Mapping[Place, frozenset[str]]
    ) -> dict[str, object]:
        named = [
            {"id": id_, "name": concept.name if (concept := vocabulary.get(id_)) else ""}
            for id_ in sorted(ids[place] if place else ())
        ]
        return {f"{name}_text": comparison.text(place) if place else "", f"{name}_concepts": named}

    for kind, gold, predicted in mistakes(comparison):
        document, start, _ = gold or predicted or ("", 0, 0)
        yield (
            {"document_id": rows[document], "kind": kind, "start": start}
            | side("gold", gold, comparison.gold)
            | side("predicted", predicted, comparison.chosen)
        )


@transaction.atomic
def delete_evaluation(evaluation: Evaluation, user: User) -> None:
    running.cancel(evaluation.operation)
    if not evaluation.corpus.project_id:
        record(user, "deleted", f"the evaluation “{evaluation}”")
    evaluation.delete()
