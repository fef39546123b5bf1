"""The one pipeline that serves the command line, the workers and the evaluations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import msgspec
import torch

from annotator.abbreviation_table import AbbreviationTable
from annotator.abbreviations import ABBREVIATED_GENUS
from annotator.documents import Abbreviation, AnnotatedDocument, Document, Link, Mention
from annotator.formats.provenance import Provenance
from annotator.normalization.composites import link_names
from annotator.normalization.linking import link_spans
from annotator.parallel import in_processes, in_thread
from annotator.passages import Passage
from annotator.stages import AnyStage
from annotator.tokens import first_come, tokenize

_BATCH_CHARACTERS = {"cpu": 320_000, "cuda": 1_000_000}
_Spans = list[list[tuple[int, int]]]
_Finder = Callable[[AnyStage, list[Document], list[Passage]], _Spans]
_Findings = list[tuple[tuple[Abbreviation, ...], tuple[Mention, ...]]]  # for each document


class Annotator:
    def __init__(
        self, stages: Iterable[AnyStage], table: AbbreviationTable | None = None, processes: int = 1
    ) -> None:
        """On the CPU, a long input is shared among `processes`. Torch must then have one thread."""
        self._table, self._processes = table or AbbreviationTable(), processes
        self.stages = {stage.type.name: stage for stage in stages}

    @property
    def provenance(self) -> Provenance:
        return {k: v for stage in self.stages.values() for k, v in stage.provenance.items()}

    def annotate(self, documents: Iterable[Document]) -> Iterator[AnnotatedDocument]:
        """Find and link the mentions of each document."""
        return self._run(documents, _found_spans, self.passage)

    def link(
        self, documents: Iterable[Document], *, expand: bool = True
    ) -> Iterator[AnnotatedDocument]:
        """Link the spans that the documents came with, whatever ids they had."""
        return self._run(documents, _given_spans, self.passage if expand else _bare_passage)

    def normalize(self, names: Sequence[str], entity_type: str) -> list[Link]:
        return link_names(names, self.stages[entity_type].normalizer)

    def passage(self, document: Document) -> Passage:
        return Passage.of(document.text, self._table.for_document(document.id))

    def _run(
        self, documents: Iterable[Document], find: _Finder, read: Callable[[Document], Passage]
    ) -> Iterator[AnnotatedDocument]:
        for batch, findings in self._scheduled(documents, find, read):
            for document, own in zip(batch, findings, strict=True):
                yield AnnotatedDocument(document, *own)

    def _scheduled(
        self, documents: Iterable[Document], find: _Finder, read: Callable[[Document], Passage]
    ) -> Iterator[tuple[list[Document], _Findings]]:
        def work(batch: list[Document]) -> _Findings:
            return self._findings(batch, list(map(read, batch)), find)

        device = max((stage.device.type for stage in self.stages.values()), default="cpu")
        batches = _batches(documents, _BATCH_CHARACTERS[device])
        first = list(islice(batches, 2 if self._processes > 1 else 0))
        batches = chain(first, batches)
        if device == "cuda":  # the next batch is tokenized while the GPU has this one
            for batch, passages in in_thread(lambda batch: list(map(read, batch)), batches):
                yield batch, self._findings(batch, passages, find)
        elif len(first) < 2:
            yield from ((batch, work(batch)) for batch in batches)
        else:
            for stage in self.stages.values():  # what is loaded before the fork is shared
                stage.normalizer.knows("")
                find(stage, [Document("", "")], [Passage.of("")])
            encode = msgspec.msgpack.encode  # which is faster than pickle
            for batch, found in in_processes(lambda b: encode(work(b)), batches, self._processes):
                yield batch, msgspec.msgpack.decode(found, type=_Findings)

    def _findings(self, batch: list[Document], passages: list[Passage], find: _Finder) -> _Findings:
        """A batch that does not fit in the GPU's memory is halved."""
        try:
            found = [_mentions(stage, batch, passages, find) for stage in self.stages.values()]
            return [
                (
                    _abbreviations(passage),
                    tuple(sorted(chain(*own), key=lambda m: (m.start, m.end))),
                )
                for passage, *own in zip(passages, *found, strict=True)
            ]
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
        halves = slice(len(batch) // 2), slice(len(batch) // 2, None)
        return [own for half in halves for own in self._findings(batch[half], passages[half], find)]


def _mentions(
    stage: AnyStage, batch: list[Document], passages: list[Passage], find: _Finder
) -> list[list[Mention]]:
    spans = find(stage, batch, passages)
    links = link_spans(passages, spans, stage.normalizer) if any(spans) else [[] for _ in batch]
    return [
        [Mention(*span, stage.type.name, link) for span, link in zip(*own, strict=True)]
        for own in zip(spans, links, strict=True)
    ]


def _bare_passage(document: Document) -> Passage:
    return Passage(document.text, tokenize(document.text), [], [])


def _abbreviations(passage: Passage) -> tuple[Abbreviation, ...]:
    """Those that the text defines, and then those of a table that it uses."""
    borrowed = dict.fromkeys(use.definition for use in passage.uses if not use.definition.in_text)
    return tuple(Abbreviation(d.short, d.long) for d in (*passage.definitions, *borrowed))


def _found_spans(stage: AnyStage, _: list[Document], passages: list[Passage]) -> _Spans:
    """The recognizer's, and then short forms that a table gives a name of this type."""
    found = stage.recognizer.recognize(passages)
    for passage, spans in zip(passages, found, strict=True):
        borrowed = (use for use in passage.uses if not use.definition.in_text)
        if named := [use[:2] for use in borrowed if stage.normalizer.knows(use.definition.long)]:
            spans[:] = first_come(spans + named, len(passage.text))
        if spans and (strays := _stray_species(stage, passage, spans)):
            spans[:] = [span for span in spans if span not in strays]
    return found


def _stray_species(
    stage: AnyStage, passage: Passage, spans: list[tuple[int, int]]
) -> set[tuple[int, int]]:
    """Each "C. elegans" whose full name in the text is neither a mention nor a known name."""
    starts = {start for start, _ in spans}
    return {
        (start, end)
        for start, end, full in passage.uses
        if start in starts and full.in_text and full.start not in starts
        if ABBREVIATED_GENUS.match(full.short) and not stage.normalizer.knows(full.long)
    }


def _given_spans(stage: AnyStage, documents: list[Document], _: list[Passage]) -> _Spans:
    return [sorted({(s.start, s.end) for s in stage.type.spans(d)}) for d in documents]


def _batches(documents: Iterable[Document], characters: int) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 50  # even an empty one takes some room
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
