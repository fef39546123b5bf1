"""The kinds of name that Nomena finds."""

from collections.abc import Container
from dataclasses import dataclass

from annotator.documents import Document, Span


@dataclass(frozen=True, slots=True)
class EntityType:
    name: str
    id_prefix: str  # of the bare ids in corpora
    labels: frozenset[str]  # what corpora call it, in lower case
    broader_labels: frozenset[str] = frozenset()  # labels that other things have too

    def spans(self, document: Document, concept_ids: Container[str] = ()) -> list[Span]:
        """The spans of this type that the document came with."""
        return list(filter(None, (self.own(span, concept_ids) for span in document.spans)))

    def own(self, span: Span, concept_ids: Container[str] = ()) -> Span | None:
        """The span with its ids written in full, if it is of this type.

        Under a broader label it is so only if one of its ids is among `concept_ids`.
        """
        label, ids = span.label.lower(), tuple(map(self.full_id, span.ids))
        known = label in self.broader_labels and any(id_ in concept_ids for id_ in ids)
        return Span(span.start, span.end, self.name, ids) if known or label in self.labels else None

    def full_id(self, id_: str) -> str:
        return id_ if ":" in id_ else f"{self.id_prefix}:{id_}"


_DISEASE_LABELS = {
    "disease",
    "specificdisease",
    "diseaseclass",
    "modifier",
    "compositemention",
    "diseaseorphenotypicfeature",
}
_TAXON_LABELS = frozenset({"species", "genus", "strain", "organismtaxon"})

ENTITY_TYPES = {
    entity_type.name: entity_type
    for entity_type in (
        EntityType("disease", "MESH", frozenset(_DISEASE_LABELS)),
        EntityType("plant", "NCBITaxon", frozenset({"plant"}), _TAXON_LABELS),
    )
}
