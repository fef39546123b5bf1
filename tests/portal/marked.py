"""Jobs whose mentions come from a table of words, and not from a model."""

import re

from annotator.documents import AnnotatedDocument, Candidate, Document, Link, Mention
from portal.jobs import chunks, results
from portal.jobs.models import Chunk
from portal.jobs.submission import submit

GOUT, ASTHMA, MALARIA = "MESH:D006073", "MESH:D001249", "MESH:D008288"
NEOPLASMS, LUNG, OVARIAN = "MESH:D009369", "MESH:D008175", "MESH:D010051"
ALLIUM, GARLIC, ONION = "NCBITaxon:4678", "NCBITaxon:4682", "NCBITaxon:4679"
_NAMES = {
    GOUT: "Gout",
    ASTHMA: "Asthma",
    MALARIA: "Malaria",
    LUNG: "Lung Neoplasms",
    OVARIAN: "Ovarian Neoplasms",
    GARLIC: "Allium sativum",
    ONION: "Allium cepa",
}


def _link(score, *ids, chosen=True):
    ranked = [*((id_, score) for id_ in ids), (MALARIA if ids[0][0] == "M" else ONION, 0.01)]
    candidates = {id_: Candidate(id_, _NAMES[id_], _NAMES[id_], own) for id_, own in ranked[::-1]}
    ordered = tuple(candidates[id_] for id_ in dict(ranked))
    return Link("exact", ids, ordered) if chosen else Link("none", (), ordered)


WORDS = {
    "garlic": ("plant", _link(0.99, GARLIC)),
    "allium sativum": ("plant", _link(0.99, GARLIC)),
    "onion": ("plant", _link(0.95, ONION)),
    "gout": ("disease", _link(0.9, GOUT)),
    "asthma": ("disease", _link(0.4, ASTHMA)),
    "lung cancer": ("disease", _link(0.8, LUNG)),
    "lung and ovarian cancer": ("disease", _link(0.7, LUNG, OVARIAN)),
    "flux": ("disease", _link(0.25, GOUT, chosen=False)),
}


def annotate(job, words=WORDS, between=lambda job: None):
    pattern = re.compile("|".join(sorted(words, key=len, reverse=True)), re.IGNORECASE)
    while chunk := chunks.claim(Chunk.Step.ANNOTATE):
        rows = list(chunk.pending())
        annotated = [
            AnnotatedDocument(
                results.as_document(row),
                (),
                tuple(Mention(*m.span(), *words[m[0].lower()]) for m in pattern.finditer(row.text)),
            )
            for row in rows
        ]
        results.store(chunk, rows, annotated)
        between(job)
    job.refresh_from_db()
    return job


def marked_job(user, texts, **options):
    """A text that starts with a number is of that year."""
    years = (int(text[:4]) if text[:4].isdecimal() else None for text in texts)
    pairs = enumerate(zip(texts, years, strict=True), 1)
    job = submit(user, [Document(str(at), text, year=year) for at, (text, year) in pairs])
    return annotate(job, **options)
