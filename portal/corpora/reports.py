"""A corpus's statistics and faults. They are worked out against today's releases and corpora."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db.models import Count, Q

from annotator.documents import Span
from annotator.entity_types import ENTITY_TYPES
from annotator.evaluation.corpora import SPLITS, Finding
from portal.corpora.models import PMID, Corpus, CorpusDocument
from portal.releases.models import Concept, Release
from portal.releases.search import resolve

_TITLES = {
    "shared": "Documents shared between a training split and a test split",
    "offsets": "Mentions whose offsets do not fit",
    "duplicate": "Repeated documents, kept once",
    "unreadable": "Records that could not be read",
    "unknown_id": "Ids that the active release lacks",
}
_SHOWN = 200  # findings of each kind


class GoldMention(NamedTuple):
    start: int
    end: int
    label: str
    type: str  # empty if Nomena has no such entity type
    concepts: list[tuple[str, Concept | None]]  # each id, with its concept in the active release


class Gold:
    """Reads spans' labels as entity types, and their ids as concepts."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ids: dict[str, set[str]] = defaultdict(set)
        for span in spans:
            for name, entity_type in ENTITY_TYPES.items():
                if span.label.lower() in entity_type.labels | entity_type.broader_labels:
                    ids[name].update(map(entity_type.full_id, span.ids))
        releases = {name: Release.objects.filter(type=name) for name in ENTITY_TYPES}
        self._ever = {name: resolve(own, ids[name]) for name, own in releases.items()}
        self._active = {n: resolve(own.filter(active=True), ids[n]) for n, own in releases.items()}

    def mention(self, span: Span) -> GoldMention:
        for name, entity_type in ENTITY_TYPES.items():
            if own := entity_type.own(span, self._ever[name]):
                concepts = [(id_, self._active[name].get(id_)) for id_ in own.ids]
                return GoldMention(span.start, span.end, span.label, name, concepts)
        return GoldMention(span.start, span.end, span.label, "", [(id_, None) for id_ in span.ids])


def report(corpus: Corpus) -> dict[str, Any]:
    tallies = [(split, Span(0, 0, label, (*ids,)), n) for split, label, ids, n in corpus.tallies]
    gold = Gold(span for _, span, _ in tallies)
    mentions: dict[str, Counter[str]] = defaultdict(Counter)
    labels: Counter[tuple[str, str]] = Counter()
    concepts: Counter[Concept] = Counter()
    unknown: Counter[str] = Counter()
    for split, span, count in tallies:
        mention = gold.mention(span)
        mentions[split][mention.type or "other"] += count
        labels[span.label, mention.type] += count
        for id_, concept in mention.concepts if mention.type else ():
            if concept:
                concepts[concept] += count
            else:
                unknown[id_] += count

    findings = [*_shared(corpus), *map(Finding._make, corpus.findings)]
    findings += (
        Finding("unknown_id", id_, f"Mentions: {n:,}.") for id_, n in unknown.most_common()
    )
    sizes = dict(corpus.documents.values_list("split").annotate(Count("pk")))
    return {
        "splits": [
            {
                "split": split,
                "documents": sizes[split],
                "mentions": {name: mentions[split][name] for name in (*ENTITY_TYPES, "other")},
            }
            for split in SPLITS
            if split in sizes
        ],
        "labels": [{"label": k[0], "type": k[1], "mentions": n} for k, n in labels.most_common(50)],
        "concept_count": len(concepts),
        "top_concepts": [
            {"id": c.identifier, "name": c.name, "release": c.release_id, "mentions": count}
            for c, count in concepts.most_common(10)
        ],
        "findings": [
            {"kind": kind, "title": title, "count": len(own), "rows": own[:_SHOWN]}
            for kind, title in _TITLES.items()
            for own in [[{"subject": f[1], "detail": f[2]} for f in findings if f.kind == kind]]
        ],
    }


def _shared(corpus: Corpus) -> Iterator[Finding]:
    """The corpus's documents that stand on the other side of any corpus's line around its test."""
    readable = CorpusDocument.objects.filter(
        Q(corpus__project=None) | Q(corpus__project=corpus.project_id)
    )
    for is_test in (True, False):
        side = Q(split="test") if is_test else ~Q(split="test")
        own, others = corpus.documents.filter(side), readable.exclude(side)
        if not is_test:  # within the corpus, the test side has reported them
            others = others.exclude(corpus=corpus)
        twins: dict[str, list[str]] = defaultdict(list)
        pmids = own.filter(identifier__regex=PMID).values("identifier")
        matches = Q(fingerprint__in=own.values("fingerprint")) | Q(identifier__in=pmids)
        columns = "identifier", "fingerprint", "split"
        for id_, mark, split, name in others.filter(matches).values_list(*columns, "corpus__name"):
            for key in (mark, id_) if len(id_) > 4 else (mark,):
                twins[key].append(f"{split} of {name}")
        found = own.filter(Q(fingerprint__in=twins) | Q(identifier__in=twins)).order_by("pk")
        for id_, mark, split in found.values_list(*columns):
            places = " and ".join(sorted({*twins[id_], *twins[mark]}))
            yield Finding("shared", id_, f"It is in {split} here, and in {places}.")
