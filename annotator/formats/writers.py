"""The formats that results can be written in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from annotator.documents import AnnotatedDocument
from annotator.formats import jsonl, pubtator, tables


@dataclass(frozen=True, slots=True)
class Writer:
    name: str
    title: str
    media_type: str
    write: Callable[[Iterable[AnnotatedDocument]], Iterator[str]]


WRITERS = {
    writer.name: writer
    for writer in (
        Writer("jsonl", "JSON Lines", "application/x-ndjson", jsonl.write),
        Writer("csv", "CSV", "text/csv", partial(tables.write, separator=",")),
        Writer("tsv", "TSV", "text/tab-separated-values", partial(tables.write, separator="\t")),
        Writer("pubtator", "PubTator", "text/plain", pubtator.write),
    )
}
