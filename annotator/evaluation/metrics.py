"""Accuracy as percentages. Ids are compared after alternative and merged ones are resolved."""

from collections.abc import Iterable, Sequence, Set
from typing import TypeVar

from annotator.documents import AnnotatedDocument, Link
from annotator.entity_types import EntityType
from dictionaries.vocabulary import Vocabulary

_Place = tuple[str, int, int]
_T = TypeVar("_T")


def f1(gold: Set[_T], predicted: Set[_T]) -> float:
    return _percent(2 * len(gold & predicted), len(gold) + len(predicted))


def _percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0


class Comparison:
    """Predicted mentions of one type beside the gold spans that their documents came with."""

    def __init__(
        self, results: Sequence[AnnotatedDocument], entity_type: EntityType, vocabulary: Vocabulary
    ) -> None:
        self._vocabulary = vocabulary
        self.gold: dict[_Place, frozenset[str]] = {
            (result.document.id, span.start, span.end): self._primary(span.ids)
            for result in results
            for span in entity_type.spans(result.document)
        }
        self.predicted: dict[_Place, Link] = {
            (result.document.id, mention.start, mention.end): mention.link
            for result in results
            for mention in result.mentions
            if mention.type == entity_type.name
        }

    def _primary(self, ids: Iterable[str]) -> frozenset[str]:
        return frozenset(c.id if (c := self._vocabulary.get(id_)) else id_ for id_ in ids)

    def span_scores(self) -> dict[str, float]:
        """Mention F1 and, if the gold has ids, F1 of linked mentions and of concepts a document."""
        scores = {"mention_f1": f1(self.gold.keys(), self.predicted.keys())}
        right = {(place, ids) for place, ids in self.gold.items() if ids}
        chosen = {
            (place, frozenset(link.concepts))
            for place, link in self.predicted.items()
            if link.concepts
        }
        if right:
            pairs = [{(at[0], id_) for at, ids in side for id_ in ids} for side in (right, chosen)]
            scores |= {"linked_f1": f1(right, chosen), "document_f1": f1(*pairs)}
        return scores

    def top(self, depth: int) -> float:
        """How often a gold mention has a right concept among its first `depth` candidates."""
        hits = [
            place in self.predicted
            and any(c.id in ids for c in self.predicted[place].candidates[:depth])
            for place, ids in self.gold.items()
            if ids
        ]
        return _percent(sum(hits), len(hits))
