"""Running an evaluation."""

from pathlib import Path

from annotator.documents import Document
from annotator.entity_types import ENTITY_TYPES
from annotator.evaluation.metrics import Comparison
from annotator.evaluation.predictions import read_predictions
from annotator.evaluation.ranks import gold_names, rank_scores
from annotator.normalization import MAX_CANDIDATES
from annotator.pipeline import Annotator
from dictionaries.files import InputError
from portal.evaluations.evaluating import store
from portal.evaluations.models import Evaluation
from portal.operations.models import Operation
from portal.operations.running import Outcome
from worker.annotators import annotator_for


def evaluate(operation: Operation, files: list[Path]) -> Outcome:
    evaluation = Evaluation.objects.get(operation=operation)
    evaluation.operation = operation
    entity_type, vocabulary = ENTITY_TYPES[evaluation.release.type], evaluation.release.vocabulary()
    gold = evaluation.corpus.gold([evaluation.split], entity_type, vocabulary)
    if not any(document.spans for document in gold):
        raise InputError(f"That split has no {entity_type.name} mentions. Choose another release.")
    if evaluation.setup_id:
        operation.report("Annotating the documents")
        annotator = annotator_for([evaluation.setup_id], evaluation.table_pin)
        results = list(annotator.annotate(gold))
        if any(span.ids for document in gold for span in document.spans):
            operation.report("Linking the gold mentions")
            _score_linking(evaluation, annotator, gold)
    else:
        with files[0].open("rb") as file:
            results = read_predictions(file, gold, entity_type, vocabulary)
    comparison = Comparison(results, entity_type, vocabulary)
    counts = comparison.counts()["mention"]._asdict()
    evaluation.scores |= comparison.span_scores() | {f"mentions_{k}": n for k, n in counts.items()}
    evaluation.intervals |= comparison.intervals()
    store(evaluation, results, comparison, vocabulary)
    return Outcome("", evaluation.pk, evaluation.get_absolute_url())


def _score_linking(evaluation: Evaluation, annotator: Annotator, gold: list[Document]) -> None:
    """A name is seen if an earlier split of the corpus has it: train, and for test also dev."""
    [stage] = annotator.stages.values()
    earlier = {"dev": ["train"], "test": ["train", "dev"]}.get(evaluation.split, [])
    documents = evaluation.corpus.gold(earlier, stage.type, stage.vocabulary)
    seen = {d.text[span.start : span.end].lower() for d in documents for span in d.spans}
    linked = Comparison(list(annotator.link(gold)), stage.type, stage.vocabulary)
    bare = Comparison(list(annotator.link(gold, expand=False)), stage.type, stage.vocabulary)
    evaluation.scores |= linked.link_scores(seen) | {"top1_no_abbreviations": bare.top(1)}
    evaluation.intervals["top1"] = linked.top1_interval()
    evaluation.curves["reliability"] = linked.reliability()
    for suffix, comparison, expand in (("", linked, True), ("_no_abbreviations", bare, False)):
        names = gold_names(
            gold, stage.vocabulary, stage.normalizer, annotator.passage if expand else None
        )
        ranks = rank_scores(stage.normalizer, names)
        evaluation.curves |= {
            f"top_k{suffix}": [comparison.top(k) for k in range(1, MAX_CANDIDATES + 1)],
            f"rank_p{suffix}": [counts.precision for counts in ranks],
            f"rank_r{suffix}": [counts.recall for counts in ranks],
            f"rank_f1{suffix}": [counts.f1 for counts in ranks],
        }
