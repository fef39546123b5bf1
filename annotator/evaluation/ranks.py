"""Cho et al.'s measure of a normalizer: precision, recall and F-score at each rank threshold."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from annotator.abbreviation_table import AbbreviationTable
from annotator.abbreviations import find_uses
from annotator.documents import Document
from annotator.evaluation.metrics import Counts, primary
from annotator.normalization import MAX_CANDIDATES, Normalizer
from annotator.papers.ranking import RankingNormalizer
from annotator.passages import Passage
from annotator.tokens import tokenize
from dictionaries.vocabulary import Vocabulary


class GoldName(NamedTuple):
    name: str
    concepts: frozenset[str]


def by_table_alone(table: AbbreviationTable) -> Callable[[Document], Passage]:
    """The paper's abbreviation step, which knows nothing of what a text defines."""

    def passage(document: Document) -> Passage:
        tokens = tokenize(document.text)
        uses = find_uses(document.text, tokens, table.for_document(document.id))
        return Passage(document.text, tokens, [], [u for u in uses if not u.definition.in_text])

    return passage


def gold_names(
    documents: Iterable[Document],
    vocabulary: Vocabulary,
    normalizer: Normalizer,
    abbreviations: Callable[[Document], Passage] | None = lambda d: Passage.of(d.text),
) -> list[GoldName]:
    """Each span that has ids. One with no exact match has its abbreviations expanded."""
    names = []
    for document in documents:
        passage = abbreviations(document) if abbreviations else None
        for span in filter(lambda span: span.ids, document.spans):
            name = document.text[span.start : span.end]
            if passage and not normalizer.knows(name):
                name = passage.expand(span.start, span.end)
            names.append(GoldName(name, primary(span.ids, vocabulary)))
    return names


def rank_scores(normalizer: Normalizer, gold: Sequence[GoldName]) -> list[Counts]:
    """The counts at thresholds 1 to 10. An exact match predicts one name at every threshold."""
    names = [mention.name for mention in gold]
    if isinstance(normalizer, RankingNormalizer):
        ranked = normalizer.rank_names(names)
    else:  # it gives one name for each concept
        links = normalizer.normalize(names)
        ranked = [list(k.candidates[: 1 if k.method == "exact" else None]) for k in links]
    hits = [[c.id in m.concepts for c in own] for m, own in zip(gold, ranked, strict=True)]
    return [
        Counts(
            right=sum(sum(own[:k]) for own in hits),
            spurious=sum(own[:k].count(False) for own in hits),
            missed=sum(not any(own[:k]) for own in hits),
        )
        for k in range(1, MAX_CANDIDATES + 1)
    ]
