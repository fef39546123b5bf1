"""The kinds of name that Nomena finds."""

from dataclasses import dataclass

from annotator.documents import Document, Span


@dataclass(frozen=True, slots=True)
class EntityType:
    name: str
    plural: str
    id_prefix: str  # of the bare ids in corpora
    labels: frozenset[str]  # what corpora call it, in lower case

    def spans(self, document: Document) -> list[Span]:
        """The spans of this type that the document came with, their ids written in full."""
        return [
            Span(s.start, s.end, self.name, tuple(map(self._full_id, s.ids)))
            for s in document.spans
            if s.label.lower() in self.labels
        ]

    def _full_id(self, id_: str) -> str:
        return id_ if ":" in id_ else f"{self.id_prefix}:{id_}"


_DISEASE_LABELS = {
    "disease",
    "specificdisease",
    "diseaseclass",
    "modifier",
    "compositemention",
    "diseaseorphenotypicfeature",
}

ENTITY_TYPES = {
    entity_type.name: entity_type
    for entity_type in (
        EntityType("disease", "diseases", "MESH", frozenset(_DISEASE_LABELS)),
        EntityType("plant", "plants", "NCBITaxon", frozenset({"plant"})),
    )
}
