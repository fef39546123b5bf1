"""Laying corrections over predictions, a few documents at a time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotator.documents import AnnotatedDocument, Candidate, Link, Mention
from dictionaries.files import InputError
from portal.corrections.layers import standing
from portal.corrections.models import CorrectedMention
from portal.jobs.models import DocumentStatus, JobDocument
from portal.overviews.blocks import like_key
from portal.overviews.terms import TYPE_CODES

_MOST_CANDIDATES = 10


class Mark(NamedTuple):
    """A mention as it stands, and the correction that it is from, or 0."""

    mention: Mention
    correction: int = 0
    rejected: bool = False

    @property
    def start(self) -> int:
        return self.mention.start

    @property
    def end(self) -> int:
        return self.mention.end

    def like(self, document_text: str) -> int:
        mention = self.mention
        return like_key(mention.type, document_text[self.start : self.end], mention.link.concepts)


def find_mark(marks: Sequence[Mark], entity_type: str, start: int) -> Mark:
    for mark in marks:
        if (mark.mention.type, mark.start) == (entity_type, start):
            return mark
    raise InputError("There is no such mention. Someone may have just corrected it.")


def marks_of(
    rows: Sequence[JobDocument], predicted: Sequence[AnnotatedDocument]
) -> list[list[Mark]]:
    """The rows are of one job."""
    positions = [row.position for row in rows if row.status == DocumentStatus.ANNOTATED]
    decided = defaultdict(list)
    if positions:
        for own in CorrectedMention.objects.filter(job=rows[0].job_id, position__any=positions):
            decided[own.position].append(own)
    return [
        _overlaid(result.mentions, decided[row.position])
        for row, result in zip(rows, predicted, strict=True)
    ]


def _overlaid(predicted: Sequence[Mention], decided: Sequence[CorrectedMention]) -> list[Mark]:
    marks = list(map(Mark, predicted))
    if not decided:
        return marks
    ranked = {(m.start, m.end, m.type): m.link.candidates for m in predicted}
    for own in decided:
        place = own.start, own.end, own.type
        mention = Mention(*place, _link(own.concepts or (), ranked.get(place, ())))
        marks.append(Mark(mention, own.correction_id, own.concepts is None))
    spans = [(0, TYPE_CODES[m.mention.type], m.start, m.end, m.correction) for m in marks]
    shown = standing(*np.array(spans).T)
    shown[len(predicted) :] &= [bool(own.text) for own in decided]
    kept = (mark for mark, stands in zip(marks, shown, strict=True) if stands)
    return sorted(kept, key=lambda mark: (mark.start, mark.end, mark.mention.type))


def _link(concepts: Sequence[Sequence[str]], ranked: Sequence[Candidate]) -> Link:
    """A person's choice comes first with a score of 1, and then what else the model had ranked."""
    others = {candidate.id: candidate for candidate in ranked}
    chosen = [
        Candidate(id_, name, others.pop(id_).matched if id_ in others else name, 1.0)
        for id_, name in concepts
    ]
    candidates = (*chosen, *others.values())[:_MOST_CANDIDATES]
    return Link("corrected", tuple(id_ for id_, _ in concepts), candidates)
